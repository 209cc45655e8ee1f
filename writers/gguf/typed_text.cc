#include "writers/gguf/typed_text.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "parsers/gguf/encoder.h"
#include "parsers/gguf/types.h"
#include "parsers/json/json_tree.h"
#include "tensorgate/text.h"

namespace tensorgate::gguf {
namespace {

using enum GgufType;
using Kind = JsonNode::Kind;

bool IsNumber(const JsonNode& node) {
  return node.kind == Kind::kInteger || node.kind == Kind::kBigInteger ||
         node.kind == Kind::kFloat;
}

template <typename Float, typename Bits>
std::optional<uint64_t> FloatBits(const JsonNode& node) {
  double value = 0;
  if (!IsNumber(node) || !absl::SimpleAtod(node.text, &value))
    return std::nullopt;
  const auto narrowed = static_cast<Float>(value);
  if (std::isinf(narrowed) && !node.text.ends_with("Infinity"))
    return std::nullopt;
  return std::bit_cast<Bits>(narrowed);
}

template <typename Integer>
std::optional<uint64_t> IntegerBits(const JsonNode& node) {
  if (node.kind == Kind::kInteger && std::in_range<Integer>(node.integer))
    return node.integer;
  if (uint64_t large = 0; node.kind == Kind::kBigInteger &&
                          absl::SimpleAtoi(node.text, &large) &&
                          std::in_range<Integer>(large))
    return large;
  return std::nullopt;
}

// Empty if the type cannot hold the value.
std::optional<uint64_t> BitsOf(const JsonNode& node, GgufType type) {
  switch (type) {
    case kUint8:
      return IntegerBits<uint8_t>(node);
    case kInt8:
      return IntegerBits<int8_t>(node);
    case kUint16:
      return IntegerBits<uint16_t>(node);
    case kInt16:
      return IntegerBits<int16_t>(node);
    case kUint32:
      return IntegerBits<uint32_t>(node);
    case kInt32:
      return IntegerBits<int32_t>(node);
    case kUint64:
      return IntegerBits<uint64_t>(node);
    case kInt64:
      return IntegerBits<int64_t>(node);
    case kFloat32:
      return FloatBits<float, uint32_t>(node);
    case kFloat64:
      return FloatBits<double, uint64_t>(node);
    default:
      if (type == kBool && node.kind == Kind::kBool) return node.integer;
      return std::nullopt;
  }
}

bool Put(const JsonNode& node, GgufType type, GgufEncoder& out) {
  if (type == kString && node.kind == Kind::kString) {
    out.PutString(node.text);
    return true;
  }
  const std::optional<uint64_t> bits = BitsOf(node, type);
  if (bits) out.PutNumber(*bits, FixedSize(type));
  return bits.has_value();
}

absl::StatusOr<JsonNode> ParseJson(std::string_view text, Arena& arena) {
  Budget budget({});
  return ParseJsonTree(Cursor(AsBytes(text)), arena, budget);
}

// People also write a bool as Python does.
std::string_view AsJsonBool(std::string_view text) {
  if (text == "True") return "true";
  return text == "False" ? "false" : text;
}

absl::Status Expected(std::string_view what, GgufType type,
                      std::string_view found) {
  return absl::InvalidArgumentError(absl::StrCat(
      "expected ", what, Name(type), type == kBool ? " (true or false)" : "",
      ", found ", Quote(found, 60)));
}

}  // namespace

absl::StatusOr<GgufValueType> ParseValueType(std::string_view name) {
  std::string_view element = name;
  const bool is_array = absl::ConsumeSuffix(&element, "[]");
  std::vector<std::string_view> names;
  for (int id = 0; id <= static_cast<int>(kFloat64); ++id) {
    const auto type = static_cast<GgufType>(id);
    if (type == kArray) continue;
    if (Name(type) == element) return GgufValueType{type, is_array};
    names.push_back(Name(type));
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(name), " is not one of the types ",
                   absl::StrJoin(names, ", "), ", or an array like string[]"));
}

GgufValueType TypeThatLooksLike(std::string_view text) {
  if (AsJsonBool(text) != text) return {kBool};
  Arena arena;
  const absl::StatusOr<JsonNode> node = ParseJson(text, arena);
  if (!node.ok()) return {kString};
  const bool is_array = node->kind == Kind::kArray && !node->items.empty();
  if (!is_array && node->text != text) return {kString};
  const std::span<const JsonNode> values =
      is_array ? std::span(node->items) : std::span(&*node, 1);
  // llama.cpp has unsigned numbers, but signed ones in arrays.
  const GgufType usual = is_array ? kInt32 : kUint32;
  for (const GgufType type :
       {kBool, usual, kInt32, kUint64, kInt64, kFloat32}) {
    const auto fits = [type](const JsonNode& value) {
      return BitsOf(value, type).has_value() &&
             (type != kFloat32 || value.kind != Kind::kBigInteger);
    };
    if (std::ranges::all_of(values, fits)) return {type, is_array};
  }
  return {kString, is_array && std::ranges::count(values, Kind::kString,
                                                  &JsonNode::kind) ==
                                   std::ssize(values)};
}

absl::StatusOr<std::string> EncodeText(std::string_view text,
                                       GgufValueType type, std::endian order) {
  GgufEncoder out(order);
  if (type.is_array) out.PutType(kArray);
  out.PutType(type.type);
  if (type.type == kString && !type.is_array) {
    out.PutString(text);
    return std::move(out).Take();
  }
  Arena arena;
  const absl::StatusOr<JsonNode> node = ParseJson(AsJsonBool(text), arena);
  if (!type.is_array) {
    if (!node.ok() || !Put(*node, type.type, out))
      return Expected("a value of type ", type.type, text);
    return std::move(out).Take();
  }
  if (!node.ok() || node->kind != Kind::kArray)
    return Expected("a JSON list of ", type.type, text);
  out.PutNumber(node->items.size(), 8);
  for (const JsonNode& item : node->items) {
    if (!Put(item, type.type, out))
      return Expected("items of type ", type.type, text.substr(item.offset));
  }
  return std::move(out).Take();
}

}  // namespace tensorgate::gguf
