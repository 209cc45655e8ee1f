// One encoder and one decoder serve all the small float types. A code is a
// sign, an exponent and a mantissa, as in IEEE 754. The types differ in the
// widths, the bias, and which codes stand for infinity and NaN. E8M0, which is
// only an exponent, is handled apart.
#include "kernels/minifloat.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tensorgate {
namespace {

enum class Specials {
  kIeee,               // The top exponent holds the infinities and NaNs.
  kNanAtTop,           // No infinity; all ones is NaN.
  kNanAtNegativeZero,  // No infinity and no negative zero.
  kNone,
};

struct Format {
  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  uint32_t sign_bit() const { return 1U << (exponent_bits + mantissa_bits); }
  uint32_t infinity() const { return sign_bit() - (1U << mantissa_bits); }
};

Format FormatOf(DType dtype) {
  switch (dtype) {
    case DType::kF4:
      return {2, 1, 1, Specials::kNone};
    case DType::kF6E2M3:
      return {2, 3, 1, Specials::kNone};
    case DType::kF6E3M2:
      return {3, 2, 3, Specials::kNone};
    case DType::kF8E5M2:
      return {5, 2, 15, Specials::kIeee};
    case DType::kF8E4M3:
      return {4, 3, 7, Specials::kNanAtTop};
    case DType::kF8E4M3Fnuz:
      return {4, 3, 8, Specials::kNanAtNegativeZero};
    case DType::kF8E5M2Fnuz:
      return {5, 2, 16, Specials::kNanAtNegativeZero};
    case DType::kF16:
      return {5, 10, 15, Specials::kIeee};
    default:
      return {8, 7, 127, Specials::kIeee};
  }
}

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr uint32_t kE8M0Nan = 0xFF;

double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

int ExponentOf(double magnitude) {
  return static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023;
}

// Rounds 0 <= value < 2^52 to the nearest integer, ties to even. Adding 2^52
// leaves a double no bits for a fraction, so the sum's low bits are the result.
uint32_t RoundToEven(double value) {
  return static_cast<uint32_t>(std::bit_cast<uint64_t>(value + 0x1p52));
}

// E8M0 holds only powers of two; 1.5 times a power goes up, as in ml_dtypes.
uint32_t EncodeE8M0(double value) {
  if (!(value > 0) || value >= 0x1.8p127) return kE8M0Nan;
  const int exponent = std::max(ExponentOf(value), -127);
  return exponent + 127 + (value >= 1.5 * PowerOfTwo(exponent) ? 1 : 0);
}

}  // namespace

float DecodeMinifloat(DType dtype, uint32_t code) {
  if (dtype == DType::kBF16) return std::bit_cast<float>(code << 16);
  if (dtype == DType::kF8E8M0) {
    return code == kE8M0Nan
               ? kNan
               : static_cast<float>(PowerOfTwo(static_cast<int>(code) - 127));
  }
  const Format format = FormatOf(dtype);
  const uint32_t magnitude = code & (format.sign_bit() - 1);
  const uint32_t mantissa = code & ((1U << format.mantissa_bits) - 1);
  const int exponent = static_cast<int>(magnitude >> format.mantissa_bits);
  float value = 0;
  if (format.specials == Specials::kIeee && magnitude >= format.infinity()) {
    // A NaN keeps its payload and becomes quiet, as in hardware.
    const uint32_t quiet = mantissa != 0 ? 1U << 22 : 0;
    value = std::bit_cast<float>(0x7F800000 | quiet |
                                 mantissa << (23 - format.mantissa_bits));
  } else if (format.specials == Specials::kNanAtTop &&
             magnitude == format.sign_bit() - 1) {
    value = kNan;
  } else if (format.specials == Specials::kNanAtNegativeZero &&
             code == format.sign_bit()) {
    return kNan;
  } else {
    const uint32_t significand =
        exponent == 0 ? mantissa : mantissa + (1U << format.mantissa_bits);
    value = static_cast<float>(
        significand *
        PowerOfTwo(std::max(exponent, 1) - format.bias - format.mantissa_bits));
  }
  return code == magnitude ? value : -value;
}

uint32_t EncodeMinifloat(DType dtype, double value) {
  if (dtype == DType::kF8E8M0) return EncodeE8M0(value);
  const Format format = FormatOf(dtype);
  const uint32_t sign = std::signbit(value) ? format.sign_bit() : 0;
  const double magnitude = std::fabs(value);
  uint32_t code = format.sign_bit();  // Too large for any format.
  if (magnitude < 0x1p128) {
    const int exponent = std::max(ExponentOf(magnitude), 1 - format.bias);
    // The significand's leading one, and a carry out of it, add to the
    // exponent.
    code = ((exponent + format.bias - 1) << format.mantissa_bits) +
           RoundToEven(magnitude * PowerOfTwo(format.mantissa_bits - exponent));
  }
  if (format.specials == Specials::kNanAtNegativeZero) {
    return code == 0 ? 0 : std::min(code, format.sign_bit()) | sign;
  }
  if (format.specials == Specials::kNanAtTop)
    return sign | std::min(code, format.sign_bit() - 1);
  if (!std::isnan(value)) return sign | std::min(code, format.infinity());
  const auto payload = static_cast<uint32_t>(
      std::bit_cast<uint64_t>(magnitude) >> (52 - format.mantissa_bits));
  return sign | (payload & (format.sign_bit() - 1)) |
         1U << (format.mantissa_bits - 1);
}

}  // namespace tensorgate
