// A seed's name says what checking it gives: RULE.about.extension.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

// An `ok` seed has no findings unless a row here lists their rules, in order:
// {"ok.about.extension", {"rule-id"}}.
const std::map<std::string, std::vector<std::string>> kNotesOfOkSeeds = {};

std::vector<std::string> NotesOf(const std::string& name) {
  const auto row = kNotesOfOkSeeds.find(name);
  if (row == kNotesOfOkSeeds.end()) return {};
  return row->second;
}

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
    EXPECT_EQ(RuleIds(report), NotesOf(name));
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

TEST(CorpusTest, EveryRowOfNotesIsNeeded) {
  const std::vector<Seed> seeds = Seeds("ok.");
  for (const auto& [name, notes] : kNotesOfOkSeeds) {
    EXPECT_EQ(std::ranges::count(seeds, name, &Seed::name), 1) << name;
    EXPECT_FALSE(notes.empty()) << name;
  }
}

}  // namespace

}  // namespace tensorgate::test
