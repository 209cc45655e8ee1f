// A checkpoint can have thousands of small items, and a pickle's tables take
// far more memory than its value. So each value is made at once, and its pickle
// is dropped. objects::Metadata() bounds the depth of the recursions here.

#include "loaders/distributed/values.h"

#include <cstdint>
#include <string>

#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "objects/contents.h"
#include "objects/metadata.h"

namespace tensorgate::distributed {
namespace {

uint64_t BytesOf(const Value& value) {
  uint64_t bytes = sizeof(Value::Map::value_type);
  if (const auto* text = value.get<std::string>()) bytes += text->size();
  if (const auto* list = value.get<Value::List>()) {
    for (const Value& item : list->items) bytes += BytesOf(item);
  }
  if (const auto* map = value.get<Value::Map>()) {
    for (const auto& [key, item] : *map) bytes += key.size() + BytesOf(item);
  }
  return bytes;
}

Value WithShortLists(const Value& value, size_t max_items);

Value::Map WithShortLists(const Value::Map& map, size_t max_items) {
  Value::Map result;
  result.reserve(map.size());
  for (const auto& [key, item] : map)
    result.emplace_back(key, WithShortLists(item, max_items));
  return result;
}

Value WithShortLists(const Value& value, size_t max_items) {
  if (const auto* map = value.get<Value::Map>())
    return WithShortLists(*map, max_items);
  const auto* list = value.get<Value::List>();
  if (list == nullptr) return value;
  Value::List result{};
  for (const Value& item : Prefix(list->items, max_items))
    result.items.push_back(WithShortLists(item, max_items));
  result.omitted = list->omitted + list->items.size() - result.items.size();
  return result;
}

}  // namespace

std::optional<Value> ValueOf(const objects::Checkpoint& checkpoint,
                             const Budget& budget) {
  Value::Map map = objects::Metadata(checkpoint, SIZE_MAX, budget.unspent());
  if (map.empty() && !checkpoint.tensors.empty()) return std::nullopt;
  const bool is_wrapped = map.size() == 1 && map[0].first == "value" &&
                          !objects::IsDict(checkpoint, checkpoint.root);
  if (is_wrapped) return std::move(map[0].second);
  return map;
}

absl::Status ChargeValue(const Value& value, Budget& budget) {
  constexpr uint64_t kWorkPerPrintedByte = 4;
  const uint64_t bytes = BytesOf(value);
  RETURN_IF_ERROR(ChargeWork(bytes * kWorkPerPrintedByte));
  return budget.Charge(bytes, "memory for metadata");
}

Value::Map Details::Metadata(size_t max_list_items) const {
  return WithShortLists(values_, max_list_items);
}

bool Details::IsPlaceholder(std::string_view text) const {
  return objects::IsPlaceholder(text);
}

}  // namespace tensorgate::distributed
