// Each command returns the exit code.
#ifndef TENSORGATE_CLI_COMMANDS_H_
#define TENSORGATE_CLI_COMMANDS_H_

#include "cli/arguments.h"
#include "cli/inputs.h"

namespace tensorgate::cli {

inline int Run(const Finished& finished, const Inputs& /*inputs*/) {
  return finished.exit_code;
}
int Run(const CheckArguments& arguments, const Inputs& inputs);
int Run(const LockArguments& arguments, const Inputs& inputs);
int Run(const VerifyArguments& arguments, const Inputs& inputs);
int Run(const InspectArguments& arguments, const Inputs& inputs);
int Run(const ExtractArguments& arguments, const Inputs& inputs);
int Run(const ConvertArguments& arguments, const Inputs& inputs);
int Run(const DiffArguments& arguments, const Inputs& inputs);
int Run(const ExplainArguments& arguments, const Inputs& inputs);
int Run(const CompletionArguments& arguments, const Inputs& inputs);
int Run(const ManArguments& arguments, const Inputs& inputs);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_COMMANDS_H_
