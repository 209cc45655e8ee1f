#include "objects/numpy_values.h"

#include <bit>
#include <cmath>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/utf8.h"
#include "objects/values.h"

namespace tensorgate::objects {
namespace {

double HalfToDouble(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  double size = 0;
  if (exponent == 0x1f) {
    size = fraction == 0 ? INFINITY : NAN;
  } else if (exponent == 0) {
    size = std::ldexp(fraction, -24);
  } else {
    size = std::ldexp(fraction + 0x400, exponent - 25);
  }
  return bits >> 15 != 0 ? -size : size;
}

std::string Utf32ToUtf8(Cursor in, std::endian order) {
  std::string text;
  while (in.available() >= sizeof(uint32_t))
    AppendUtf8(std::min<uint32_t>(*in.Read<uint32_t>("text", order), 0x10ffff),
               text);
  return text;
}

// `bytes` are one whole element.
std::optional<Value> ElementValue(const pickle::ArrayDType& type,
                                  std::string_view bytes) {
  const std::endian order =
      type.descr.big_endian ? std::endian::big : std::endian::little;
  Cursor in(AsBytes(bytes));
  if (type.kind == 'U' || type.kind == 'S') {
    std::string text =
        type.kind == 'U' ? Utf32ToUtf8(in, order) : std::string(bytes);
    text.erase(text.find_last_not_of('\0') + 1);
    return text;
  }
  const auto read = [&]<typename T>(T) {
    return *in.Read<T>("a scalar", order);
  };
  switch (type.descr.dtype) {
    case DType::kBool:
      return read(uint8_t{}) != 0;
    case DType::kI8:
      return int64_t{read(int8_t{})};
    case DType::kI16:
      return int64_t{read(int16_t{})};
    case DType::kI32:
      return int64_t{read(int32_t{})};
    case DType::kI64:
      return read(int64_t{});
    case DType::kU8:
      return int64_t{read(uint8_t{})};
    case DType::kU16:
      return int64_t{read(uint16_t{})};
    case DType::kU32:
      return int64_t{read(uint32_t{})};
    case DType::kU64:
      return read(uint64_t{});
    case DType::kF16:
      return HalfToDouble(read(uint16_t{}));
    case DType::kBF16:
      return double{std::bit_cast<float>(uint32_t{read(uint16_t{})} << 16)};
    case DType::kF32:
      return double{read(float{})};
    case DType::kF64:
      return read(double{});
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> DTypeText(const Checkpoint& checkpoint, Ref ref) {
  const pickle::Graph& graph = checkpoint.graph();
  const pickle::ArrayDType* type = checkpoint.meanings().DTypeOf(ref);
  const Ref code = ItemAt(checkpoint.meanings().Arguments(ref), 0);
  if (type == nullptr || type->kind == 'V' || !code.is_text())
    return std::nullopt;
  if (type->kind == 'O') return "|O";
  std::string text =
      absl::StrCat(type->descr.big_endian ? ">" : "<", graph.Text(code));
  if (type->kind != 'M' && type->kind != 'm') return text;
  // The state ends in (metadata, (unit, count, 1, 1)).
  const std::span<const Ref> state =
      graph.Items(graph.calls[ref.index()].state);
  if (state.empty() || graph.Items(state.back()).size() != 2)
    return std::nullopt;
  const std::span<const Ref> unit = graph.Items(graph.Items(state.back())[1]);
  const std::optional<std::string> name =
      unit.size() < 2 ? std::nullopt : ShortBytes(checkpoint, unit[0]);
  if (name == "generic") return text;
  if (!name || name->size() > 2 || !graph.Size(unit[1])) return std::nullopt;
  absl::StrAppend(&text, "[", *graph.Size(unit[1]), *name, "]");
  return ParseNpyDescr(text) ? std::optional(text) : std::nullopt;
}

std::optional<Value> ScalarValue(const Checkpoint& checkpoint, Ref dtype,
                                 Ref data) {
  const pickle::ArrayDType* type = checkpoint.meanings().DTypeOf(dtype);
  const std::optional<std::string> bytes = ShortBytes(checkpoint, data);
  if (type == nullptr || !bytes || bytes->size() != type->descr.item_bytes)
    return std::nullopt;
  return ElementValue(*type, *bytes);
}

std::optional<Value::List> StringArray(const Checkpoint& checkpoint, Ref ref,
                                       size_t max_items) {
  const std::optional<ArrayParts> parts = FindArrayParts(checkpoint, ref);
  const pickle::ArrayDType* type =
      parts ? checkpoint.meanings().DTypeOf(parts->dtype) : nullptr;
  if (type == nullptr || (type->kind != 'U' && type->kind != 'S') ||
      type->descr.item_bytes == 0 ||
      checkpoint.graph().Items(parts->shape).size() != 1)
    return std::nullopt;
  const std::optional<std::string> bytes = ShortBytes(checkpoint, parts->data);
  if (!bytes) return std::nullopt;
  Cursor in(AsBytes(*bytes));
  Value::List list{};
  while (list.items.size() < max_items &&
         in.available() >= type->descr.item_bytes) {
    list.items.push_back(*ElementValue(
        *type, *in.ReadString(type->descr.item_bytes, "a string")));
  }
  list.omitted = in.available() / type->descr.item_bytes;
  return list;
}

}  // namespace tensorgate::objects
