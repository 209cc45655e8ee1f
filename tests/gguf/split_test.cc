#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/gguf/writer.h"
#include "tests/support/support.h"

namespace tensorgate::gguf_test {
namespace {

using enum GgufType;
using test::Must;

TestFile Part(uint64_t index, uint64_t count, int64_t total,
              const std::vector<std::string>& names) {
  TestFile file{{{"split.no", Number(kUint16, index)},
                 {"split.count", Number(kUint16, count)},
                 {"split.tensors.count", Number(kInt32, total)}}};
  for (const std::string& name : names)
    file.tensors.push_back({name, {name.size()}, kI8, name});
  return file;
}

TestFile With(TestFile file, const std::string& key, const TestValue& value) {
  file.metadata.emplace_back(key, value);
  return file;
}

TEST(GgufSplitTest, EveryPartOpensTheSameModel) {
  const test::TempFolder folder;
  const std::vector<std::string> paths = {
      folder.Write("m-00001-of-00003.gguf",
                   Write(With(Part(0, 3, 3, {}), "general.name", Text("set")))),
      folder.Write("m-00002-of-00003.gguf", Write(Part(1, 3, 3, {"a", "bb"}))),
      folder.Write("m-00003-of-00003.gguf", Write(Part(2, 3, 3, {"ccc"})))};
  for (const std::string& path : paths) {
    const Model model = Must(Open(path));
    EXPECT_THAT(test::RuleIds(model.report()), testing::IsEmpty());
    std::vector<std::string> contents;
    for (const Tensor& tensor : model.tensors())
      contents.push_back(test::ReadBytes(tensor));
    EXPECT_THAT(contents, testing::ElementsAre("a", "bb", "ccc"));
    const Gguf gguf = Must(Gguf::From(model));
    EXPECT_EQ(Must(Must(gguf.Find("general.name")).AsString()), "set");
    EXPECT_EQ(gguf.parts()[Must(gguf.FindTensor("ccc")).part].path, paths[2]);
  }
}

TEST(GgufSplitTest, ChecksEachPartAndTheSet) {
  const std::string first = Write(Part(0, 2, 2, {"a"}));
  const std::string second = Write(Part(1, 2, 2, {"b"}));
  const struct {
    std::string_view name;
    std::string first;
    std::optional<std::string> second;
    std::string_view rules;
    std::string_view mentions;
  } cases[] = {
      {"sound", first, second, ""},
      {"missing", first, std::nullopt, "missing-file", "m-00002-of-00002.gguf"},
      {"cut short", first, second.substr(0, 50), "truncated",
       "m-00002-of-00002.gguf"},
      {"never downloaded", first, "", "empty-file"},
      {"another format", first, test::SafetensorsFile("{}"), "unknown-format",
       "wrong magic"},
      {"the first again", first, Write(Part(0, 2, 2, {"b"})), "gguf-split",
       "part 1 of 2"},
      {"of a longer set", first, Write(Part(1, 3, 2, {"b"})), "gguf-split",
       "part 2 of 3"},
      {"a whole file", first, Write({.tensors = {Zeros("b", 1)}}),
       "gguf-split"},
      {"totals differ", first, Write(Part(1, 2, 3, {"b"})), "gguf-split",
       "another part"},
      {"a tensor too many", first, Write(Part(1, 2, 2, {"b", "c"})),
       "gguf-split", "3 tensors"},
      {"a name in both", first, Write(Part(1, 2, 2, {"a"})), "duplicate-name"},
      {"a template in the second", first,
       Write(With(Part(1, 2, 2, {"b"}), "tokenizer.chat_template",
                  Text("{{ x.__class__ }}"))),
       "chat-template unsafe-template"},
      {"swapped", second, first, "gguf-split", "named as part 1 of 2"},
      {"number past the count", Write(Part(2, 2, 2, {"a"})), second,
       "gguf-split"},
      {"negative total", Write(Part(0, 2, -1, {"a"})), second, "gguf-split",
       "negative"},
      {"count alone", Write({{{"split.count", Number(kUint16, 2)}}}), second,
       "gguf-split", "split.no is missing"},
      {"count as uint32", Write({{{"split.count", U32(2)}}}), second,
       "gguf-split", "expected uint16"},
      {"merged but not renamed", Write(Part(0, 0, 1, {"a"})), second,
       "gguf-split-name"},
  };
  for (const auto& c : cases) {
    const std::string sibling =
        c.second ? "\n@@file m-00002-of-00002.gguf@@\n" + *c.second : "";
    const FileReport report =
        test::CheckString(c.first + sibling, {}, "m-00001-of-00002.gguf");
    ASSERT_EQ(absl::StrJoin(test::RuleIds(report), " "), c.rules) << c.name;
    if (c.mentions.empty()) continue;
    EXPECT_THAT(report.findings[0].message,
                testing::HasSubstr(std::string(c.mentions)))
        << c.name;
  }
}

TEST(GgufSplitTest, CountsOfZeroAndOneAreWholeFiles) {
  for (const uint64_t count : {0, 1}) {
    EXPECT_THAT(
        test::RuleIds(test::CheckString(Write(Part(0, count, 1, {"a"})))),
        testing::IsEmpty());
  }
}

TEST(GgufSplitTest, ARenamedPartIsNotAModel) {
  for (const char* name :
       {"model.gguf", "m-+0001-of-00002.gguf", "m-00000-of-00002.gguf"}) {
    const absl::Status status =
        test::OpenString(Write(Part(0, 2, 2, {"a"})), {}, name).status();
    EXPECT_EQ(test::RuleId(status), "missing-file");
    EXPECT_THAT(status.message(), testing::HasSubstr("-00001-of-00002.gguf"));
  }
}

TEST(GgufSplitTest, APartMayNotLeadOutOfTheFolder) {
  const test::TempFolder folder;
  folder.Link("model/m-00002-of-00002.gguf",
              folder.Write("private.gguf", Write(Part(1, 2, 2, {"b"}))));
  const std::string path =
      folder.Write("model/m-00001-of-00002.gguf", Write(Part(0, 2, 2, {"a"})));
  EXPECT_EQ(test::RuleId(Open(path).status()), "link-escapes");
}

}  // namespace
}  // namespace tensorgate::gguf_test
