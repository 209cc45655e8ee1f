#include "loaders/numpy/array_metadata.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "model/model_reads.h"
#include "objects/derived_stream.h"
#include "objects/metadata.h"

namespace tensorgate {
namespace {

constexpr std::string_view kOmitted = "<omitted>";
constexpr std::string_view kUnread = "<numpy.ndarray>";

// What is not Unicode is escaped, since JSON could not hold it.
std::string FromUtf32(std::string_view bytes, bool big_endian) {
  std::string text;
  for (; !bytes.empty(); bytes = DropPrefix(bytes, 4)) {
    uint32_t code = 0;
    for (size_t i = 0; i < 4; ++i)
      code = code << 8 | static_cast<uint8_t>(bytes[big_endian ? i : 3 - i]);
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) {
      absl::StrAppend(&text, "\\U", absl::Hex(code, absl::kZeroPad8));
    } else {
      AppendUtf8(code, text);
    }
  }
  return text;
}

// Turns an array of strings into nested lists, as its tolist() does.
class StringReader {
 public:
  StringReader(const StringArray& array, size_t max_list_items, uint64_t room)
      : array_(array),
        reader_(array.bytes.record(), DType::kU8),
        max_list_items_(max_list_items),
        room_(room) {}

  // The part of the array that starts at `offset` and has these axes.
  // NOLINTNEXTLINE(misc-no-recursion): the rank of such an array is bounded.
  absl::StatusOr<Value> Read(std::span<const uint64_t> shape, uint64_t offset) {
    if (shape.size() == 1) return ReadString(offset);
    const std::span<const uint64_t> inner = DropPrefix(shape, 1);
    const uint64_t step = Product(inner).Saturated();
    const uint64_t count = std::min<uint64_t>(shape[0], max_list_items_);
    Value::List list{};
    while (list.items.size() < count && room_ > 0) {
      Spend(sizeof(Value));
      ASSIGN_OR_RETURN(Value item,
                       Read(inner, offset + list.items.size() * step));
      list.items.push_back(std::move(item));
    }
    list.omitted = shape[0] - list.items.size();
    return list;
  }

 private:
  void Spend(uint64_t bytes) { room_ -= std::min(room_, bytes); }

  absl::StatusOr<Value> ReadString(uint64_t offset) {
    const NpyDescr& descr = array_.descr;
    if (descr.item_bytes > room_) return Value(kOmitted);
    while (position_ < offset) {
      ASSIGN_OR_RETURN(const ByteSpan skipped,
                       reader_.Next(offset - position_));
      position_ += skipped.size();
    }
    std::string text;
    while (text.size() < descr.item_bytes) {
      ASSIGN_OR_RETURN(const ByteSpan bytes,
                       reader_.Next(descr.item_bytes - text.size()));
      text += AsText(bytes);
    }
    position_ += text.size();
    if (descr.kind == 'U') text = FromUtf32(text, descr.big_endian);
    text.resize(text.find_last_not_of('\0') + 1);
    if (!IsUtf8(text)) text = Escape(text);
    // Without this, each string would keep the room of the longest.
    text.shrink_to_fit();
    Spend(text.size());
    return Value(std::move(text));
  }

  const StringArray& array_;
  objects::PartReader reader_;
  const size_t max_list_items_;
  uint64_t room_;
  uint64_t position_ = 0;
};

// About the memory that a value takes.
// NOLINTNEXTLINE(misc-no-recursion): both kinds of arrays bound their depth.
uint64_t BytesOf(const Value& value) {
  uint64_t bytes = sizeof value;
  if (const auto* text = value.get<std::string>()) {
    bytes += text->size();
  } else if (const auto* list = value.get<Value::List>()) {
    for (const Value& item : list->items) bytes += BytesOf(item);
  } else if (const auto* map = value.get<Value::Map>()) {
    for (const auto& [key, item] : *map) bytes += key.size() + BytesOf(item);
  }
  return bytes;
}

// Empty for an array of nothing but tensors.
std::optional<Value> ValueOf(const ArrayMetadata::Array& array,
                             size_t max_list_items, uint64_t room) {
  if (room == 0) return kOmitted;
  if (const auto* strings = std::get_if<StringArray>(&array)) {
    // An array without bytes can claim any number of empty strings or lists.
    if (strings->bytes.byte_length() == 0)
      room = std::min<uint64_t>(room, 4 << 10);
    return StringReader(*strings, max_list_items, room)
        .Read(strings->bytes.shape(), 0)
        .value_or(Value(kUnread));
  }
  Value::Map map = objects::Metadata(*std::get<1>(array), max_list_items, room);
  if (map.empty()) return std::nullopt;
  // An array's elements come as a list under this key.
  if (map.size() == 1 && map[0].first == "value")
    return std::move(map[0].second);
  return map;
}

}  // namespace

absl::Status ArrayMetadata::Add(ModelBuilder& model, std::string_view name,
                                Array array) {
  if (!names_.insert(name).second) {
    model.findings().Add(rules::kDuplicateName, "duplicate array name",
                         {.tensor = name});
  }
  return model.budget().Append(arrays_, std::pair(name, std::move(array)),
                               "memory for arrays");
}

Value::Map ArrayMetadata::Metadata(size_t max_list_items) const {
  const ModelReads& reads = file_.reads();
  // All the arrays share this, or many small ones could each take the most.
  uint64_t room =
      std::min(reads.max_text_bytes(), reads.limits().max_memory_bytes / 4);
  Value::Map map;
  RunReads(reads, nullptr, [&] {
    for (const auto& [name, array] : arrays_) {
      std::optional<Value> value = ValueOf(array, max_list_items, room);
      if (!value) continue;
      room -= std::min(room, BytesOf(*value));
      map.emplace_back(name, *std::move(value));
    }
    return absl::OkStatus();
  }).IgnoreError();
  return map;
}

bool ArrayMetadata::IsPlaceholder(std::string_view text) const {
  return objects::IsPlaceholder(text);
}

absl::Status ArrayMetadata::VerifyChecksums() const {
  for (const auto& [name, array] : arrays_) {
    if (const auto* strings = std::get_if<StringArray>(&array))
      RETURN_IF_ERROR(Verify(*strings->bytes.record().storage));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
