#include "loaders/hdf5/details.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "kernels/convert.h"
#include "kernels/normalize.h"

namespace tensorgate::hdf5 {
namespace {

constexpr std::string_view kMemory = "memory for metadata";

// Metadata() makes a second copy of everything.
absl::Status ChargeValues(uint64_t count, uint64_t text_bytes, Budget& budget) {
  return budget.Charge(
      (CheckedU64(count) * sizeof(Value::Map::value_type) + text_bytes) * 2,
      kMemory);
}

absl::StatusOr<std::vector<Value>> ValuesOf(
    std::span<const std::string_view> strings, Budget& budget) {
  CheckedU64 text_bytes;
  for (const std::string_view text : strings) text_bytes += text.size();
  RETURN_IF_ERROR(ChargeValues(strings.size(), text_bytes.Saturated(), budget));
  return std::vector<Value>(strings.begin(), strings.end());
}

Value IntegerValue(DTypeKind kind, uint64_t bits, uint32_t bytes) {
  if (kind == DTypeKind::kBool) return bits != 0;
  if (kind == DTypeKind::kUnsigned) return bits;
  const uint32_t unused = 64 - 8 * bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

// A complex number gives its two parts.
absl::StatusOr<std::vector<Value>> NumbersOf(const Attribute& attribute,
                                             Budget& budget) {
  DType dtype = attribute.type.dtype;
  if (dtype == DType::kC64) dtype = DType::kF32;
  if (dtype == DType::kC128) dtype = DType::kF64;
  const DTypeInfo& info = Info(dtype);
  const uint64_t count = attribute.data.size() / info.block_bytes;
  RETURN_IF_ERROR(ChargeValues(count, 0, budget));
  std::vector<uint8_t> bytes(attribute.data.begin(), attribute.data.end());
  Normalize({.dtype = dtype, .big_endian = attribute.type.big_endian}, bytes);
  if (info.kind == DTypeKind::kFloat && count > 0) {
    ASSIGN_OR_RETURN(Buffer wide, Buffer::Allocate(count * sizeof(double)));
    RETURN_IF_ERROR(
        ConvertElements(dtype, bytes, DType::kF64, wide.bytes(), count));
    return std::vector<Value>(wide.as<double>().begin(),
                              wide.as<double>().end());
  }
  std::vector<Value> values(count);
  Fields in(bytes, 0);
  for (Value& value : values) {
    value =
        IntegerValue(info.kind, in.Number(info.block_bytes), info.block_bytes);
  }
  return values;
}

// An array of any rank gives a flat list, and a type that is not read null.
absl::StatusOr<Value> ValueOf(const Attribute& attribute, Budget& budget) {
  const Datatype::Kind kind = attribute.type.kind;
  RETURN_IF_ERROR(
      ChargeValues(1, attribute.name.size() + attribute.data.size(), budget));
  if (kind == Datatype::Kind::kOther || attribute.space.is_null) return Value();
  if (kind == Datatype::Kind::kOpaque) return Value(AsText(attribute.data));
  ASSIGN_OR_RETURN(std::vector<Value> items,
                   kind == Datatype::Kind::kNumber
                       ? NumbersOf(attribute, budget)
                       : ValuesOf(attribute.strings, budget));
  if (attribute.space.shape.empty() && items.size() == 1)
    return std::move(items.front());
  return Value(Value::List{std::move(items), 0});
}

Value::Map WithShortLists(const Value::Map& map, size_t max_list_items) {
  Value::Map copy;
  copy.reserve(map.size());
  for (const auto& [key, value] : map) {
    if (const auto* inner = value.get<Value::Map>()) {
      copy.emplace_back(key, WithShortLists(*inner, max_list_items));
    } else if (const auto* list = value.get<Value::List>()) {
      const auto first = Prefix(list->items, max_list_items);
      copy.emplace_back(key, Value::List{{first.begin(), first.end()},
                                         list->items.size() - first.size()});
    } else {
      copy.emplace_back(key, value);
    }
  }
  return copy;
}

}  // namespace

absl::Status Details::Add(std::string_view path,
                          std::span<const Attribute> attributes,
                          std::span<const std::string_view> strings,
                          Budget& budget) {
  Value::Map own;
  Value::Map& map = path.empty() ? entries_ : own;
  for (const Attribute& attribute : attributes) {
    ASSIGN_OR_RETURN(Value value, ValueOf(attribute, budget));
    map.emplace_back(attribute.name, std::move(value));
  }
  if (!strings.empty()) {
    // libhdf5 gives no attribute an empty name.
    ASSIGN_OR_RETURN(std::vector<Value> items, ValuesOf(strings, budget));
    own.emplace_back("", Value::List{std::move(items), 0});
  }
  if (own.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(ChargeValues(2, path.size(), budget));
  entries_.emplace_back(absl::StrCat("/", path), std::move(own));
  return absl::OkStatus();
}

Value::Map Details::Metadata(size_t max_list_items) const {
  return WithShortLists(entries_, max_list_items);
}

}  // namespace tensorgate::hdf5
