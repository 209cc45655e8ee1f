// A file costs the same however often it is spelled, linked or named.
#include <filesystem>
#include <optional>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/costs/counted.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::Field;
using testing::Not;

constexpr int64_t kShardBytes = 4 << 20;

class NameCostTest : public testing::Test {
 protected:
  static std::string Shard(std::optional<uint32_t> crc = std::nullopt) {
    ZipEntry storage = DeflatedStorage(std::string(kShardBytes, '\0'));
    storage.crc = crc;
    const std::string view =
        opcodes::Put(ByteView(kShardBytes, 0, {4}, {1}), 1);
    return opcodes::Zip(opcodes::Dict({opcodes::Text("a"), view,
                                       opcodes::Text("b"), opcodes::Get(1)}),
                        {storage});
  }

  void WriteIndex(std::string_view name, std::string_view of_a,
                  std::string_view of_b) {
    folder.Write(absl::StrCat(name, ".bin.index.json"),
                 absl::StrCat(R"({"weight_map":{"a":")", of_a, R"(","b":")",
                              of_b, R"("}})"));
  }

  Counts CheckFolder(const Limits& limits = {}) {
    return Counted([&] {
      report = Check(folder / "", {.open = {.limits = limits, .threads = 1}});
    });
  }

  TempFolder folder;
  Report report;
};

TEST_F(NameCostTest, SpellingsOfAShardAreOneShard) {
  folder.Write("s.bin", Shard());
  WriteIndex("m", ".//s.bin", "././/./s.bin");
  EXPECT_LT(CheckFolder().inflated_bytes, 2 * kShardBytes);
  EXPECT_TRUE(report.ok());
  EXPECT_EQ(report.files.at(0).parts.size(), 1);
}

TEST_F(NameCostTest, ALinkToAShardIsNotLoadedAsAnother) {
  folder.Write("s.bin", Shard());
  folder.Link("t.bin", "s.bin");
  WriteIndex("m", "s.bin", "t.bin");
  EXPECT_LT(CheckFolder().inflated_bytes, 2 * kShardBytes);
  EXPECT_THAT(RuleIds(report.files.at(0)), Contains("duplicate-name"));
}

TEST_F(NameCostTest, ManyIndexesVerifyTheirShardOnce) {
  folder.Write("s.bin", Shard());
  for (int i = 0; i < 30; ++i) WriteIndex(absl::StrCat(i), "s.bin", "s.bin");
  EXPECT_LT(CheckFolder().inflated_bytes, 2 * kShardBytes);
  EXPECT_TRUE(report.ok());
  EXPECT_EQ(report.files.size(), 30);
}

TEST_F(NameCostTest, ADamagedShardFailsEveryIndexUntilItHasCostTooMuch) {
  folder.Write("s.bin", Shard(/*crc=*/1));
  for (int i = 10; i < 50; ++i) WriteIndex(absl::StrCat(i), "s.bin", "s.bin");
  EXPECT_LT(CheckFolder({.max_work_bytes = 4 * kShardBytes}).inflated_bytes,
            15 * kShardBytes);
  EXPECT_THAT(report.files,
              Each(Field(&FileReport::verdict, Not(Verdict::kOk))));
  EXPECT_EQ(Name(report.files.at(1).verdict), "invalid");
  EXPECT_THAT(RuleIds(report.files.at(39)), Contains("over-limit"));
}

TEST_F(NameCostTest, LinksToAModelLoadItOnce) {
  const std::string model = folder.Write("m.pt", Shard());
  for (int i = 0; i < 15; ++i) {
    folder.Link(absl::StrCat("soft", i, ".pt"), "m.pt");
    std::filesystem::create_hard_link(model,
                                      folder / absl::StrCat("hard", i, ".pt"));
  }
  EXPECT_LT(CheckFolder().inflated_bytes, 2 * kShardBytes);
  EXPECT_TRUE(report.ok());
  ASSERT_EQ(report.files.size(), 31);
  EXPECT_THAT(report.files.back().path, testing::EndsWith("soft9.pt"));
}

TEST_F(NameCostTest, ALinkOfAnotherExtensionIsJudgedByIt) {
  folder.Write("m.pt", Shard());
  folder.Link("n.pt", "m.pt");
  folder.Link("o.safetensors", "m.pt");
  CheckFolder();
  EXPECT_THAT(RuleIds(report.files.at(1)), Not(Contains("extension-mismatch")));
  EXPECT_THAT(RuleIds(report.files.at(2)), Contains("extension-mismatch"));
}

TEST_F(NameCostTest, AChainOfLinksIsFollowedOnce) {
  folder.Write("d/keep", "x");
  folder.Write("c30", SafetensorsFile("{}"));
  std::string detour;
  for (int i = 0; i < 800; ++i) detour += "d/../";
  for (int i = 0; i < 30; ++i)
    folder.Link(absl::StrCat("c", i), absl::StrCat(detour, "c", i + 1));
  for (int i = 0; i < 50; ++i) folder.Link(absl::StrCat("l", i), "c0");
  EXPECT_LT(CheckFolder().links_read, 10 * 80);
  EXPECT_TRUE(report.ok());
  EXPECT_EQ(report.files.size(), 81);
}

TEST_F(NameCostTest, ADeepFolderIsResolvedOnceAndItsPathsAreCharged) {
  constexpr int kDepth = 400;
  std::string deep;
  for (int i = 0; i < kDepth; ++i) deep += "dd/";
  for (int i = 0; i < 50; ++i)
    folder.Write(absl::StrCat(deep, i, ".safetensors"), SafetensorsFile("{}"));
  EXPECT_LT(CheckFolder().links_read, 4 * kDepth);
  EXPECT_TRUE(report.ok());
  CheckFolder({.max_memory_bytes = 256 << 10});
  EXPECT_THAT(RuleIds(report.files.at(0)), Contains("over-limit"));
}

}  // namespace
}  // namespace tensorgate::test
