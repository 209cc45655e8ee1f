// How every command shows findings and failures.
#ifndef TENSORGATE_CLI_OUTPUT_H_
#define TENSORGATE_CLI_OUTPUT_H_

#include <string>

#include "absl/status/status.h"
#include "cli/terminal.h"
#include "tensorgate/report.h"
#include "tensorgate/value.h"

namespace tensorgate::cli {

int ExitCode(Verdict verdict);

// Prints the error, and returns the exit code for its rule.
int Fail(const absl::Status& status);

std::string StyledVerdict(const Terminal& terminal, Verdict verdict);

// A command that goes on after a finding must not seem to have failed.
enum class ErrorLabel { kError, kVerdict };
void PrintFinding(const Terminal& terminal, std::string_view prefix,
                  const Finding& finding,
                  ErrorLabel errors = ErrorLabel::kError);

Value::List GlobalsJson(const Finding& finding);
Value::List FindingsJson(const FileReport& report);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_OUTPUT_H_
