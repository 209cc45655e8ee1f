#ifndef TENSORGATE_LOADERS_TORCH_SCRIPT_CODE_H_
#define TENSORGATE_LOADERS_TORCH_SCRIPT_CODE_H_

#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "containers/zip_archive.h"
#include "parsers/pickle/graph.h"

namespace tensorgate::torch {

struct ScriptClass {
  std::string_view module;
  std::string_view name;
  absl::flat_hash_set<std::string_view> attributes;
};

// The classes of a TorchScript archive that only declares modules, as
// rust_model.ot does. Empty if it may hold anything that libtorch would run.
// The names point into `arena`.
absl::StatusOr<std::vector<ScriptClass>> ReadDeclaredClasses(
    ZipArchive& archive, std::string_view root, Arena& arena, Budget& budget);

// libtorch drops the attributes that a module's class does not declare, and
// with them any tensor that we would list.
absl::Status CheckAttributes(const pickle::Graph& graph,
                             std::span<const ScriptClass> classes,
                             Findings& findings);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_SCRIPT_CODE_H_
