#include "cli/line_diff.h"

#include <algorithm>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"

namespace tensorgate::cli {
namespace {

std::string Without(char mark, const std::vector<DiffLine>& lines) {
  std::string text;
  for (const DiffLine& line : lines) {
    if (line.mark != mark) text += line.text;
  }
  return text;
}

RC_GTEST_PROP(DiffLines, HoldsBothTextsWhateverItMaySpend, ()) {
  const auto text =
      rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab\n")));
  const std::string a = *text;
  const std::string b = *text;
  size_t steps = *rc::gen::element<size_t>(0, 100, 1 << 20);
  const std::vector<DiffLine> lines = DiffLines(a, b, steps);
  RC_ASSERT(Without('+', lines) == a);
  RC_ASSERT(Without('-', lines) == b);
}

TEST(DiffLines, KeepsCommonLinesOnlyWithinItsSteps) {
  for (const auto& [allowed, common] : {std::pair(16, 1), std::pair(15, 0)}) {
    size_t steps = allowed;
    const auto lines = DiffLines("a\nx\nb\n", "c\nx\nd\n", steps);
    EXPECT_EQ(std::ranges::count(lines, ' ', &DiffLine::mark), common);
  }
}

}  // namespace
}  // namespace tensorgate::cli
