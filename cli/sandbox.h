// Gives up what the command line does not need, so that a bug in a parser
// cannot run a program, reach the network or change a file.
#ifndef TENSORGATE_CLI_SANDBOX_H_
#define TENSORGATE_CLI_SANDBOX_H_

#include <optional>
#include <string>
#include <vector>

namespace tensorgate::cli {

// For each mechanism, "active", or "off" and why.
struct SandboxState {
  std::string landlock;
  std::string seccomp;
};

// Confines this thread and those that it starts later, for good. Files may be
// written only beneath `writable_folder`, and if `readable` is given, read only
// at or beneath those paths. With `makes_folders`, folders may be made and
// removed where files may be written. What the kernel lacks is left out.
SandboxState EnterSandbox(
    const std::optional<std::string>& writable_folder,
    const std::optional<std::vector<std::string>>& readable = std::nullopt,
    bool makes_folders = false);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_SANDBOX_H_
