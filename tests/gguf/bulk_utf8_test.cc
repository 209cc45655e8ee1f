#include "kernels/bulk_utf8.h"

#include <string>
#include <string_view>
#include <vector>

#include "base/utf8.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace tensorgate {
namespace {

// A character's first two bytes decide its range; the rest only continue it.
std::vector<std::string> BoundarySequences() {
  constexpr std::string_view kEdges =
      "a\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5";
  std::vector<std::string> sequences;
  for (const char first : kEdges) {
    for (const char second : kEdges) {
      for (const char* rest : {"", "\x80", "\x80\xBF", "\xBF\x80\x80"})
        sequences.push_back(std::string{first, second} + rest);
    }
  }
  return sequences;
}

TEST(BulkUtf8Test, AgreesWithTheScalarCheckOnEveryInstructionSet) {
  const std::vector<std::string> sequences = BoundarySequences();
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const std::string& sequence : sequences) {
      // At the start, across a vector's edge, and cut off by the end.
      for (const size_t place : {0, 1, 2, 33, 36, 37, 38, 39}) {
        std::string text = std::string(place, 'a') + sequence;
        text.resize(40, 'a');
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
