#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "kernels/convert.h"
#include "kernels/half.h"
#include "kernels/minifloat.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using enum DType;
using testing::ElementsAre;

template <typename Out, typename In>
absl::StatusOr<std::vector<Out>> Converted(DType from,
                                           const std::vector<In>& in, DType to,
                                           size_t count = 0) {
  std::vector<Out> out(count > 0 ? count : in.size());
  absl::Status status = ConvertElements(
      from, AsBytes(Pack(in)), to,
      {reinterpret_cast<uint8_t*>(out.data()), out.size() * sizeof(Out)},
      out.size());
  if (!status.ok()) return status;
  return out;
}

// The compiler's own conversions are the plain versions that ours must equal.
uint32_t PlainWiden(DType dtype, uint16_t code) {
  if (dtype == kBF16) return uint32_t{code} << 16;
  return std::bit_cast<uint32_t>(
      static_cast<float>(std::bit_cast<_Float16>(code)));
}

uint16_t PlainNarrow(DType dtype, uint32_t bits) {
  if (dtype == kF16)
    return std::bit_cast<uint16_t>(
        static_cast<_Float16>(std::bit_cast<float>(bits)));
  return std::isnan(std::bit_cast<float>(bits))
             ? (bits >> 16) | 0x40
             : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

void ExpectPlainResults(DType dtype) {
  std::vector<uint16_t> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  const std::vector<uint32_t> wide =
      Must(Converted<uint32_t>(dtype, codes, kF32));
  // Every value, the midpoint after it, and the floats next to that midpoint.
  const uint32_t half_step = dtype == kF16 ? 1 << 12 : 1 << 15;
  std::vector<uint32_t> floats;
  for (const uint16_t code : codes) {
    ASSERT_EQ(wide[code], PlainWiden(dtype, code)) << code;
    for (const uint32_t step : {0U, half_step - 1, half_step, half_step + 1})
      floats.push_back(wide[code] + step);
    floats.push_back(uint32_t{code} << 16 | 1);
  }
  const std::vector<uint16_t> narrow =
      Must(Converted<uint16_t>(kF32, floats, dtype));
  for (size_t i = 0; i < floats.size(); ++i)
    ASSERT_EQ(narrow[i], PlainNarrow(dtype, floats[i])) << floats[i];
}

TEST(HalfTest, EveryInstructionSetEqualsThePlainVersionOnAllValues) {
  for (const int64_t target :
       {HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_EMU128 | HWY_SCALAR}) {
    if ((hwy::SupportedTargets() & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    ExpectPlainResults(kF16);
    ExpectPlainResults(kBF16);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(MinifloatTest, KnowsEachTypesRange) {
  const struct {
    DType dtype;
    uint32_t largest_code;
    float largest;
    float smallest;
  } cases[] = {
      {kF4, 0x7, 6, 0.5F},
      {kF6E2M3, 0x1F, 7.5F, 0.125F},
      {kF6E3M2, 0x1F, 28, 0.0625F},
      {kF8E4M3, 0x7E, 448, 0x1p-9F},
      {kF8E5M2, 0x7B, 57344, 0x1p-16F},
      {kF8E4M3Fnuz, 0x7F, 240, 0x1p-10F},
      {kF8E5M2Fnuz, 0x7F, 57344, 0x1p-17F},
      {kF8E8M0, 0xFE, 0x1p127F, 0x1p-126F},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(DecodeMinifloat(c.dtype, c.largest_code), c.largest)
        << Name(c.dtype);
    EXPECT_EQ(DecodeMinifloat(c.dtype, 1), c.smallest) << Name(c.dtype);
    if (Info(c.dtype).block_elements > 1) continue;
    const float overflowed =
        DecodeMinifloat(c.dtype, EncodeMinifloat(c.dtype, 2.0 * c.largest));
    EXPECT_TRUE(c.dtype == kF8E5M2 ? std::isinf(overflowed)
                                   : std::isnan(overflowed))
        << Name(c.dtype);
    EXPECT_TRUE(std::isnan(
        DecodeMinifloat(c.dtype, EncodeMinifloat(c.dtype, std::nan("")))))
        << Name(c.dtype);
  }
}

TEST(MinifloatTest, EightBitFloatsRoundToNearestEven) {
  for (const DType dtype : {kF8E4M3, kF8E5M2, kF8E4M3Fnuz, kF8E5M2Fnuz}) {
    for (uint32_t code = 0;
         code < 0x7F && std::isfinite(DecodeMinifloat(dtype, code + 1));
         ++code) {
      const double low = DecodeMinifloat(dtype, code);
      const double middle = (low + DecodeMinifloat(dtype, code + 1)) / 2;
      const std::vector<double> in = {low, std::nextafter(middle, 0), middle,
                                      std::nextafter(middle, 1e9),
                                      -std::nextafter(middle, 1e9)};
      ASSERT_THAT(
          Must(Converted<uint8_t>(kF64, in, dtype)),
          ElementsAre(code, code, code + code % 2, code + 1, 0x80 | (code + 1)))
          << Name(dtype);
    }
  }
  EXPECT_EQ(EncodeMinifloat(kF8E4M3Fnuz, -1e-9), 0)
      << "negative zero would be NaN";
}

TEST(ConvertTest, WideValuesAreRoundedOnlyOnce) {
  EXPECT_THAT(
      Must(Converted<uint16_t>(kF64, std::vector{1 + 0x1p-11 + 0x1p-40}, kF16)),
      ElementsAre(0x3C01));
  const uint64_t just_over_a_tie =
      (uint64_t{1} << 63) + (uint64_t{1} << 39) + 1;
  EXPECT_THAT(Must(Converted<float>(kU64, std::vector{just_over_a_tie}, kF32)),
              ElementsAre(0x1p63F + 0x1p40F));
}

TEST(ConvertTest, IntegersAreRangeChecked) {
  EXPECT_THAT(
      Must(Converted<int8_t>(kI64, std::vector<int64_t>{-128, 127}, kI8)),
      ElementsAre(-128, 127));
  EXPECT_THAT(Must(Converted<int8_t>(kF32, std::vector{-128.9F, 127.9F}, kI8)),
              ElementsAre(-128, 127));
  EXPECT_THAT(Must(Converted<int64_t>(kF64, std::vector{-0x1p63}, kI64)),
              ElementsAre(INT64_MIN));
  EXPECT_EQ(Converted<int8_t>(kI64, std::vector<int64_t>{128}, kI8)
                .status()
                .message(),
            "the value 128 is out of range for I8");
  EXPECT_FALSE(Converted<int8_t>(kI16, std::vector<int16_t>{-129}, kI8).ok());
  EXPECT_FALSE(Converted<uint64_t>(kI8, std::vector<int8_t>{-1}, kU64).ok());
  EXPECT_FALSE(
      Converted<int64_t>(kU64, std::vector{uint64_t{1} << 63}, kI64).ok());
  for (const double bad :
       {0x1p63, 1e300, std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_FALSE(Converted<int64_t>(kF64, std::vector{bad}, kI64).ok()) << bad;
  }
}

TEST(ConvertTest, BoolsPackedTypesAndComplexNumbers) {
  EXPECT_THAT(Must(Converted<uint8_t>(
                  kF32, std::vector{-0.0F, 0.1F, std::nanf("")}, kBool)),
              ElementsAre(0, 1, 1));
  EXPECT_THAT(Must(Converted<float>(kBool, std::vector<uint8_t>{0, 1}, kF32)),
              ElementsAre(0, 1));
  EXPECT_THAT(
      Must(Converted<int8_t>(kI4, std::vector<uint8_t>{0x7F, 0x08}, kI8, 3)),
      ElementsAre(-1, 7, -8));
  EXPECT_THAT(Must(Converted<uint8_t>(kU2, std::vector<uint8_t>{0xE4}, kU8, 4)),
              ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(Must(Converted<double>(kF4, std::vector<uint8_t>{0xF2}, kF64, 2)),
              ElementsAre(1, -6));
  EXPECT_THAT(Must(Converted<float>(
                  kF6E2M3, std::vector<uint8_t>{0x08, 0x0A, 0x7D}, kF32, 4)),
              ElementsAre(1, -1, 2, 7.5));
  using Pair = std::array<double, 2>;
  EXPECT_THAT(Must(Converted<Pair>(kC64, std::vector{1.5F, -2.0F}, kC128, 1)),
              ElementsAre(Pair{1.5, -2}));
  for (const auto& [from, to] : {std::pair{kC64, kF32},
                                 {kF32, kC64},
                                 {kF32, kF4},
                                 {kF32, kQ4_0},
                                 {kString, kString}}) {
    EXPECT_TRUE(absl::IsUnimplemented(CheckConvertible(from, to)))
        << Name(from) << " to " << Name(to);
  }
}

}  // namespace

}  // namespace tensorgate::test
