// Which files a model may reach, tried through a shard index on real folders.
#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

std::string Shard(std::string_view tensor = "a") {
  return SafetensorsFile(
      absl::StrCat("{\"", tensor,
                   R"(":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}})"),
      "x");
}

std::string Index(std::string_view shard) {
  return absl::StrCat(R"({"weight_map":{"a":)", ToJson(shard), "}}");
}

TEST(ContainmentTest, JudgesPathsAndLinks) {
  const TempFolder folder;
  for (const char* name :
       {"m/s", "m/sub/s", "m/a..b", "m/.hidden/s", "outside/s", "m2/s"})
    folder.Write(name, Shard());
  folder.Link("m/inside", "sub/s");
  folder.Link("m/out_and_back", "../m/s");
  folder.Link("m/out", "../outside/s");
  folder.Link("m/out_absolute", folder / "outside/s");
  folder.Link("m/out_folder", "../outside");
  folder.Link("m/same_prefix", "../m2/s");
  folder.Link("m/chain", "out");
  folder.Link("m/dangling_in", "nothing");
  folder.Link("m/dangling_out", "../nothing");
  folder.Link("m/loop", "loop");
  ASSERT_EQ(mkfifo((folder / "m/pipe").c_str(), 0600), 0);
  const std::pair<std::string, std::string> cases[] = {
      {"s", "ok"},
      {"./s", "ok"},
      {"sub/s", "ok"},
      {"sub//s", "ok"},
      {"a..b", "ok"},
      {"inside", "ok"},
      {"out_and_back", "ok"},
      {"../outside/s", "unsafe-path"},
      {"sub/../s", "unsafe-path"},
      {folder / "m/s", "unsafe-path"},
      {".hidden/s", "unsafe-path"},
      {"sub\\s", "unsafe-path"},
      {"C:s", "unsafe-path"},
      {std::string("s\0x", 3), "unsafe-path"},
      {"out", "link-escapes"},
      {"out_absolute", "link-escapes"},
      {"out_folder/s", "link-escapes"},
      {"same_prefix", "link-escapes"},
      {"chain", "link-escapes"},
      {"dangling_out", "link-escapes"},
      {"dangling_in", "missing-file"},
      {"loop", "missing-file"},
      {"pipe", "missing-file"},
      {"sub", "missing-file"},
      {"s/x", "missing-file"},
      {".", "missing-file"},
      {std::string(300, 'n'), "missing-file"},
      {std::string(5000, 'n'), "missing-file"},
  };
  for (const auto& [shard, rule] : cases) {
    EXPECT_EQ(RuleId(Open(folder.Write("m/index", Index(shard))).status()),
              rule)
        << shard;
  }
  const std::string escaping = folder.Write("m/index", Index("out"));
  EXPECT_TRUE(absl::IsPermissionDenied(Open(escaping).status()));
  EXPECT_EQ(RuleId(Open(escaping, {.roots = {folder / "outside"}}).status()),
            "ok");
}

TEST(ContainmentTest, ABareFileNameIsContainedToo) {
  const TempFolder folder;
  folder.Write("s", Shard());
  folder.Link("m/s", "../s");
  folder.Write("m/index", Index("s"));
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder / "m");
  EXPECT_EQ(RuleId(Open("index").status()), "link-escapes");
  std::filesystem::current_path(before);
}

TEST(ContainmentTest, TheRealFilesFolderCountsUnlessItIsAnAncestor) {
  const TempFolder folder;
  folder.Write("blobs/0", Index("s"));
  folder.Write("blobs/1", Shard());
  folder.Link("snapshots/main/s", "../../blobs/1");
  EXPECT_EQ(
      RuleId(
          Open(folder.Link("snapshots/main/index", "../../blobs/0")).status()),
      "ok");
  folder.Write("index", Index("s"));
  EXPECT_EQ(
      RuleId(Open(folder.Link("snapshots/main/up", "../../index")).status()),
      "link-escapes");
}

TEST(ContainmentTest, CheckClosesShardsAndOpenNamesTheLimitToRaise) {
  const TempFolder folder;
  std::string map;
  for (int i = 0; i < 100; ++i) {
    folder.Write(absl::StrCat(i), Shard(absl::StrCat(i)));
    absl::StrAppend(&map, i > 0 ? ",\"" : "\"", i, "\":\"", i, "\"");
  }
  const std::string index =
      folder.Write("index", absl::StrCat(R"({"weight_map":{)", map, "}}"));
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit low{40, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  const Report report = Check(index);
  const absl::Status opened = Open(index).status();
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_TRUE(report.ok());
  EXPECT_THAT(opened.message(), testing::HasSubstr("ulimit -n"));
  EXPECT_EQ(Must(Open(index)).tensors().size(), 100);
  EXPECT_EQ(RuleId(Open(index, {.limits = {.max_files = 99}}).status()),
            "over-limit");
}

}  // namespace

}  // namespace tensorgate::test
