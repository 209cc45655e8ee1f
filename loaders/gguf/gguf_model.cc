#include "loaders/gguf/gguf_model.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// With the allocator's own overhead.
uint64_t HeapBytes(uint64_t size) { return size + 24; }

uint64_t HeapBytes(std::string_view text) {
  return text.size() > std::string().capacity() ? HeapBytes(text.size()) : 0;
}

uint64_t TextBytes(const GgufValue& value) {
  return value.type() == GgufType::kString ? HeapBytes(*value.AsString()) : 0;
}

// A Value is up to forty times the size of what it was read from, so lists are
// cut short when memory runs out.
class ValueMaker {
 public:
  ValueMaker(size_t max_list_items, uint64_t memory)
      : max_list_items_(max_list_items), memory_(memory) {}

  Value Make(const GgufValue& value, uint64_t depth = 0) {
    switch (value.type()) {
      case GgufType::kArray:
        return MakeList(value, depth);
      case GgufType::kString:
        return *value.AsString();
      case GgufType::kBool:
        return *value.AsBool();
      case GgufType::kFloat32:
      case GgufType::kFloat64:
        return *value.AsDouble();
      case GgufType::kInt8:
      case GgufType::kInt16:
      case GgufType::kInt32:
      case GgufType::kInt64:
        return *value.AsInteger<int64_t>();
      default:
        return *value.AsInteger<uint64_t>();
    }
  }

 private:
  // Values recurse, and the caller's stack may be small.
  static constexpr uint64_t kDeepest = 64;

  bool Spend(uint64_t bytes) {
    if (bytes > memory_) return false;
    memory_ -= bytes;
    return true;
  }

  Value::List MakeList(const GgufValue& array, uint64_t depth) {
    uint64_t count =
        depth < kDeepest ? std::min(array.size(), max_list_items_) : 0;
    // Taking half at most leaves room for the strings, and for later lists.
    count = std::min(count, memory_ / 2 / sizeof(Value));
    if (count > 0 && !Spend(HeapBytes(count * sizeof(Value)))) count = 0;
    std::vector<Value> items;
    items.reserve(count);
    while (items.size() < count) {
      const GgufValue item = *array.At(items.size());
      if (!Spend(TextBytes(item))) break;
      items.push_back(Make(item, depth + 1));
    }
    const uint64_t omitted = array.size() - items.size();
    return {std::move(items), omitted};
  }

  const uint64_t max_list_items_;
  uint64_t memory_;
};

}  // namespace

Value::Map GgufModel::Metadata(size_t max_list_items) const {
  ValueMaker maker(max_list_items, memory_for_lists);
  Value::Map map;
  map.reserve(parts.front().metadata.size());
  for (const GgufEntry& entry : parts.front().metadata)
    map.emplace_back(entry.key, maker.Make(entry.value));
  return map;
}

uint64_t GgufModel::MemoryForKeys() const {
  uint64_t bytes = 0;
  for (const GgufEntry& entry : parts.front().metadata) {
    bytes += sizeof(Value::Map::value_type) + HeapBytes(entry.key) +
             TextBytes(entry.value);
  }
  return bytes;
}

absl::StatusOr<Gguf> Gguf::From(const Model& model) {
  if (const auto* details = model.state().Find<GgufModel>())
    return Gguf(model, *details);
  return Located(model.path(),
                 absl::InvalidArgumentError(absl::StrCat(
                     "the format is ", model.format(), ", not gguf")));
}

std::span<const GgufPart> Gguf::parts() const { return details_->parts; }

std::span<const GgufTensorInfo> Gguf::tensors() const {
  return details_->tensors;
}

absl::StatusOr<GgufValue> Gguf::Find(std::string_view key) const {
  if (const GgufEntry* entry = FindGgufEntry(metadata(), key))
    return entry->value;
  return Located(model_.path(), absl::NotFoundError(absl::StrCat(
                                    "no metadata key is named ", Quote(key))));
}

absl::StatusOr<GgufTensorInfo> Gguf::FindTensor(std::string_view name) const {
  RETURN_IF_ERROR(model_.Find(name).status());
  return details_->tensors[*model_.state().tensors.PositionOf(name)];
}

}  // namespace tensorgate
