// A seed's name says what checking it gives: RULE.about.extension.
#include <algorithm>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

namespace fs = std::filesystem;

void ExpectWhatTheNameSays(const fs::path& seed) {
  const std::string name = seed.filename();
  const std::string expected = name.substr(0, name.find('.'));
  if (expected == "raw") return;
  const FileReport report = CheckString(ReadFile(seed), {}, name);
  std::string said = seed;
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
  int seeds = 0;
  for (auto entry = fs::recursive_directory_iterator("corpus");
       entry != fs::end(entry); ++entry) {
    if (entry.depth() != 1 || !entry->is_regular_file()) continue;
    ExpectWhatTheNameSays(entry->path());
    ++seeds;
  }
  EXPECT_GT(seeds, 0);
}

}  // namespace

}  // namespace tensorgate::test
