#ifndef TENSORGATE_MODEL_TENSOR_LIST_H_
#define TENSORGATE_MODEL_TENSOR_LIST_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "base/huge_pages.h"
#include "model/tensor_record.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

// A model's tensors in the order of the file, and by name. The index holds no
// names, so that it stays in the processor's cache.
class TensorList {
 public:
  static constexpr size_t kMaxSize = UINT32_MAX;

  TensorList() : index_(0, Hash(), Equal{.tensors = &tensors_}) {}
  TensorList(const TensorList&) = delete;
  TensorList& operator=(const TensorList&) = delete;

  std::span<const Tensor> all() const { return tensors_; }
  size_t size() const { return tensors_.size(); }

  // Of the first tensor with that name.
  std::optional<size_t> PositionOf(std::string_view name) const {
    const auto found = index_.find(Sought{Digest(name), name});
    if (found == index_.end()) return std::nullopt;
    return found->position;
  }

  void Reserve(size_t count) {
    tensors_.reserve(count);
    index_.reserve(count);
  }

  // Lists the tensor in any case, and says whether its name is new.
  bool Add(Tensor&& tensor) {
    const Slot slot{Digest(tensor.record().name),
                    static_cast<uint32_t>(size())};
    tensors_.push_back(std::move(tensor));
    return index_.insert(slot).second;
  }

 private:
  struct Slot {
    uint32_t digest;
    uint32_t position;
  };
  struct Sought {
    uint32_t digest;
    std::string_view name;
  };

  static uint32_t Digest(std::string_view name) {
    return static_cast<uint32_t>(absl::HashOf(name));
  }

  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& key) const {
      return absl::HashOf(key.digest);
    }
  };
  struct Equal {
    using is_transparent = void;
    const LargeVector<Tensor>* tensors;

    static std::string_view NameOf(const Sought& key) { return key.name; }
    std::string_view NameOf(Slot key) const {
      return (*tensors)[key.position].record().name;
    }
    bool operator()(const auto& a, const auto& b) const {
      return a.digest == b.digest && this->NameOf(a) == this->NameOf(b);
    }
  };

  LargeVector<Tensor> tensors_;
  absl::flat_hash_set<Slot, Hash, Equal, LargeAllocator<Slot>> index_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_TENSOR_LIST_H_
