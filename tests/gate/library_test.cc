// What only the library offers, and the laws of the small parsers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "parsers/checksums/checksums.h"
#include "parsers/json/string_search.h"
#include "tensorgate/check.h"
#include "tensorgate/diff.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;

std::string ModelOf(size_t bytes) {
  return SafetensorsFile(absl::StrCat(R"({"w":{"dtype":"U8","shape":[)", bytes,
                                      R"(],"data_offsets":[0,)", bytes, "]}}"),
                         std::string(bytes, 1));
}

TEST(CheckTest, ProgressRisesToTheTotal) {
  const TempFolder folder;
  const std::string model = ModelOf(1 << 20);
  folder.Write("a", model);
  folder.Write("models--a--b/blobs/" + std::string(64, 'a'), model);
  folder.Write("notes", "hello");
  uint64_t done = 0;
  uint64_t total = 0;
  Check(folder / "", {.progress = [&](uint64_t now_done, uint64_t now_total) {
          EXPECT_GE(now_done, done);
          EXPECT_LE(now_done, now_total);
          done = now_done;
          total = now_total;
          return true;
        }});
  EXPECT_EQ(total, 2 * model.size() + 5);
  EXPECT_EQ(done, total);
}

TEST(CheckTest, NoRunPassesWhereverItIsCancelled) {
  const TempFolder folder;
  folder.Write("a", ModelOf(1 << 20));
  folder.Write("b", "cos\ngetcwd\n(tR.");
  for (int calls = 0; calls < 20; ++calls) {
    int left = calls;
    const Report report =
        Check(folder / "",
              {.open = {.threads = 1},
               .values = true,
               .progress = [&](uint64_t, uint64_t) { return left-- > 0; }});
    ASSERT_EQ(report.files.size(), 2) << calls;
    EXPECT_NE(report.files[1].verdict, Verdict::kOk) << calls;
    EXPECT_NE(report.files[0].verdict, Verdict::kInvalid) << calls;
  }
  const std::atomic<bool> cancel = true;
  EXPECT_THAT(RuleIds(Check(folder / "", {.cancel = &cancel}).files.at(0)),
              ElementsAre("cancelled"));
}

TEST(CheckTest, FilesThatVanishDoNotStopTheRun) {
  const TempFolder folder;
  for (const char* name :
       {"a.safetensors", "b.safetensors", "c.txt", "d.safetensors"})
    folder.Write(name, ModelOf(4));
  const Report report =
      Check(folder / "",
            {.open = {.threads = 1}, .progress = [&](uint64_t, uint64_t) {
               std::filesystem::remove(folder / "b.safetensors");
               std::filesystem::remove(folder / "c.txt");
               return true;
             }});
  ASSERT_EQ(report.files.size(), 3);
  EXPECT_THAT(RuleIds(report.files[1]), ElementsAre("io-error"));
  EXPECT_EQ(report.files[2].verdict, Verdict::kOk);
  EXPECT_THAT(report.skipped, ElementsAre(folder / "c.txt"));
}

TEST(DiffTest, CanBeCancelled) {
  const Model model = Must(OpenString(ModelOf(1 << 20)));
  EXPECT_TRUE(Must(Diff(model, model)).equal());
  EXPECT_TRUE(absl::IsCancelled(
      Diff(model, model, {.progress = [](uint64_t, uint64_t) { return false; }})
          .status()));
}

RC_GTEST_PROP(ChecksumsTest, ReadsWhatSha256sumWrites,
              (const std::vector<std::string>& stems, bool crlf, bool tagged)) {
  RC_PRE(!stems.empty());
  std::vector<ChecksumLine> lines;
  std::string text;
  for (const std::string& stem : stems) {
    const ChecksumLine& line = lines.emplace_back(ChecksumLine{
        "a" + absl::StrReplaceAll(stem, {{std::string(1, 0), ""}}) + "z",
        absl::BytesToHexString(
            *rc::gen::container<std::string>(32, rc::gen::arbitrary<char>()))});
    const std::string name = absl::StrReplaceAll(
        line.name, {{"\\", "\\\\"}, {"\n", "\\n"}, {"\r", "\\r"}});
    absl::StrAppend(&text, name == line.name ? "" : "\\",
                    tagged ? absl::StrCat("SHA256 (", name, ") = ", line.sha256)
                           : absl::StrCat(line.sha256, "  ", name),
                    crlf ? "\r\n" : "\n");
  }
  Budget budget({});
  RC_ASSERT(Must(ParseChecksums(AsBytes(text), budget)) == lines);
}

RC_GTEST_PROP(KeySearchTest, FindsAKeyAndNeverAValue,
              (const std::string& noise)) {
  const std::string value = ToJson(noise + "\"auto_map\":" + noise);
  const std::string start =
      absl::StrCat("{", value, ":[", value, ",\"auto_map\"],");
  std::vector<uint64_t> offsets;
  ForEachJsonString(Cursor(AsBytes(start + "\"auto_map\":1}")),
                    [&](const JsonString& string) {
                      if (string.is_key && string.text == "auto_map")
                        offsets.push_back(string.offset);
                    });
  RC_ASSERT(offsets == std::vector<uint64_t>{start.size()});
}

}  // namespace

}  // namespace tensorgate::test
