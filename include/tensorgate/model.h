#ifndef TENSORGATE_MODEL_H_
#define TENSORGATE_MODEL_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"
#include "tensorgate/options.h"
#include "tensorgate/report.h"
#include "tensorgate/tensor.h"
#include "tensorgate/value.h"

namespace tensorgate {

struct ModelState;

// An open, validated model. It owns its descriptors and never reopens a path,
// so replacing its files changes nothing. Copies share one model, and every
// method may be called from many threads at once.
class Model {
 public:
  static constexpr size_t kWholeLists = std::numeric_limits<size_t>::max();

  const std::string& path() const;
  // "safetensors", "gguf" and so on. A sharded model has its shards' format.
  const std::string& format() const;

  // In the file's order.
  std::span<const Tensor> tensors() const;
  // NotFound if there is no tensor of that name.
  absl::StatusOr<Tensor> Find(std::string_view name) const;

  // Everything the file says besides its tensors, built on each call. Lists
  // are shortened to `max_list_items`.
  Value::Map metadata(size_t max_list_items = kWholeLists) const;

  // What opening found. A model can be open and yet `unsafe`, since nothing in
  // it is run. Checksums over payloads are left to Check() and to reads.
  const FileReport& report() const;

  // Makes new reads fail, and closes the descriptors once the reads in flight
  // end. Buffers already returned stay valid. Idempotent. Without Close(), the
  // descriptors live as long as the model or any of its tensors.
  void Close();

  // For the library's own use.
  explicit Model(std::shared_ptr<const ModelState> state)
      : state_(std::move(state)) {}
  const ModelState& state() const { return *state_; }

 private:
  std::shared_ptr<const ModelState> state_;
};

// Identifies the file by its content, and reads and validates its metadata,
// with that of its shards or data files. RuleOf() names the cause of a refusal.
absl::StatusOr<Model> Open(const std::string& path,
                           const OpenOptions& options = {});

// The same for a single file in memory. The bytes are not copied, and must
// outlive the model and its tensors unless `owner` keeps them alive.
absl::StatusOr<Model> OpenBytes(ByteSpan bytes, const OpenOptions& options = {},
                                std::shared_ptr<const void> owner = nullptr);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_MODEL_H_
