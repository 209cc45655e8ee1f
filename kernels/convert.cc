// Converts elements from one type to another.
//
// Quantized types and floats narrower than F32 are first decoded to F32, a few
// thousand at a time so that they stay in cache. F32 has vector kernels to F16
// and BF16. The remaining cases go one element at a time, through a double or a
// 128-bit integer. A value that does not fit an integer type is an error.
#include "kernels/convert.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "kernels/half.h"
#include "kernels/minifloat.h"

namespace tensorgate {
namespace {

// Elements per step: whole blocks of every type, and small enough for L1.
constexpr size_t kStep = 2048;

// Holds every value of every integer type.
using Integer = __int128;

template <typename T>
T LoadAt(ByteSpan in, size_t index) {
  T value;
  std::memcpy(&value, in.subspan(index * sizeof(T), sizeof(T)).data(),
              sizeof(T));
  return value;
}

template <typename T>
void StoreAt(MutableByteSpan out, size_t index, T value) {
  std::memcpy(out.subspan(index * sizeof(T), sizeof(T)).data(), &value,
              sizeof(T));
}

int BitsOf(const DTypeInfo& info) {
  return static_cast<int>(8 * info.block_bytes / info.block_elements);
}

// The bits of one element of at most 64 bits.
uint64_t LoadCode(ByteSpan in, size_t index, int bits) {
  switch (bits) {
    case 8:
      return in[index];
    case 16:
      return LoadAt<uint16_t>(in, index);
    case 32:
      return LoadAt<uint32_t>(in, index);
    case 64:
      return LoadAt<uint64_t>(in, index);
    default:
      const size_t byte = index * bits / 8;
      const uint32_t pair =
          in[byte] | (byte + 1 < in.size() ? in[byte + 1] << 8 : 0);
      return (pair >> (index * bits % 8)) & ((1U << bits) - 1);
  }
}

void StoreCode(MutableByteSpan out, size_t index, int bits, uint64_t code) {
  switch (bits) {
    case 8:
      return StoreAt(out, index, static_cast<uint8_t>(code));
    case 16:
      return StoreAt(out, index, static_cast<uint16_t>(code));
    case 32:
      return StoreAt(out, index, static_cast<uint32_t>(code));
    default:
      return StoreAt(out, index, code);
  }
}

// Integers of a type lie in [Lowest, Lowest + 2^bits).
Integer Lowest(const DTypeInfo& info) {
  return info.kind == DTypeKind::kSigned ? -(Integer{1} << (BitsOf(info) - 1))
                                         : 0;
}
Integer PastHighest(const DTypeInfo& info) {
  return Lowest(info) + (Integer{1} << BitsOf(info));
}

template <typename Number>
absl::Status DoesNotFit(Number value, const DTypeInfo& to) {
  return absl::InvalidArgumentError(
      absl::StrCat("the value ", value, " is out of range for ", to.name));
}

absl::Status StoreReal(double value, const DTypeInfo& to, MutableByteSpan out,
                       size_t index) {
  if (to.dtype == DType::kF64) {
    StoreAt(out, index, value);
  } else if (to.dtype == DType::kF32) {
    StoreAt(out, index, static_cast<float>(value));
  } else if (to.kind == DTypeKind::kFloat) {
    StoreCode(out, index, BitsOf(to), EncodeMinifloat(to.dtype, value));
  } else if (to.kind == DTypeKind::kBool) {
    out[index] = value != 0;
  } else {
    if (!(std::fabs(value) <= 0x1p64)) return DoesNotFit(value, to);
    const auto whole = static_cast<Integer>(value);
    if (whole < Lowest(to) || whole >= PastHighest(to))
      return DoesNotFit(value, to);
    StoreCode(out, index, BitsOf(to), static_cast<uint64_t>(whole));
  }
  return absl::OkStatus();
}

// Keeps 53 bits and marks any lost ones in the last, so that rounding the
// result to a narrower float equals rounding the integer itself.
double RoundToOdd(Integer value) {
  auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
  if (const int excess = static_cast<int>(std::bit_width(magnitude)) - 53;
      excess > 0) {
    const uint64_t last = uint64_t{1} << excess;
    if (magnitude % last != 0)
      magnitude = (magnitude - magnitude % last) | last;
  }
  return value < 0 ? -static_cast<double>(magnitude)
                   : static_cast<double>(magnitude);
}

absl::Status FromIntegers(const DTypeInfo& from, ByteSpan in,
                          const DTypeInfo& to, MutableByteSpan out,
                          size_t count) {
  const int bits = BitsOf(from);
  const Integer past_highest = PastHighest(from);
  const bool to_integer =
      to.kind == DTypeKind::kSigned || to.kind == DTypeKind::kUnsigned;
  for (size_t i = 0; i < count; ++i) {
    Integer value = LoadCode(in, i, bits);
    if (value >= past_highest) value -= Integer{1} << bits;
    if (!to_integer) {
      RETURN_IF_ERROR(StoreReal(to.dtype == DType::kF64
                                    ? static_cast<double>(value)
                                    : RoundToOdd(value),
                                to, out, i));
    } else if (value >= Lowest(to) && value < PastHighest(to)) {
      StoreCode(out, i, BitsOf(to), static_cast<uint64_t>(value));
    } else {
      return value < 0 ? DoesNotFit(static_cast<int64_t>(value), to)
                       : DoesNotFit(static_cast<uint64_t>(value), to);
    }
  }
  return absl::OkStatus();
}

// For quantized types, and exactly for the float types narrower than F32.
void ToF32(const DTypeInfo& from, ByteSpan in, MutableByteSpan out,
           size_t count, Stores stores = Stores::kCached) {
  if (from.kind == DTypeKind::kQuantized) {
    return Dequantize(from.dtype, in,
                      {reinterpret_cast<float*>(out.data()), count}, stores);
  }
  if (from.dtype == DType::kF16) return F16ToF32(in, out);
  if (from.dtype == DType::kBF16) return BF16ToF32(in, out);
  static const auto kValues = [] {
    std::array<std::array<float, 256>,
               static_cast<size_t>(DType::kF8E5M2Fnuz) + 1>
        values{};
    for (size_t row = 0; row < values.size(); ++row) {
      const DTypeInfo& info = AllDTypes()[row];
      for (uint32_t code = 0;
           info.kind == DTypeKind::kFloat && code < 1U << BitsOf(info);
           ++code) {
        values[row][code] = DecodeMinifloat(info.dtype, code);
      }
    }
    return values;
  }();
  const auto& values = kValues[static_cast<size_t>(from.dtype)];
  const int bits = BitsOf(from);
  for (size_t i = 0; i < count; ++i)
    StoreAt(out, i, values[LoadCode(in, i, bits)]);
}

template <typename Real>
absl::Status FromReals(ByteSpan in, const DTypeInfo& to, MutableByteSpan out) {
  for (size_t i = 0; i < in.size() / sizeof(Real); ++i)
    RETURN_IF_ERROR(StoreReal(LoadAt<Real>(in, i), to, out, i));
  return absl::OkStatus();
}

absl::Status FromF32(ByteSpan in, const DTypeInfo& to, MutableByteSpan out) {
  if (to.dtype == DType::kF32) {
    std::ranges::copy(in, out.begin());
  } else if (to.dtype == DType::kF16) {
    F32ToF16(in, out);
  } else if (to.dtype == DType::kBF16) {
    F32ToBF16(in, out);
  } else {
    return FromReals<float>(in, to, out);
  }
  return absl::OkStatus();
}

absl::Status ThroughF32(const DTypeInfo& from, ByteSpan in, const DTypeInfo& to,
                        MutableByteSpan out, size_t count, Stores stores) {
  if (to.dtype == DType::kF32 &&
      reinterpret_cast<uintptr_t>(out.data()) % alignof(float) == 0) {
    ToF32(from, in, out.first(count * sizeof(float)), count, stores);
    return absl::OkStatus();
  }
  alignas(64) uint8_t scratch[kStep * sizeof(float)];
  for (size_t done = 0; done < count; done += kStep) {
    const size_t step = std::min(kStep, count - done);
    const MutableByteSpan floats =
        MutableByteSpan(scratch).first(step * sizeof(float));
    ToF32(from,
          in.subspan(*ByteLength(from.dtype, done),
                     *ByteLength(from.dtype, step)),
          floats, step);
    RETURN_IF_ERROR(FromF32(
        floats, to, out.subspan(done * to.block_bytes, step * to.block_bytes)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckConvertible(DType from, DType to) {
  const DTypeInfo& source = Info(from);
  const DTypeInfo& target = Info(to);
  const bool same_field = (source.kind == DTypeKind::kComplex) ==
                          (target.kind == DTypeKind::kComplex);
  if (source.kind != DTypeKind::kOpaque && target.block_elements == 1 &&
      same_field) {
    return absl::OkStatus();
  }
  if (from == to && source.kind != DTypeKind::kOpaque) return absl::OkStatus();
  return absl::UnimplementedError(
      absl::StrCat("cannot convert ", from, " to ", to));
}

absl::Status ConvertElements(DType from, ByteSpan in, DType to,
                             MutableByteSpan out, uint64_t count,
                             Stores stores) {
  RETURN_IF_ERROR(CheckConvertible(from, to));
  if (from == to) {
    std::ranges::copy(in, out.first(in.size()).begin());
    return absl::OkStatus();
  }
  if (from == DType::kC64) return FromReals<float>(in, Info(DType::kF64), out);
  if (from == DType::kC128)
    return FromReals<double>(in, Info(DType::kF32), out);
  if (from == DType::kF64) return FromReals<double>(in, Info(to), out);
  if (from == DType::kF32) return FromF32(in, Info(to), out);
  if (Info(from).kind == DTypeKind::kFloat ||
      Info(from).kind == DTypeKind::kQuantized)
    return ThroughF32(Info(from), in, Info(to), out, count, stores);
  return FromIntegers(Info(from), in, Info(to), out, count);
}

}  // namespace tensorgate
