// Single faults are seeds in corpus/, which //tests:corpus_test holds to their
// names.
#include <algorithm>
#include <filesystem>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Seed(std::string_view name) {
  return ReadFile(absl::StrCat("corpus/safetensors/", name, ".safetensors"));
}

struct Entry {
  std::string name;
  DType dtype;
  std::vector<uint64_t> shape;
  uint64_t begin;
  uint64_t end;
};

struct Tiling {
  std::vector<Entry> entries;
  std::string payload;

  std::string File() const {
    const auto format = [](std::string* out, const Entry& e) {
      absl::StrAppend(out, "\"", e.name, R"(":{"dtype":")", e.dtype,
                      R"(","shape":[)", absl::StrJoin(e.shape, ","),
                      R"(],"data_offsets":[)", e.begin, ",", e.end, "]}");
    };
    return SafetensorsFile(
        absl::StrCat("{", absl::StrJoin(entries, ",", format), "}"), payload);
  }
};

uint64_t Below(uint64_t bound) {
  return *rc::gen::resize(rc::kNominalSize,
                          rc::gen::inRange<uint64_t>(0, bound));
}

Tiling AnyTiling(uint64_t smallest_extent) {
  Tiling tiling;
  std::mt19937 random(Below(1000));
  for (uint64_t i = 1 + Below(6); i > 0; --i) {
    // Bools are left out because reading changes their bytes.
    const DTypeInfo& info = AllDTypes()[1 + Below(21)];
    Entry entry{absl::StrCat("t", i), info.dtype, {}, tiling.payload.size()};
    uint64_t blocks = 1;
    for (uint64_t rank = Below(4); rank > 0; --rank)
      blocks *= entry.shape.emplace_back(smallest_extent + Below(3));
    if (info.block_elements > 1) entry.shape.push_back(info.block_elements);
    entry.end = entry.begin + blocks * info.block_bytes;
    while (tiling.payload.size() < entry.end)
      tiling.payload += static_cast<char>(random());
    tiling.entries.push_back(entry);
  }
  std::ranges::shuffle(tiling.entries, random);
  return tiling;
}

RC_GTEST_PROP(SafetensorsTest, AnyTilingIsAcceptedAndReadsBack, ()) {
  const Tiling tiling = AnyTiling(0);
  const Model model = Must(OpenString(tiling.File()));
  RC_ASSERT(model.report().findings.empty());
  RC_ASSERT(model.tensors().size() == tiling.entries.size());
  for (const Entry& entry : tiling.entries) {
    const Tensor tensor = Must(model.Find(entry.name));
    RC_ASSERT(tensor.dtype() == entry.dtype &&
              std::ranges::equal(tensor.shape(), entry.shape));
    RC_ASSERT(ReadBytes(tensor) ==
              tiling.payload.substr(entry.begin, entry.end - entry.begin));
  }
}

RC_GTEST_PROP(SafetensorsTest, AnyOneChangeThatBreaksTheTilingIsRefused, ()) {
  Tiling tiling = AnyTiling(1);
  Entry& entry = tiling.entries[Below(tiling.entries.size())];
  const uint64_t change = *rc::gen::element<uint64_t>(
      1, -1, 8, uint64_t{1} << 32, uint64_t{1} << 63);
  switch (Below(5)) {
    case 0:
      entry.begin += change;
      break;
    case 1:
      entry.end += change;
      break;
    case 2:
      entry.begin += change, entry.end += change;
      break;
    case 3:
      entry.shape.push_back(1 + change);
      break;
    default:
      tiling.entries.push_back(Entry(entry));
  }
  RC_ASSERT(CheckString(tiling.File()).verdict == Verdict::kInvalid);
  RC_ASSERT(!OpenString(tiling.File()).ok());
}

RC_GTEST_PROP(SafetensorsTest, EveryPrefixIsTruncatedAndAnySuffixIsTrailing,
              ()) {
  const std::string file = AnyTiling(0).File();
  for (size_t length = 1; length < file.size(); length += 1 + length / 32) {
    RC_ASSERT(RuleId(OpenString(file.substr(0, length), {}, "m.safetensors")
                         .status()) == "truncated");
  }
  RC_ASSERT(RuleId(OpenString(file.substr(0, file.size() - 1)).status()) ==
            "truncated");
  const std::string longer = file + std::string(1 + Below(9), '\0');
  RC_ASSERT(RuleId(OpenString(longer).status()) == "trailing-bytes");
  RC_ASSERT(CheckString(longer, {.ignore_trailing_bytes = true}).verdict ==
            Verdict::kOk);
}

TEST(SafetensorsTest, NoHeaderLengthMakesAValidFileLookLikeSomethingElse) {
  for (size_t length = 2; length < 1100; ++length) {
    const FileReport report =
        CheckString(SafetensorsFile("{}" + std::string(length - 2, ' ')));
    ASSERT_EQ(report.format, "safetensors") << length;
    ASSERT_THAT(RuleIds(report), ElementsAre()) << length;
  }
}

TEST(SafetensorsTest, AnErrorNamesFileOffsetTensorAndCause) {
  const absl::Status status =
      OpenString(Seed("byte-length.short"), {}, "m.safetensors").status();
  EXPECT_EQ(
      status.message(),
      R"(m.safetensors: byte 9: tensor "a": expected 8 data bytes for F32 [2], found 4 [byte-length])");
  EXPECT_TRUE(absl::IsDataLoss(status));
  EXPECT_THAT(OpenString(Seed("truncated.payload")).status().message(),
              HasSubstr("need 1 more"));
  EXPECT_THAT(OpenString(SafetensorsFile(R"({"a":{"shape":[1,x]}})"))
                  .status()
                  .message(),
              HasSubstr(R"(byte 25: tensor "a": malformed JSON)"));
}

TEST(SafetensorsTest, OneRunReportsEveryFault) {
  const Tiling broken = {{{"a", DType::kF32, {2}, 0, 4},
                          {"b", DType::kU8, {4}, 2, 6},
                          {"b", DType::kU8, {1}, 7, 8}},
                         "123456789"};
  EXPECT_THAT(RuleIds(CheckString(broken.File())),
              ElementsAre("overlap", "gap", "trailing-bytes", "byte-length",
                          "duplicate-name"));
}

TEST(SafetensorsTest, DecodesEscapesAndKeepsTheLastMetadataValue) {
  EXPECT_EQ(Must(OpenString(Seed("ok.escapes"))).tensors()[0].name(),
            std::string("é/权😀\"\\\n\x1b") + '\0');
  EXPECT_EQ(ToJson(Must(OpenString(Seed("duplicate-metadata.key"))).metadata()),
            R"({"k":"2"})");
  EXPECT_EQ(Must(OpenString(Seed("ok.every_dtype"))).tensors().size(), 22);
}

TEST(SafetensorsTest, AnUnknownDTypeSpoilsOnlyItsOwnTensor) {
  const Model model = Must(OpenString(Seed("unsupported-dtype.future")));
  EXPECT_EQ(model.report().verdict, Verdict::kUnchecked);
  EXPECT_TRUE(absl::IsUnimplemented(Must(model.Find("a")).Read().status()));
  EXPECT_EQ(ReadBytes(Must(model.Find("b"))), "\x04");
}

TEST(SafetensorsTest, TheHeaderCapIsJudgedBeforeTheHeaderIsRead) {
  const std::string small = SafetensorsFile("{}      ");
  EXPECT_EQ(
      RuleId(OpenString(small, {.limits = {.max_header_bytes = 8}}).status()),
      "ok");
  EXPECT_EQ(
      RuleId(OpenString(small, {.limits = {.max_header_bytes = 7}}).status()),
      "over-limit");
  const TempFolder folder;
  const std::string path =
      folder.Write("m.safetensors", Pack<uint64_t>({100'000'001}) + "{");
  std::filesystem::resize_file(path, 100'000'009);
  EXPECT_THAT(
      Open(path).status().message(),
      HasSubstr(
          "max_header_bytes of 100000000; raise it with --max-header-size"));
}

TEST(IndexTest, OpensShardsAsOneModelAndNamesTheShardAtFault) {
  const Model model =
      Must(OpenString(ReadFile("corpus/index/ok.two_shards.index.json")));
  EXPECT_EQ(model.format(), "safetensors");
  EXPECT_THAT(model.report().parts,
              ElementsAre("1.safetensors", "2.safetensors"));
  EXPECT_EQ(Must(model.Find("b")).path(), "2.safetensors");
  EXPECT_EQ(ReadBytes(Must(model.Find("a"))), "\x01\x02");
  const FileReport report =
      CheckString(ReadFile("corpus/index/missing-tensor.absent.index.json"));
  ASSERT_THAT(RuleIds(report), ElementsAre("missing-tensor"));
  EXPECT_EQ(report.findings[0].tensor, "c");
  EXPECT_EQ(report.findings[0].file, "1.safetensors");
}

TEST(IndexTest, KeepsMetadataThatDiffersBetweenShards) {
  const auto shard = [](std::string_view name) {
    return absl::StrCat(
        "\n@@file ", name, "@@\n",
        SafetensorsFile(absl::StrCat(
            R"({"__metadata__":{"same":"1","own":")", name, R"("},")", name,
            R"(":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}})")));
  };
  const Model model = Must(OpenString(absl::StrCat(
      R"({"metadata":{"total_size":0,"n":[1]},"weight_map":{"a":"a","b":"b"}})",
      shard("a"), shard("b"))));
  EXPECT_EQ(ToJson(model.metadata()),
            R"({"same":"1","own":"a","own#2":"b","n":"[1]"})");
}

}  // namespace

}  // namespace tensorgate::test
