#include "parsers/npy/descr.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/slice.h"

namespace tensorgate {
namespace {

struct NumericType {
  DType dtype;
  std::string_view sized_code;
  std::string_view letter;
  std::string_view name;
};

constexpr NumericType kNumericTypes[] = {
    {DType::kF32, "f4", "f", "float32"},
    {DType::kF64, "f8", "d", "float64"},
    {DType::kF16, "f2", "e", "float16"},
    {DType::kBool, "b1", "?", "bool"},
    {DType::kI8, "i1", "b", "int8"},
    {DType::kU8, "u1", "B", "uint8"},
    {DType::kI16, "i2", "h", "int16"},
    {DType::kU16, "u2", "H", "uint16"},
    {DType::kI32, "i4", "i", "int32"},
    {DType::kU32, "u4", "I", "uint32"},
    {DType::kI64, "i8", "q", "int64"},
    {DType::kU64, "u8", "Q", "uint64"},
    {DType::kC64, "c8", "F", "complex64"},
    {DType::kC128, "c16", "D", "complex128"},
};

constexpr std::string_view kObjectCodes[] = {"O", "O4", "O8", "object"};

// NumPy keeps an item's size in a C int.
std::optional<uint64_t> ParseItemCount(std::string_view digits) {
  int32_t count = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(digits, &count))
    return std::nullopt;
  return count;
}

// "M8", "m8[25ms]".
bool IsTimeCode(std::string_view code) {
  if (!absl::ConsumePrefix(&code, "M8") && !absl::ConsumePrefix(&code, "m8"))
    return false;
  if (code.empty()) return true;
  return absl::ConsumePrefix(&code, "[") && absl::ConsumeSuffix(&code, "]") &&
         !code.empty() && std::ranges::all_of(code, absl::ascii_isalnum);
}

std::optional<uint64_t> OpaqueItemBytes(std::string_view code) {
  if (code.empty()) return std::nullopt;
  if (IsTimeCode(code)) return 8;
  const std::optional<uint64_t> count = ParseItemCount(DropPrefix(code, 1));
  if (!count) return std::nullopt;
  if (code.starts_with('U')) return *count * 4;
  const bool long_double =
      code == "f12" || code == "f16" || code == "c24" || code == "c32";
  return long_double || code.starts_with('S') || code.starts_with('V')
             ? count
             : std::nullopt;
}

}  // namespace

std::optional<NpyDescr> ParseNpyDescr(std::string_view text) {
  std::string_view code = text;
  if (code.find_first_of("<>=|") == 0) code = DropPrefix(code, 1);
  for (const NumericType& type : kNumericTypes) {
    if (code != type.sized_code && code != type.letter && text != type.name)
      continue;
    const uint64_t bytes = Info(type.dtype).block_bytes;
    return NpyDescr{.dtype = type.dtype,
                    .big_endian = bytes > 1 && text.starts_with('>'),
                    .item_bytes = bytes};
  }
  if (std::ranges::count(kObjectCodes, code) > 0)
    return NpyDescr{.has_objects = true, .item_bytes = 8};
  const std::optional<uint64_t> bytes = OpaqueItemBytes(code);
  if (!bytes) return std::nullopt;
  const bool is_text = code.starts_with('U') || code.starts_with('S');
  return NpyDescr{.big_endian = code.starts_with('U') && text.starts_with('>'),
                  .item_bytes = *bytes,
                  .kind = is_text ? code.front() : '\0'};
}

}  // namespace tensorgate
