#ifndef TENSORGATE_MODEL_TENSOR_RECORD_H_
#define TENSORGATE_MODEL_TENSOR_RECORD_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "base/layout.h"
#include "model/storage.h"

namespace tensorgate {

// What a Tensor points to. Unless `unreadable` is set, the layout has been
// validated against the storage.
struct TensorRecord {
  std::string_view name;
  Layout layout;
  const Storage* storage = nullptr;
  absl::Status unreadable;
  uint64_t elements = 0;
  uint64_t bytes = 0;
  // What keeps the storage alive, for a record that is not in a model's store.
  const std::shared_ptr<const void>* owner = nullptr;
};

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_TENSOR_RECORD_H_
