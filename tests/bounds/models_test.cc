// Both sides of the bounds in the loaders and in Tensor, through the public
// API.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/framing.h"
#include "tests/archive/zip_builder.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using std::string_literals::operator""s;
using testing::HasSubstr;
using testing::Not;

std::string Rules(std::string_view file, const Limits& limits = {},
                  std::string_view name = "model") {
  return absl::StrJoin(RuleIds(CheckString(file, {.limits = limits}, name)),
                       " ");
}

std::string Zip(const std::vector<ZipEntry>& entries) {
  return BuildZip(entries).bytes;
}

std::string Npy(std::string_view descr, uint64_t count, std::string_view data) {
  const std::string header =
      absl::StrCat("{'descr': '", descr,
                   "', 'fortran_order': False, 'shape': (", count, ",)}\n");
  return absl::StrCat("\x93NUMPY\1\0"s, LittleEndian(header.size(), 2), header,
                      data);
}

TEST(NumpyBoundsTest, AnArrayFillsItsMember) {
  const auto rules = [](std::string_view data) {
    return Rules(Zip({{"a.npy", Npy("|u1", 3, data)}}), {}, "a.npz");
  };
  EXPECT_EQ(rules("abc"), "");
  EXPECT_EQ(rules("ab"), "npz-short-array");
  EXPECT_EQ(rules("abcd"), "unaccounted-bytes");
}

TEST(NumpyBoundsTest, TheSizeOfAnUnsupportedTypeCanOverflowToo) {
  EXPECT_EQ(Rules(Npy("|V4", 1, "abcd")), "unsupported-dtype");
  EXPECT_EQ(Rules(Npy("|V4", uint64_t{1} << 62, "")), "shape-overflow");
}

TEST(NumpyBoundsTest, TooManyArraysAreRefusedBeforeAnyIsRead) {
  const std::string file =
      Zip({{"a.npy", Npy("|u1", 1, "ab")}, {"b.npy", Npy("|u1", 1, "a")}});
  EXPECT_EQ(Rules(file, {.max_tensors = 2}), "unaccounted-bytes");
  EXPECT_EQ(Rules(file, {.max_tensors = 1}), "over-limit");
}

TEST(IndexBoundsTest, TheHeaderLimitCoversAnIndex) {
  constexpr std::string_view kIndex = R"({"weight_map":{"a":"absent"}})";
  const auto rules = [&](uint64_t limit) {
    return Rules(kIndex, {.max_header_bytes = limit},
                 "model.safetensors.index.json");
  };
  EXPECT_EQ(rules(kIndex.size()), "missing-file");
  EXPECT_EQ(rules(kIndex.size() - 1), "over-limit");
}

TEST(ArchiveBoundsTest, ManySmallMembersCountAsExpansion) {
  std::vector<ZipEntry> entries;
  entries.reserve(8);
  for (int i = 0; i < 8; ++i)
    entries.push_back({absl::StrCat(i, ".safetensors"), SafetensorsFile("{}")});
  EXPECT_THAT(Rules(Zip(entries)), Not(HasSubstr("over-limit")));
  EXPECT_THAT(Rules(Zip(entries), {.max_expanded_bytes = 0}),
              HasSubstr("over-limit"));
}

// Python would run an import at the very end, so all of the file must be read.
TEST(ArchiveBoundsTest, APathFileIsExcusedOnlyIfItIsReadWhole) {
  const auto verdict = [](size_t size) {
    std::string text;
    while (text.size() < size) text += "/srv/a/\n";
    text.resize(size);
    return Name(CheckString(Zip({{"m.safetensors", SafetensorsFile("{}")},
                                 {"site-packages/a.pth", text}}))
                    .verdict);
  };
  EXPECT_EQ(verdict(1 << 20), "ok");
  EXPECT_NE(verdict((1 << 20) + 1), "ok");
}

TEST(DetectionBoundsTest, ALengthInASavedModelHasAtMostTenBytes) {
  const auto format = [](size_t length_bytes) {
    return CheckString("\x08\x01\x12" + std::string(length_bytes - 1, '\x82') +
                       "\0\x0a\0"s)
        .format;
  };
  EXPECT_EQ(format(10), "tensorflow");
  EXPECT_NE(format(11), "tensorflow");
}

TEST(TorchLeanBoundsTest, ACountThatTheFileCannotHoldIsBlamed) {
  const std::string file = "TLSF32B" + Pack<uint64_t>({1, 2, 1, 0, 0});
  EXPECT_THAT(OpenString(file).status().message(),
              HasSubstr("the tensor count"));
}

TEST(FramingBoundsTest, OneByteShortIsShort) {
  constexpr FrameFormat kDemo = {"demo", "DEMO", 3};
  const TempFolder folder;
  EXPECT_TRUE(Must(HasFrameMagic(kDemo, folder.Write("whole", "DEMO"))));
  EXPECT_FALSE(Must(HasFrameMagic(kDemo, folder.Write("short", "DEM"))));
  EXPECT_THAT(
      FrameReader(kDemo, AsBytes("abc")).ReadExact(4).status().message(),
      HasSubstr("a field of demo runs 1 byte past the end"));
}

TEST(SliceBoundsTest, WantsAnAxisOfTheTensorAndWholeBytes) {
  const Model model = Must(OpenString(SafetensorsFile(
      R"({"a":{"dtype":"F4","shape":[4],"data_offsets":[0,2]}})", "xy")));
  const Tensor tensor = Must(model.Find("a"));
  EXPECT_EQ(ReadBytes(Must(tensor.Slice(0, 2, 2))), "y");
  EXPECT_THAT(tensor.Slice(0, 1, 2).status().message(),
              HasSubstr("whole blocks"));
  EXPECT_THAT(tensor.Slice(1, 0, 0).status().message(),
              HasSubstr("outside the shape"));
}

}  // namespace
}  // namespace tensorgate::test
