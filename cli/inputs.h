// The models that a command was given: paths, URLs, and "-" for standard input.
#ifndef TENSORGATE_CLI_INPUTS_H_
#define TENSORGATE_CLI_INPUTS_H_

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tensorgate/model.h"
#include "tensorgate/remote.h"

namespace tensorgate::cli {

bool IsUrl(std::string_view path);

class Inputs {
 public:
  // It makes temporary files, so it comes before the sandbox.
  static absl::StatusOr<Inputs> Prepare(std::span<const std::string> paths);

  // Null for a path on disk.
  const Remote* Find(const std::string& path) const;

  absl::StatusOr<Model> Open(const std::string& path,
                             const OpenOptions& options) const;

  // Opens a model, and prints what that found on standard error.
  absl::StatusOr<Model> OpenAndReport(const std::string& path,
                                      const OpenOptions& options) const;

 private:
  std::map<std::string, Remote> remotes_;
};

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_INPUTS_H_
