#include "kernels/dequantize/dequantize.h"

#include <cstdint>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tests/gguf/kernel_oracle.h"

namespace tensorgate {
namespace {

using enum DType;

// The top bytes of Knuth's MMIX generator.
std::vector<uint8_t> Noise(uint64_t size, uint64_t state = 1) {
  std::vector<uint8_t> bytes(size);
  for (uint8_t& byte : bytes) {
    state = state * 6364136223846793005 + 1442695040888963407;
    byte = state >> 56;
  }
  return bytes;
}

uint64_t Digest(std::span<const float> values) {
  uint64_t digest = 0;
  for (const float value : values) {
    digest = (digest ^ CanonicalBits(value)) * 0x9E3779B97F4A7C15;
    digest ^= digest >> 32;
  }
  return digest;
}

// The digests are of what libggml-base 0.12.0 makes of the same noise, which
// has subnormal, infinite and NaN scales in it.
TEST(DequantizeTest, GivesTheBitsThatGgmlGives) {
  const std::pair<DType, uint64_t> cases[] = {
      {kQ4_0, 0x3ACBBF43BEFCB6E4},   {kQ4_1, 0x7333128B60AFCDAF},
      {kQ5_0, 0x31034231BD4944F4},   {kQ5_1, 0x096B60A0285763A8},
      {kQ8_0, 0xB159CD24B8E1EB60},   {kQ2_K, 0xD3707AA19779ED32},
      {kQ3_K, 0xFFE36AF0B9CCAE8E},   {kQ4_K, 0x5A12202BE842B05A},
      {kQ5_K, 0xB0CC5505C976D571},   {kQ6_K, 0xB293F04A70BB22AB},
      {kQ8_K, 0x5F0BEB871B52BB30},   {kIQ2_XXS, 0x37B93C375A0CC55D},
      {kIQ2_XS, 0xD620A4871803FEF0}, {kIQ3_XXS, 0x6784BA8D936E1653},
      {kIQ1_S, 0x283F885DC304E012},  {kIQ4_NL, 0x2FC2B2D38DCBBCDF},
      {kIQ3_S, 0x509EE6C72E233197},  {kIQ2_S, 0x62F106F839BE90A2},
      {kIQ4_XS, 0xD1FAAA1FD0BE5FBA}, {kIQ1_M, 0xB70D5552E426621A},
      {kTQ1_0, 0xA591BB60F9B2B6DD},  {kTQ2_0, 0x9B793EE1BF6CD3A0},
      {kMXFP4, 0x241CE80A4F42CD6A},  {kNVFP4, 0x7F9458A5A86F4359},
      {kQ1_0, 0xC5522F40AAB42FD6},
  };
  for (const auto& [dtype, digest] : cases) {
    std::vector<float> values(1 << 17);
    Dequantize(dtype, Noise(*ByteLength(dtype, values.size())), values);
    EXPECT_EQ(Digest(values), digest) << Name(dtype);
  }
}

// That ggml has no function for these two.
TEST(DequantizeTest, ReadsQ2_0LowestBitsFirst) {
  std::vector<uint8_t> block = {0x00, 0x38, 0b11100100, 0b00011011};
  block.resize(Info(kQ2_0).block_bytes, 0b01010101);
  std::vector<float> want = {-0.5, 0, 0.5, 1, 1, 0.5, 0, -0.5};
  want.resize(64);
  EXPECT_EQ(ScalarValues(kQ2_0, block), want);
}

TEST(DequantizeTest, IgnoresTheSumOfQ8_1) {
  std::vector<uint8_t> block = {0x00, 0xC0, 0xFF, 0x7F, 1, 0x7F, 0x80};
  block.resize(Info(kQ8_1).block_bytes);
  std::vector<float> want = {-2, -254, 256};
  want.resize(32);
  EXPECT_EQ(ScalarValues(kQ8_1, block), want);
}

TEST(DequantizeTest, EveryInstructionSetMatchesTheScalarVersion) {
  for (const DType dtype : QuantizedTypes()) {
    const uint64_t size = *ByteLength(dtype, 1 << 14);
    EXPECT_EQ(FindKernelMismatch(dtype, Noise(size), 0), "");
    // Zero, subnormal, infinite and NaN scales, and the extreme codes.
    for (const uint16_t pair :
         {0x0000, 0x8000, 0x0001, 0x7C00, 0xFC00, 0x7F7F, 0xFFFF}) {
      const std::vector<uint16_t> pairs(Info(dtype).block_bytes, pair);
      EXPECT_EQ(
          FindKernelMismatch(dtype,
                             {reinterpret_cast<const uint8_t*>(pairs.data()),
                              2 * pairs.size()},
                             0),
          "");
    }
  }
}

TEST(DequantizeTest, EveryBaseThreeFractionMatchesTheScalarVersion) {
  for (int byte = 0; byte < 256; ++byte) {
    std::vector<uint8_t> block(52, byte);
    block.insert(block.end(), {0x00, 0x3C});
    EXPECT_EQ(FindKernelMismatch(kTQ1_0, block, 0), "");
  }
}

RC_GTEST_PROP(DequantizeTest, AlignmentAndLengthChangeNothing,
              (uint64_t seed)) {
  const DType dtype = *rc::gen::elementOf(QuantizedTypes());
  const size_t blocks = *rc::gen::inRange(0, 9);
  const size_t skipped = *rc::gen::inRange(0, 16);
  const std::vector<uint8_t> bytes =
      Noise(skipped + blocks * Info(dtype).block_bytes, seed);
  RC_ASSERT(FindKernelMismatch(dtype, ByteSpan(bytes).subspan(skipped),
                               *rc::gen::inRange(0, 16))
                .empty());
}

}  // namespace
}  // namespace tensorgate
