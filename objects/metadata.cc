#include "objects/metadata.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/slice.h"
#include "objects/contents.h"
#include "objects/numpy_values.h"
#include "objects/values.h"

namespace tensorgate::objects {
namespace {

// Shared objects are written out each time, so a small file could describe a
// tree without end. Past these bounds a value is "<omitted>".
constexpr size_t kMaxDepth = 64;
constexpr uint64_t kMaxBytes = 256 << 20;
constexpr uint64_t kBytesPerStep = sizeof(Value::Map::value_type);
// The metadata may take this much for each item in the pickles, plus
// kFreeBytes.
constexpr uint64_t kBytesPerPoolItem = 16 * kBytesPerStep;
constexpr uint64_t kFreeBytes = 1 << 20;

class Converter {
 public:
  Converter(const Checkpoint& checkpoint, size_t max_list_items,
            uint64_t max_text_bytes)
      : checkpoint_(checkpoint),
        max_list_items_(max_list_items),
        text_left_(max_text_bytes) {
    const pickle::Graph& graph = checkpoint.graph();
    allowance_ = kFreeBytes + graph.pool.size() * kBytesPerPoolItem;
    for (const std::string_view text : graph.texts)
      allowance_ += 2 * text.size();
    for (const pickle::Blob& blob : graph.blobs)
      allowance_ += 2 * blob.held.size();
    allowance_ = std::min(allowance_, kMaxBytes);
  }

  // Empty for a tensor, and for a container of nothing but tensors.
  std::optional<Value> Convert(Ref ref) {
    ref = checkpoint_.meanings().WithoutSize(ref);
    if (IsTensor(checkpoint_, ref)) return std::nullopt;
    if (allowance_ == 0) return "<omitted>";
    if (!HoldsOthers(ref)) return ConvertPlain(ref);
    if (std::ranges::count(path_, ref) > 0) return "<cycle>";
    if (path_.size() == kMaxDepth) return "<omitted>";
    path_.push_back(ref);
    std::optional<Value> value = ConvertContents(ref);
    path_.pop_back();
    return value;
  }

 private:
  void Spend(uint64_t bytes) { allowance_ -= std::min(allowance_, bytes); }

  bool SpendText(std::string_view text) {
    Spend(text.size());
    if (text.size() > text_left_) return false;
    text_left_ -= text.size();
    return true;
  }

  bool HoldsOthers(Ref ref) const {
    const Role role = checkpoint_.meanings().RoleOf(ref);
    if (pickle::MakesArray(role)) {
      const std::optional<ArrayParts> parts = FindArrayParts(checkpoint_, ref);
      return parts && parts->data.is(Kind::kList);
    }
    return ref.is_container() || pickle::MakesContainer(role) ||
           role == Role::kNamespace || IsOpaque(checkpoint_, ref);
  }

  Value ConvertPlain(Ref ref) {
    // Decoding costs as much as the bytes that are behind the value.
    if (ref.is(Kind::kCall)) Spend(kBytesPerPoolItem);
    if (const std::optional<ArrayParts> parts =
            FindArrayParts(checkpoint_, ref)) {
      const std::optional<std::string> bytes =
          ShortBytes(checkpoint_, parts->data);
      Spend(bytes ? bytes->size() * kBytesPerStep / 4 : 0);
      std::optional<Value::List> strings =
          StringArray(checkpoint_, ref, max_list_items_);
      return strings ? Value(*std::move(strings)) : Value("<numpy.ndarray>");
    }
    Value value = PlainValue(checkpoint_, ref);
    const std::string* text = value.get<std::string>();
    return text == nullptr || SpendText(*text) ? std::move(value) : "<omitted>";
  }

  std::optional<Value> ConvertContents(Ref ref) {
    const Contents contents = ContentsOf(checkpoint_, ref);
    Spend(contents.steps * sizeof(Ref));
    if (IsOpaque(checkpoint_, ref)) return ConvertObject(ref, contents);
    const bool is_namespace =
        checkpoint_.meanings().RoleOf(ref) == Role::kNamespace;
    if (!is_namespace && !IsDict(checkpoint_, ref))
      return ConvertList(contents.items);
    const std::vector<KeyValue>& entries =
        is_namespace ? contents.attributes : contents.entries;
    Value::Map map;
    AddEntries(entries, map);
    if (map.empty() && !entries.empty()) return std::nullopt;
    return map;
  }

  // A tensor among other items leaves a null, so that they keep their indices.
  std::optional<Value> ConvertList(std::span<const Ref> items) {
    const auto is_tensor = [&](Ref item) {
      return IsTensor(checkpoint_, item);
    };
    if (!items.empty() && std::ranges::all_of(items, is_tensor))
      return std::nullopt;
    Value::List list{};
    bool has_values = items.empty();
    for (const Ref item : Prefix(items, max_list_items_)) {
      if (allowance_ == 0) break;
      Spend(sizeof(Value));
      std::optional<Value> value = Convert(item);
      has_values |= value.has_value();
      list.items.push_back(std::move(value).value_or(Value()));
    }
    list.omitted = items.size() - list.items.size();
    if (!has_values && list.omitted == 0) return std::nullopt;
    return list;
  }

  void AddEntries(std::span<const KeyValue> entries, Value::Map& map) {
    for (size_t i = 0; i < entries.size(); ++i) {
      if (allowance_ == 0) {
        map.emplace_back("...", "<omitted>");
        return;
      }
      std::optional<Value> value = Convert(entries[i].value);
      if (!value) continue;
      std::string key;
      AppendKey(checkpoint_, entries[i].key, i, key);
      Spend(kBytesPerStep);
      if (SpendText(key)) {
        map.emplace_back(std::move(key), *std::move(value));
        continue;
      }
      map.emplace_back("...", "<omitted>");
      return;
    }
  }

  Value ConvertObject(Ref ref, const Contents& contents) {
    std::string name = ClassName(checkpoint_, ref);
    Spend(kBytesPerStep + name.size());
    Value::Map map = {{"__class__", std::move(name)}};
    // A module's attributes are mostly empty tables of hooks.
    if (IsModule(checkpoint_, contents)) return map;
    const auto add = [&](const char* key, std::optional<Value> value) {
      if (value) map.emplace_back(key, *std::move(value));
    };
    if (!contents.arguments.empty())
      add("__args__", ConvertList(contents.arguments));
    if (!contents.items.empty()) add("__items__", ConvertList(contents.items));
    if (contents.state) add("__state__", Convert(*contents.state));
    AddEntries(contents.entries, map);
    AddEntries(DistinctAttributes(checkpoint_, contents), map);
    return map;
  }

  const Checkpoint& checkpoint_;
  size_t max_list_items_;
  uint64_t text_left_;
  uint64_t allowance_;
  std::vector<Ref> path_;
};

}  // namespace

Value::Map Metadata(const Checkpoint& checkpoint, size_t max_list_items,
                    uint64_t max_text_bytes) {
  std::optional<Value> value =
      Converter(checkpoint, max_list_items, max_text_bytes)
          .Convert(checkpoint.root);
  if (!value) return {};
  if (auto* map = std::get_if<Value::Map>(&value->data)) return std::move(*map);
  Value::Map map;
  map.emplace_back("value", *std::move(value));
  return map;
}

bool IsPlaceholder(std::string_view text) {
  return text == "<omitted>" || text == "<bytes>" ||
         text == "<numpy.ndarray>" || text == "<unknown>" ||
         text.starts_with("<an integer of ");
}

}  // namespace tensorgate::objects
