// A seed's name says what checking it gives: RULE.about.extension.
#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

void ExpectWhatTheNameSays(const Seed& seed) {
  const std::string& name = seed.name;
  const std::string expected = name.substr(0, name.find('.'));
  if (expected == "raw") return;
  const FileReport report = CheckString(seed.bytes, {}, name);
  std::string said = name;
  for (const Finding& finding : report.findings)
    absl::StrAppend(&said, "\n  ", Describe(finding));
  SCOPED_TRACE(said);
  if (expected == "ok") {
    EXPECT_EQ(Name(report.verdict), "ok");
    EXPECT_EQ(std::ranges::count(report.findings, Severity::kWarning,
                                 &Finding::severity),
              0);
    return;
  }
  ASSERT_NE(FindRule(expected), nullptr)
      << "the name must start with ok, raw or a rule";
  EXPECT_THAT(RuleIds(report), testing::Contains(expected));
  EXPECT_EQ(Name(report.verdict), Name(FindRule(expected)->verdict));
}

TEST(CorpusTest, EverySeedGivesWhatItsNameSays) {
  for (const Seed& seed : Seeds()) ExpectWhatTheNameSays(seed);
}

}  // namespace

}  // namespace tensorgate::test
