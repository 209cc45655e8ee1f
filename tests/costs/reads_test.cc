// Views that are awkward to read become fast, or are refused.
#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/costs/counted.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::test {
namespace {

using opcodes::Zip;
using testing::HasSubstr;

std::string Pattern(size_t size) {
  std::string bytes(size, '\0');
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

class ReadCostTest : public testing::Test {
 protected:
  // A view of shape [2, 2, ...] whose every pair lies 64 KiB from the next.
  std::string Scattered(int rank) {
    std::vector<int64_t> strides(rank, kFar);
    strides.back() = kNear;
    const int64_t size = (rank - 1) * kFar + kNear + 1;
    return folder.Write(
        "scattered.pt",
        Zip(ByteView(size, 0, std::vector<int64_t>(rank, 2), strides),
            {{"data/0", Pattern(size)}}));
  }

  static constexpr int64_t kFar = 65537;
  static constexpr int64_t kNear = 8191;
  TempFolder folder;
};

TEST_F(ReadCostTest, ManyNamesPassOverAPaddedStreamAFewTimes) {
  const std::string file = Zip(Shared(ByteView(4, 0, {4}, {1}), 500),
                               {DeflatedStorage("abcd", 40'000)});
  const std::string path = folder.Write("padded.pt", file);
  EXPECT_LT(Counted([&] {
              EXPECT_TRUE(Check(path, {.values = true}).ok());
            }).read_bytes,
            10 * file.size());
  EXPECT_LT(Counted([&] {
              Must(Convert(Must(Open(path)), folder / "out.safetensors"));
            }).read_bytes,
            10 * file.size());
  const Model converted = Must(Open(folder / "out.safetensors"));
  ASSERT_EQ(converted.tensors().size(), 500);
  for (const Tensor& tensor : converted.tensors())
    EXPECT_EQ(ReadBytes(tensor), "abcd");
}

TEST_F(ReadCostTest, TheMeterEndsReadsThatFailAgainAndAgain) {
  ZipEntry damaged = DeflatedStorage("abcd", 40'000);
  damaged.crc = 1;
  const std::string file =
      Zip(Shared(ByteView(4, 0, {4}, {1}), 1000), {damaged});
  const Model many = Must(
      Open(folder.Write("many.pt", file), {.limits = {.max_work_bytes = 0}}));
  absl::Status converted;
  const Counts counts = Counted([&] {
    converted =
        Convert(many, folder / "out.safetensors", {.skip_unreadable = true});
  });
  EXPECT_EQ(RuleId(converted), "over-limit");
  EXPECT_LT(counts.read_bytes, 2 * kFreeWork * file.size());
}

TEST_F(ReadCostTest, AScatteredViewReadsItsSmallStorageOnce) {
  constexpr int kRank = 16;
  const Model model = Must(Open(Scattered(kRank)));
  std::string bytes;
  EXPECT_LT(Counted([&] { bytes = ReadBytes(model.tensors()[0]); }).reads, 20);
  std::string expected(1 << kRank, '\0');
  for (uint32_t i = 0; i < expected.size(); ++i)
    expected[i] =
        static_cast<char>((std::popcount(i / 2) * kFar + i % 2 * kNear) % 251);
  EXPECT_TRUE(bytes == expected);
}

TEST_F(ReadCostTest, AViewOfBillionsOfRunsIsRefusedBeforeItIsRead) {
  const Model model = Must(Open(Scattered(32)));
  StringSink sink;
  absl::Status written;
  EXPECT_EQ(Counted([&] {
              written = model.tensors()[0].WriteTo(sink, DType::kU8);
            }).reads,
            0);
  EXPECT_EQ(RuleId(written), "over-limit");
  EXPECT_THAT(written.message(), HasSubstr("--max-work"));
}

TEST_F(ReadCostTest, SparseViewsOfADeflatedStorageNeedNoRoomForIt) {
  constexpr int64_t kSize = 24 << 20;
  opcodes::Values views;
  for (int64_t i = 0; i < 20; ++i)
    views.push_back(ByteView(kSize, i, {2}, {kSize - 20}));
  const std::string storage = Pattern(kSize);
  const Model model =
      Must(Open(folder.Write("m.pt", Zip(opcodes::List(views),
                                         {DeflatedStorage(storage)})),
                {.limits = {.max_memory_bytes = 8 << 20}}));
  std::vector<Buffer> read;
  EXPECT_LT(
      Counted([&] { read = Must(ReadAll(model.tensors())); }).inflated_bytes,
      6 * kSize);
  for (size_t i = 0; i < read.size(); ++i)
    EXPECT_EQ(AsText(read[i].bytes()),
              (std::string{storage[i], storage[i + kSize - 20]}));
}

TEST_F(ReadCostTest, TheColumnsOfAMatrixReadItAFewTimes) {
  constexpr int64_t kRows = 2000;
  constexpr int64_t kColumns = 500;
  const std::string matrix = Pattern(kRows * kColumns);
  opcodes::Values columns;
  for (int64_t i = 0; i < kColumns; ++i)
    columns.push_back(ByteView(kRows * kColumns, i, {kRows}, {kColumns}));
  for (const ZipEntry& storage :
       {ZipEntry{"data/0", matrix}, DeflatedStorage(matrix)}) {
    // The matrix is larger than the cache's usual share of this.
    const Model model =
        Must(Open(folder.Write("m.pt", Zip(opcodes::List(columns), {storage})),
                  {.limits = {.max_memory_bytes = 4 << 20}}));
    std::vector<Buffer> read;
    const Counts counts =
        Counted([&] { read = Must(ReadAll(model.tensors())); });
    EXPECT_LT(counts.read_bytes + counts.inflated_bytes, 10 * matrix.size());
    EXPECT_EQ(AsText(read.back().bytes()).back(), matrix.back());
  }
}

TEST_F(ReadCostTest, HolesEarnNoWork) {
  constexpr uint64_t kWork = 8 << 20;
  constexpr uint64_t kHole = uint64_t{1} << 36;
  const auto check = [&](const std::string& start,
                         const std::string& sha256 = "") {
    const std::string path = folder.Write("sparse", start);
    std::filesystem::resize_file(path, start.size() + kHole);
    const CheckOptions options{.open = {.limits = {.max_work_bytes = kWork}},
                               .sha256 = sha256};
    Report report;
    EXPECT_LT(Counted([&] { report = Check(path, options); }).read_bytes,
              5 * kWork);
    return report.files.at(0);
  };
  EXPECT_EQ(Name(check("Some text ").verdict), "unchecked");
  EXPECT_NE(Name(check("I12").verdict), "ok");
  EXPECT_THAT(RuleIds(check("\x80\x02V")), testing::Contains("over-limit"));
  const std::string weights = SafetensorsFile(absl::StrCat(
      R"({"w":{"dtype":"U8","shape":[)", kHole, R"(],"data_offsets":[0,)",
      kHole, "]}}", std::string(100, ' ')));
  EXPECT_EQ(Name(check(weights).verdict), "ok");
  EXPECT_THAT(RuleIds(check(weights, std::string(64, '0'))),
              testing::Contains("over-limit"));
}

}  // namespace
}  // namespace tensorgate::test
