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

// For a command that failed with this status.
int ExitCode(const absl::Status& failure);

// Adds `hint` to the failure of opening a folder as one model.
absl::Status WithFolderHint(const absl::Status& failure, std::string_view hint);

// Prints the error, and returns the exit code for its rule.
int Fail(const absl::Status& status);

std::string StyledVerdict(const Terminal& terminal, Verdict verdict);

// A command that goes on after a finding must not seem to have failed.
enum class ErrorLabel { kError, kVerdict };
// Returns the number of lines.
size_t PrintFinding(const Terminal& terminal, std::string_view prefix,
                    const Finding& finding,
                    ErrorLabel errors = ErrorLabel::kError);

// On standard error, for a command that goes on.
void PrintFindings(std::string_view prefix, const FileReport& report);

Value::List GlobalsJson(const Finding& finding);
Value::List FindingsJson(const FileReport& report);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_OUTPUT_H_
