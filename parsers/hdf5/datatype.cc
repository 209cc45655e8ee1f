// The datatype message (HDF5 File Format Specification, IV.A.2.d):
//
//   u8 version << 4 | class, 24 bits of flags, u32 size, properties
//
// HDF5 describes a number by the place of each bit, and libhdf5 converts any
// such number. Only the usual layouts are recognized here. h5py writes bool as
// an enumeration, and a complex number as a compound of "r" and "i".
#include "parsers/hdf5/datatype.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/status_macros.h"

namespace tensorgate::hdf5 {
namespace {

using Kind = Datatype::Kind;
using std::string_view_literals::operator""sv;

enum TypeClass : uint8_t {
  kInteger = 0,
  kFloat = 1,
  kString = 3,
  kOpaque = 5,
  kCompound = 6,
  kEnumeration = 8,
  kVariableLength = 9,
};

constexpr std::array<std::string_view, 12> kClassNames = {
    "integer",     "floating-point",  "time",     "string",
    "bit field",   "opaque",          "compound", "reference",
    "enumeration", "variable-length", "array",    "newer"};

struct Head {
  uint8_t type_class;
  uint8_t version;
  uint32_t flags;
  uint32_t size;

  bool is(TypeClass wanted) const {
    return type_class == wanted && version >= 1 && version <= 3;
  }
};

Head ReadHead(Fields& in) {
  const uint8_t first = in.U8();
  return {static_cast<uint8_t>(first & 15), static_cast<uint8_t>(first >> 4),
          static_cast<uint32_t>(in.Number(3)), in.U32()};
}

Datatype Number(DType dtype, const Head& head) {
  return {.kind = Kind::kNumber,
          .size = head.size,
          .dtype = dtype,
          .big_endian = (head.flags & 1) != 0 && head.size > 1};
}

bool UsesEveryBit(const Head& head, Fields& in) {
  const uint16_t offset = in.U16();
  const uint16_t precision = in.U16();
  return offset == 0 && precision == uint64_t{8} * head.size;
}

Datatype ParseInteger(const Head& head, Fields& in) {
  constexpr DType kTypes[2][4] = {
      {DType::kU8, DType::kU16, DType::kU32, DType::kU64},
      {DType::kI8, DType::kI16, DType::kI32, DType::kI64}};
  if (!head.is(kInteger) || !UsesEveryBit(head, in) || head.size > 8 ||
      !std::has_single_bit(head.size))
    return {};
  return Number(kTypes[(head.flags >> 3) & 1][std::countr_zero(head.size)],
                head);
}

Datatype ParseFloat(const Head& head, Fields& in) {
  // The place and width of the exponent and of the mantissa, and the bias.
  constexpr std::pair<DType, std::string_view> kLayouts[] = {
      {DType::kF16, "\x0A\x05\0\x0A\x0F\0\0\0"sv},
      {DType::kBF16, "\x07\x08\0\x07\x7F\0\0\0"sv},
      {DType::kF32, "\x17\x08\0\x17\x7F\0\0\0"sv},
      {DType::kF64, "\x34\x0B\0\x34\xFF\x03\0\0"sv}};
  constexpr uint32_t kImpliedLeadingBit = 0x20;
  constexpr uint32_t kOrderAndPadding = 0x0F;
  if (!head.is(kFloat) || !UsesEveryBit(head, in)) return {};
  const uint32_t sign_place = 8 * head.size - 1;
  if ((head.flags & ~kOrderAndPadding) !=
      (sign_place << 8 | kImpliedLeadingBit))
    return {};
  const std::string_view layout = in.Text(8);
  for (const auto& [dtype, known] : kLayouts) {
    if (layout == known && Info(dtype).block_bytes == head.size)
      return Number(dtype, head);
  }
  return {};
}

std::string_view ReadMemberName(const Head& head, Fields& in) {
  const std::string_view name = in.TerminatedText();
  if (head.version < 3) in.SkipPadding(name.size() + 1);
  return name;
}

// h5py reads an enumeration as its integers, unless it is FALSE and TRUE.
Datatype ParseEnumeration(const Head& head, Fields& in) {
  const uint64_t count = head.flags & 0xFFFF;
  Datatype base = ParseInteger(ReadHead(in), in);
  if (base.size != head.size) return {};
  std::vector<std::string_view> names;
  while (names.size() < count && !in.is_short())
    names.push_back(ReadMemberName(head, in));
  const std::string_view values = in.Text(count * head.size);
  constexpr std::array kBoolNames = {"FALSE"sv, "TRUE"sv};
  if (!std::ranges::is_permutation(names, kBoolNames)) return base;
  // libhdf5 would convert any other form of it by name.
  if (names.front() != "FALSE" || values != "\0\1"sv) return {};
  base.dtype = DType::kBool;
  return base;
}

Datatype ParseComplexPart(const Head& head, std::string_view name,
                          uint32_t offset, Fields& in) {
  if (ReadMemberName(head, in) != name ||
      in.Number(head.version < 3 ? 4 : 1) != offset)
    return {};
  if (head.version == 1) {
    // In this version a member can be an array.
    if (in.U8() != 0) return {};
    in.Skip(27);
  }
  return ParseFloat(ReadHead(in), in);
}

Datatype ParseCompound(const Head& head, Fields& in) {
  if (head.flags != 2 || (head.size != 8 && head.size != 16)) return {};
  const uint32_t half = head.size / 2;
  Datatype real = ParseComplexPart(head, "r", 0, in);
  if (real.size != half) return {};
  const Datatype imaginary = ParseComplexPart(head, "i", half, in);
  if (imaginary.size != half || imaginary.big_endian != real.big_endian)
    return {};
  real.dtype = half == 4 ? DType::kC64 : DType::kC128;
  return real;
}

Datatype ParseProperties(const Head& head, Fields& in) {
  const uint32_t low_flags = head.flags & 15;
  if (head.is(kFloat)) return ParseFloat(head, in);
  if (head.is(kEnumeration)) return ParseEnumeration(head, in);
  if (head.is(kCompound)) return ParseCompound(head, in);
  if (head.is(kString) && low_flags <= 2) {
    return {.kind = Kind::kFixedString,
            .padding = static_cast<Padding>(low_flags)};
  }
  // h5py takes a tag for the name of a NumPy type, or for a Python pointer.
  if (head.is(kOpaque) && (head.flags == 0 || in.U8() == 0))
    return {.kind = Kind::kOpaque};
  // An element is u32 length, a collection's address and u32 index.
  if (head.is(kVariableLength) && low_flags == 1 && head.size == 16 &&
      ParseInteger(ReadHead(in), in).size == 1)
    return {.kind = Kind::kVariableString};
  if (head.is(kVariableLength) && low_flags == 0 && head.size == 16) {
    const Head element = ReadHead(in);
    return {.is_characters = element.is(kString) && element.size == 1};
  }
  return ParseInteger(head, in);
}

}  // namespace

absl::StatusOr<Datatype> ParseDatatype(Fields in) {
  const Head head = ReadHead(in);
  Datatype type = ParseProperties(head, in);
  RETURN_IF_ERROR(in.Check("a datatype"));
  if (head.size == 0)
    return Malformed("a datatype has a size of zero", in.start());
  type.size = head.size;
  type.class_name =
      kClassNames[std::min<size_t>(head.type_class, kClassNames.size() - 1)];
  return type;
}

}  // namespace tensorgate::hdf5
