#include "kernels/bulk_utf8.h"

#include <string>

#include "base/utf8.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace tensorgate {
namespace {

// Every run of four boundary bytes, at both ends and across a vector's edge.
TEST(BulkUtf8Test, AgreesWithTheScalarCheckOnEveryInstructionSet) {
  const std::string bytes =
      "a\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5";
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (size_t run = 0; run < 1 << 16; ++run) {
      for (const size_t place : {0, 2, 33, 36}) {
        std::string text(40, 'a');
        for (size_t i = 0; i < 4; ++i)
          text[place + i] = bytes[run >> 4 * i & 15];
        ASSERT_EQ(IsUtf8InBulk(text), IsUtf8(text))
            << testing::PrintToString(text) << " on "
            << hwy::TargetName(target);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace tensorgate
