#ifndef TENSORGATE_LOADERS_TORCH_SCRIPT_CODE_H_
#define TENSORGATE_LOADERS_TORCH_SCRIPT_CODE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "containers/zip_archive.h"

namespace tensorgate::torch {

struct ScriptClass {
  std::string_view module;
  std::string_view name;
};

// The classes of a TorchScript archive that only declares modules, as
// rust_model.ot does. Empty if it may hold anything that libtorch would run.
// The names point into `arena`.
absl::StatusOr<std::vector<ScriptClass>> ReadDeclaredClasses(
    ZipArchive& archive, std::string_view root, Arena& arena, Budget& budget);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_SCRIPT_CODE_H_
