#ifndef TENSORGATE_CLI_ARGUMENTS_H_
#define TENSORGATE_CLI_ARGUMENTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cli/usage.h"
#include "tensorgate/admit.h"
#include "tensorgate/check.h"
#include "tensorgate/convert.h"

namespace tensorgate::cli {

// The exit codes of every command.
inline constexpr int kSuccess = 0;
inline constexpr int kBadFile = 1;
inline constexpr int kTrouble = 2;

// How a command that checks shows its report.
struct ReportArguments {
  bool json = false;
  bool sarif = false;
  std::string html;
  bool quiet = false;
  bool list_skipped = false;
};

struct CheckArguments {
  std::vector<std::string> paths;
  CheckOptions options;
  std::vector<std::string> checksum_files;
  bool print_globals = false;
  bool strict = false;
  ReportArguments report;
};

struct LockArguments {
  std::string folder;
  std::string output;
  std::vector<Waiver> waivers;
  Policy policy;
  ReportArguments report;
};

struct VerifyArguments {
  std::string folder;
  std::optional<std::string> lock;
  std::string signature;
  std::string public_key;
  Policy policy;
  ReportArguments report;
};

struct InspectArguments {
  std::string path;
  OpenOptions open;
  bool json = false;
  bool full = false;
  bool flat = false;
  std::optional<std::string> match;
  std::optional<std::string> get;
};

struct ExtractArguments {
  std::string path;
  std::string tensor;
  OpenOptions open;
  std::optional<DType> dtype;
  std::string output;
};

struct ConvertArguments {
  std::string source;
  std::string destination;
  OpenOptions open;
  ConvertOptions options;
  bool force = false;
  // Settled before the sandbox, which it shapes.
  bool writes_folder = false;
};

struct DiffArguments {
  std::string a;
  std::string b;
  std::optional<std::string> key_a;
  std::optional<std::string> key_b;
  OpenOptions open;
  std::optional<double> atol;
  bool metadata = false;
  bool json = false;
  bool quiet = false;
};

struct ExplainArguments {
  std::string rule;
};

struct CompletionArguments {
  std::string shell;
  Usage usage;
};

struct ManArguments {
  Usage usage;
};

// Help, the version or a usage error has been printed.
struct Finished {
  int exit_code;
};

using Command =
    std::variant<Finished, CheckArguments, LockArguments, VerifyArguments,
                 InspectArguments, ExtractArguments, ConvertArguments,
                 DiffArguments, ExplainArguments, CompletionArguments,
                 ManArguments>;

struct Arguments {
  Command command;
  bool verbose = false;
};

Arguments ParseArguments(int argc, char** argv);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_ARGUMENTS_H_
