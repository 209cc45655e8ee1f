#include <algorithm>
#include <deque>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "fuzz/bundle.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/joined.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/support/support.h"
#include "validators/distributed/tiling.h"

namespace tensorgate::test {
namespace {

using distributed::Box;
using distributed::Ranks;
using testing::ElementsAre;
using testing::HasSubstr;

uint64_t Below(uint64_t bound) {
  return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, bound));
}

Shape AnyShape() {
  Shape shape(Below(5));
  for (uint64_t& extent : shape) extent = 1 + Below(5);
  return shape;
}

// Cuts boxes in two, so that their edges need not form a grid.
std::vector<Box> AnyTiling(const Shape& shape) {
  std::vector<Box> boxes = {{Shape(shape.size(), 0), shape}};
  for (uint64_t cuts = shape.empty() ? 0 : Below(12); cuts > 0; --cuts) {
    Box& box = boxes[Below(boxes.size())];
    const size_t axis = Below(shape.size());
    if (box.sizes[axis] == 1) continue;
    Box rest = box;
    box.sizes[axis] = 1 + Below(box.sizes[axis] - 1);
    rest.offsets[axis] += box.sizes[axis];
    rest.sizes[axis] -= box.sizes[axis];
    boxes.insert(boxes.begin() + Below(boxes.size()), rest);
  }
  return boxes;
}

// The places of a box's elements in the whole, in the box's row-major order.
std::vector<uint32_t> PlacesOf(const Box& box, const Shape& shape) {
  std::vector<uint32_t> places = {0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<uint32_t> finer;
    for (const uint32_t place : places) {
      for (uint64_t i = 0; i < box.sizes[axis]; ++i) {
        finer.push_back(
            static_cast<uint32_t>(place * shape[axis] + box.offsets[axis] + i));
      }
    }
    places = finer;
  }
  return places;
}

RC_GTEST_PROP(TilingTest, AgreesWithCountingEveryElement, ()) {
  const Shape shape = AnyShape();
  std::vector<Box> boxes = AnyTiling(shape);
  // Moving a box keeps the total volume, which is all that torch checks.
  for (uint64_t moves = Below(3); moves > 0; --moves) {
    Box& box = boxes[Below(boxes.size())];
    for (size_t axis = 0; axis < shape.size(); ++axis)
      box.offsets[axis] = Below(shape[axis] - box.sizes[axis] + 1);
  }
  if (Below(8) == 0) boxes.pop_back();
  std::vector<int> counts(Product(shape).Saturated());
  for (const Box& box : boxes) {
    for (const uint32_t place : PlacesOf(box, shape)) ++counts[place];
  }
  const auto wrong =
      std::ranges::find_if(counts, [](int count) { return count != 1; });
  Budget budget({});
  const absl::Status status = ValidateTiling(shape, boxes, Ranks::kAll, budget);
  RC_ASSERT(RuleId(status) == (wrong == counts.end() ? "ok" : "chunk-tiling"));
  if (status.ok()) return;
  RC_ASSERT(status.message().starts_with("its chunks overlap") == (*wrong > 1));
}

TEST(TilingTest, TakesALargeGrid) {
  std::vector<Box> boxes;
  boxes.reserve(50'000);
  for (uint64_t i = 0; i < 50'000; ++i)
    boxes.push_back({{i / 250, 0, i % 250}, {1, 7, 1}});
  Budget budget({});
  const Shape shape = {200, 7, 250};
  EXPECT_EQ(RuleId(ValidateTiling(shape, boxes, Ranks::kAll, budget)), "ok");
  boxes.erase(boxes.begin() + 503);
  EXPECT_THAT(ValidateTiling(shape, boxes, Ranks::kAll, budget).message(),
              HasSubstr("[2, 0, 3]"));
}

RC_GTEST_PROP(JoinedTest, GivesRowMajorOrderInPiecesOfAnyLength, ()) {
  const Shape shape = AnyShape();
  std::deque<std::string> data;
  std::deque<ModelFile> files;
  std::deque<Storage> storages;
  std::deque<TensorRecord> records;
  std::vector<JoinedChunk> chunks;
  for (const Box& box : AnyTiling(shape)) {
    const std::string& bytes = data.emplace_back(Pack(PlacesOf(box, shape)));
    Storage& storage = storages.emplace_back();
    storage.file = &files.emplace_back(
        OpenedFile{.source = std::make_shared<MemorySource>(AsBytes(bytes))},
        1);
    storage.length = bytes.size();
    records.push_back({.layout = {.dtype = DType::kU32, .shape = box.sizes},
                       .storage = &storage,
                       .elements = bytes.size() / 4,
                       .bytes = bytes.size()});
    chunks.push_back({&records.back(), box.offsets, box.sizes});
  }
  std::vector<uint32_t> expected(Product(shape).Saturated());
  std::iota(expected.begin(), expected.end(), 0);
  const auto stream = Must(JoinChunks(shape, chunks)(MemorySource({})));
  std::string joined;
  while (joined.size() < 4 * expected.size()) {
    std::vector<uint8_t> piece(1 + Below(4 * expected.size() - joined.size()));
    Must(stream->Read(piece));
    joined += AsText(piece);
  }
  RC_ASSERT(joined == Pack(expected));
}

std::string SeedBytes(std::string_view prefix) {
  return Seeds(prefix)[0].bytes;
}

// Writes a seed's files, and returns their folder.
std::string Unbundle(const TempFolder& folder, std::string_view seed) {
  const std::string bytes = SeedBytes(seed);
  for (const auto& [name, data] : fuzz::FilesOfBundle(bytes))
    folder.Write(absl::StrCat("c/", name.empty() ? ".metadata" : name), data);
  return folder / "c";
}

TEST(DistributedTest, JoinsChunks) {
  const struct {
    std::string_view seed;
    std::vector<uint8_t> want;
  } cases[] = {
      {"ok.rows", {0, 1, 2, 3, 0, 1}},
      {"ok.two_ranks", {0, 1, 0, 1, 2, 3, 2, 3}},
      {"ok.pairs_of_f4", {0, 1, 0, 1, 2, 3, 2, 3}},
      {"ok.pinwheel", {0, 1, 0, 0, 0, 1, 1, 0, 1}},
      {"ok.views", {0, 2, 0, 1, 1, 3, 2, 3}},
      {"ok.zstd.", {0, 1, 0, 2, 2, 3, 1, 3}},
      {"ok.empty.", {}},
  };
  for (const auto& c : cases) {
    const Model model = Must(OpenString(SeedBytes(c.seed)));
    EXPECT_EQ(ReadBytes(Must(model.Find("w"))), Pack(c.want)) << c.seed;
  }
}

TEST(DistributedTest, AJoinedReadVerifiesEachChunk) {
  const Model model = Must(OpenString(SeedBytes("bad-crc.joined")));
  const absl::Status read = model.tensors()[0].Read().status();
  EXPECT_EQ(RuleId(read), "bad-crc");
  EXPECT_THAT(read.message(), HasSubstr("__0_0.distcp"));
}

TEST(DistributedTest, ChunksSideBySideShareTheMemoryLimit) {
  const Model model = Must(OpenString(
      SeedBytes("ok.zstd."), {.limits = {.max_memory_bytes = 1 << 20}}));
  const absl::Status read = model.tensors()[0].Read().status();
  EXPECT_EQ(RuleId(read), "over-limit");
  EXPECT_THAT(read.message(), HasSubstr("joining its chunks"));
}

TEST(DistributedTest, OtherItemsBecomeMetadataAndTheirArraysTensors) {
  const Model model = Must(OpenString(SeedBytes("ok.dict_item")));
  EXPECT_EQ(ToJson(model.metadata()),
            R"({"x":{"lr":1,"betas":[1,[2,3],4],"name":"adam"}})");
  EXPECT_THAT(ToJson(model.metadata(1)), HasSubstr(R"("length":3)"));
  EXPECT_EQ(ToJson(Must(OpenString(SeedBytes("ok.number_item"))).metadata()),
            R"({"x":7})");
  EXPECT_EQ(
      ReadBytes(Must(Must(OpenString(SeedBytes("ok.array_item"))).Find("x"))),
      "ab");
}

TEST(DistributedTest, CloseReachesEveryTensor) {
  for (const char* seed : {"ok.two_ranks", "ok.item_with_tensor"}) {
    Model model = Must(OpenString(SeedBytes(seed)));
    ASSERT_TRUE(model.tensors()[0].Read().ok());
    model.Close();
    EXPECT_TRUE(absl::IsFailedPrecondition(model.tensors()[0].Read().status()));
  }
}

TEST(DistributedTest, AFolderIsOneModel) {
  for (const char* seed : {"ok.two_ranks", "ok.zip64.", "ok.zstd."}) {
    const TempFolder folder;
    const std::string path = Unbundle(folder, seed);
    folder.Write("c/__7_0.distcp", "");
    const Report report = Check(path);
    ASSERT_EQ(report.files.size(), 1) << seed;
    EXPECT_EQ(Name(report.files[0].verdict), "ok");
    EXPECT_EQ(Must(Open(path)).format(), "pytorch-distributed");
  }
}

TEST(DistributedTest, ADangerInAPartIsReportedOnce) {
  const TempFolder folder;
  const Report report =
      Check(Unbundle(folder, "pickle-dangerous-global.in_item"));
  ASSERT_EQ(report.files.size(), 1);
  EXPECT_THAT(RuleIds(report.files[0]), ElementsAre("pickle-dangerous-global"));
}

TEST(DistributedTest, OnlyAMetadataFileThatNoUnpicklerTakesIsSkipped) {
  const struct {
    std::string bytes;
    size_t reports;
  } cases[] = {
      {"# This file tracks properties of this Flutter project.\n", 0},
      {"cat\ndog\n", 1},
      {SeedBytes("other-reading.imitation"), 1},
  };
  for (const auto& c : cases) {
    const TempFolder folder;
    folder.Write("c/.metadata", c.bytes);
    const Report report = Check(folder / "c");
    ASSERT_EQ(report.files.size(), c.reports) << c.bytes;
    for (const FileReport& file : report.files)
      EXPECT_NE(Name(file.verdict), "ok");
  }
}

}  // namespace
}  // namespace tensorgate::test
