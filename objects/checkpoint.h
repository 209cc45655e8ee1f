// Turns pickles into a model's tensors, names and metadata, without running
// them. Start here to read this folder.
//
// parsers/pickle records what a pickle would build as a graph of values and
// calls, in which a Ref points to one node. validators/pickle judges each
// import and call, and gives it a Role. From there, we follow what torch.load
// would do (torch/serialization.py and torch/_utils.py):
//
//   1. Read      checkpoint_reader reads pickles into a Checkpoint, and binds
//                each persistent id to a storage. streams and tar_tables
//                drive it for the older formats, and loaders/torch for ZIP.
//   2. Name      walk goes down from the saved object, and joins keys and
//                indices into names such as "layers.0.weight". contents says
//                what an object holds, and children how each step is spelled.
//   3. Decode    pickled_tensor reads the arguments of the call that would
//                rebuild a tensor: its storage, offset, shape and strides.
//   4. Validate  tensor_maker checks those against the storage, and adds the
//                tensor to the model.
//   5. Account   left_out reports the arrays that got no name, so that none
//                is lost silently.
//
// publish runs steps 2 to 5. The model then keeps the Checkpoint, and builds
// two views of it on demand: metadata is the saved object without its tensors,
// and object_graph is all of it.
//
// trial stands apart. It decides whether bytes of unknown kind are a pickle.

#ifndef TENSORGATE_OBJECTS_CHECKPOINT_H_
#define TENSORGATE_OBJECTS_CHECKPOINT_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/huge_pages.h"
#include "base/source.h"
#include "model/storage.h"
#include "objects/scanner.h"
#include "parsers/torch/records.h"
#include "tensorgate/tensor.h"

namespace tensorgate::objects {

using pickle::Kind;
using pickle::Ref;
using pickle::Role;
using torch::Geometry;

// The budget's price for looking at one item of a container.
inline constexpr uint64_t kChargePerStep = 16;

// An item of a tuple or an argument of a call, or None if there are too few.
// Use it instead of [] wherever the length was checked in another function.
inline Ref ItemAt(std::span<const Ref> items, size_t index) {
  return index < items.size() ? items[index] : Ref();
}

// A storage as the pickle declares it.
struct StorageRecord {
  std::string_view key;
  const pickle::ElementType* element = nullptr;
  uint64_t bytes = 0;
  // Where its bytes lie as they are. Null in a ZIP, and if they are missing.
  const Source* source = nullptr;
  uint64_t offset = 0;
  // The model's Storage for it, or null until that has been made.
  const Storage* storage = nullptr;
  // The first tensor in it, for findings.
  std::optional<std::string_view> tensor;
  bool big_endian = false;
};

// Part or all of a storage. Old formats can name a part.
struct StorageView {
  uint32_t storage = 0;
  const pickle::ElementType* element = nullptr;
  uint64_t byte_offset = 0;
  uint64_t byte_length = 0;
};

// What a persistent id stands for.
struct Referent {
  std::optional<StorageView> view;
  // Set if it is a tensor from a TAR checkpoint's table.
  const Geometry* geometry = nullptr;
};

// What has been read of a checkpoint, whatever its container.
struct Checkpoint {
  explicit Checkpoint(const Limits& open_limits) : limits(open_limits) {}

  const pickle::Graph& graph() const { return pickles.graph; }
  const pickle::Meanings& meanings() const { return pickles.meanings; }

  // The object that a value stands for once loaded.
  Ref Resolve(Ref ref) const {
    if (aliases.empty()) return ref;
    const auto found = aliases.find(ref);
    return found == aliases.end() ? ref : found->second;
  }

  // More steps than this are more than the budget could pay for.
  uint64_t max_steps() const {
    return limits.max_memory_bytes / kChargePerStep;
  }

  Limits limits;
  pickle::Pickles pickles;
  Ref root;
  // The offset just after the first save in a run of pickles. It is zero if
  // the checkpoint is a container.
  uint64_t end_of_first_save = 0;
  // Whether any storage was saved from a device other than the CPU.
  bool has_other_devices = false;
  // TorchScript's tuple of constants.
  Ref constants;
  LargeVector<Referent> referents;  // One for each persistent id.
  LargeVector<StorageRecord> storages;
  std::deque<Geometry> geometries;
  // Nested saves, module classes and the like. The values are resolved already.
  absl::flat_hash_map<Ref, Ref> aliases;
  // The sources of inflated and decoded bytes. Any other one is the file.
  absl::flat_hash_map<const Source*, std::shared_ptr<const Source>> in_memory;
  // Every tensor that was made, once for each of its names.
  LargeVector<std::pair<Ref, Tensor>> tensors;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_CHECKPOINT_H_
