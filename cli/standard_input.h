#ifndef TENSORGATE_CLI_STANDARD_INPUT_H_
#define TENSORGATE_CLI_STANDARD_INPUT_H_

#include <memory>

#include "absl/status/statusor.h"
#include "tensorgate/transport.h"

namespace tensorgate::cli {

// What is left of standard input, as one file called "-". Parsers read in any
// order, so a pipe is first copied into a nameless temporary file.
absl::StatusOr<std::shared_ptr<Transport>> StandardInput();

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_STANDARD_INPUT_H_
