// Each command returns the exit code.
#ifndef TENSORGATE_CLI_COMMANDS_H_
#define TENSORGATE_CLI_COMMANDS_H_

#include "cli/arguments.h"

namespace tensorgate::cli {

inline int Run(const Finished& finished) { return finished.exit_code; }
int Run(const CheckArguments& arguments);
int Run(const LockArguments& arguments);
int Run(const VerifyArguments& arguments);
int Run(const InspectArguments& arguments);
int Run(const ExtractArguments& arguments);
int Run(const ConvertArguments& arguments);
int Run(const DiffArguments& arguments);
int Run(const ExplainArguments& arguments);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_COMMANDS_H_
