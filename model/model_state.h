#ifndef TENSORGATE_MODEL_MODEL_STATE_H_
#define TENSORGATE_MODEL_MODEL_STATE_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/arena.h"
#include "base/stable_list.h"
#include "model/storage.h"
#include "model/tensor_list.h"
#include "model/tensor_record.h"
#include "tensorgate/model.h"

namespace tensorgate {

// What a format knows about a file besides its tensors. It may point into the
// model's arena and hold Tensors, but must not hold on to a file's Source.
class FormatDetails {
 public:
  virtual ~FormatDetails() = default;

  // For Model::metadata(). Whole lists must still fit the memory budget.
  virtual Value::Map Metadata(size_t max_list_items) const = 0;

  // Keys that a conversion to safetensors sets on top of those, like `format`.
  virtual Value::Map ConversionMetadata() const { return {}; }

  // Whether Metadata() puts this text in the place of a value that it cannot
  // give.
  virtual bool IsPlaceholder(std::string_view /*text*/) const { return false; }

  // Operators, each with the number of its uses. A name may be repeated.
  virtual Value::Map Operators() const { return {}; }

  // Verifies the checksums that reading the tensors would not.
  virtual absl::Status VerifyChecksums() const { return absl::OkStatus(); }
};

// The part of a model that its tensors keep alive.
struct ModelStore {
  Arena arena;
  std::deque<ModelFile> files;  // The model's own comes first.
  std::deque<Storage> storages;
  StableList<TensorRecord> records;
  // Those of the models in an archive.
  std::vector<std::shared_ptr<ModelStore>> members;

  void Close();
};

struct ModelState {
  std::shared_ptr<ModelStore> store = std::make_shared<ModelStore>();
  FileReport report;
  TensorList tensors;
  // One for each file that has any, in the order of loading.
  std::vector<std::unique_ptr<const FormatDetails>> details;
  // Whether a loader selected the subtree that the option `key` names.
  bool key_applied = false;
  // Whether it has shards or data files, on disk or in an archive.
  bool has_parts = false;
  // What loading charged to the budget.
  uint64_t memory_bytes = 0;

  ModelReads& reads() const { return store->files.front().reads(); }

  // The first details of a format's own type; null for another format.
  template <typename Details>
  const Details* Find() const {
    for (const auto& entry : details) {
      if (const auto* found = dynamic_cast<const Details*>(entry.get()))
        return found;
    }
    return nullptr;
  }
};

// Fails with `unnamed-array` if the model holds an array that it does not list.
absl::Status CheckListsEveryArray(const Model& model);

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_MODEL_STATE_H_
