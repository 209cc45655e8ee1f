// The commands and flags as the parser has them, for completion and the manual.
#ifndef TENSORGATE_CLI_USAGE_H_
#define TENSORGATE_CLI_USAGE_H_

#include <string>
#include <vector>

namespace tensorgate::cli {

// A flag, or with no spellings an operand.
struct Parameter {
  // Like {"-o", "--output"}.
  std::vector<std::string> spellings;
  // Like "FILE". Empty for a flag that takes no value.
  std::string value;
  std::string help;
  // The heading that --help lists it under.
  std::string group;
  // The values to offer, if it takes a few fixed ones.
  std::vector<std::string> choices;
  bool is_required = false;
  bool repeats = false;

  bool takes_path() const {
    return value == "FILE" || value == "DIR" ||
           (spellings.empty() && choices.empty() && value != "TENSOR");
  }
};

struct Usage {
  std::string name;
  std::string help;
  std::string footer;
  std::vector<Parameter> flags;
  std::vector<Parameter> operands;
  std::vector<Usage> commands;
};

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_USAGE_H_
