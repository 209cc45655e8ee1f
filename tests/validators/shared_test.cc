// The validators that several formats share: layouts, tiling and downloads.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tests/validators/table.h"
#include "validators/download.h"
#include "validators/layout.h"
#include "validators/tiling.h"

namespace tensorgate {
namespace {

using enum DType;

constexpr uint64_t kTwoTo62 = uint64_t{1} << 62;

TEST(ValidateByteLengthTest, ComparesTheShapeWithTheLength) {
  const auto check = [](DType dtype, const Shape& shape, uint64_t length) {
    return Fired(ValidateByteLength(dtype, shape, length));
  };
  ExpectRows({
      {"exact", check(kF32, {4, 8}, 128), ""},
      {"one byte short", check(kF32, {4, 8}, 127), "byte-length"},
      {"one byte long", check(kF32, {4, 8}, 129), "byte-length"},
      {"scalar", check(kF32, {}, 4), ""},
      {"empty", check(kF32, {0, 8}, 0), ""},
      {"half a byte counts whole", check(kI4, {3}, 2), ""},
      {"the most bytes", check(kF32, {kTwoTo62 - 1}, UINT64_MAX - 3), ""},
      {"bytes wrap to zero", check(kF32, {kTwoTo62}, 0), "shape-overflow"},
      {"elements wrap to zero", check(kU8, {kTwoTo62, 4}, 0), "shape-overflow"},
      {"strings", check(kString, {1}, 1), "unsupported-dtype"},
      {"unknown type", check(kUnknown, {1}, 1), "unsupported-dtype"},
  });
}

TEST(ValidateLayoutTest, KeepsAViewInsideItsStorage) {
  const auto check = [](uint64_t offset, const Shape& shape,
                        const Shape& strides, uint64_t storage) {
    return Fired(ValidateLayout({.dtype = kF32,
                                 .byte_offset = offset,
                                 .shape = shape,
                                 .strides = strides},
                                storage));
  };
  ExpectRows({
      {"fills the storage", check(0, {2, 3}, {}, 24), ""},
      {"one byte over", check(0, {2, 3}, {}, 23), "view-bounds"},
      {"offset fits", check(4, {2, 3}, {}, 28), ""},
      {"offset one byte over", check(5, {2, 3}, {}, 28), "view-bounds"},
      {"offset wraps", check(UINT64_MAX - 3, {1}, {}, 8), "view-bounds"},
      {"strides fit", check(0, {2, 3}, {10, 2}, 60), ""},
      {"strides one byte over", check(0, {2, 3}, {10, 2}, 59), "view-bounds"},
      {"zero stride", check(0, {1000}, {0}, 4), ""},
      {"too few strides", check(0, {2, 3}, {1}, 24), "view-bounds"},
      {"too many strides", check(0, {2}, {1, 1}, 24), "view-bounds"},
      {"extent wraps", check(0, {2}, {kTwoTo62}, 8), "shape-overflow"},
      {"size wraps", check(0, {kTwoTo62}, {0}, 8), "shape-overflow"},
      {"empty, past the end", check(100, {0}, {1}, 8), ""},
  });
}

TEST(ValidateLayoutTest, ReadsPackedTypesOnlyAsTheyLie) {
  const auto check = [](DType dtype, uint64_t stride, bool negated) {
    return Fired(ValidateLayout(
        {.dtype = dtype, .negated = negated, .shape = {4}, .strides = {stride}},
        64));
  };
  ExpectRows({
      {"contiguous", check(kF4, 1, false), ""},
      {"strided", check(kF4, 2, false), "unsupported-dtype"},
      {"negated", check(kF4, 1, true), "unsupported-dtype"},
      {"whole bytes may be both", check(kI8, 2, true), ""},
      {"no size at all", check(kUnknown, 1, false), "unsupported-dtype"},
  });
}

TEST(ValidateTilingTest, WantsEveryByteCoveredOnce) {
  const auto check = [](std::vector<Tile> tiles, uint64_t length) {
    Findings findings;
    ValidateTiling(tiles, /*start=*/100, length, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"nothing", check({}, 0), ""},
      {"exact", check({{0, 4, "a"}, {4, 8, "b"}}, 8), ""},
      {"in another order", check({{4, 8, "b"}, {0, 4, "a"}}, 8), ""},
      {"empty at an edge", check({{0, 4, "a"}, {0, 0, "b"}, {4, 4, "c"}}, 4),
       ""},
      {"empty inside another", check({{0, 4, "a"}, {2, 2, "b"}}, 4), "overlap"},
      {"one byte shared", check({{0, 4, "a"}, {3, 8, "b"}}, 8), "overlap"},
      {"two inside one", check({{0, 8, "a"}, {1, 2, "b"}, {4, 5, "c"}}, 8),
       "overlap overlap"},
      {"a tile of one byte", check({{0, 4, "a"}, {4, 5, "b"}}, 5), ""},
      {"one byte between", check({{0, 4, "a"}, {5, 8, "b"}}, 8), "gap"},
      {"one byte before", check({{1, 8, "a"}}, 8), "gap"},
      {"one byte after", check({{0, 8, "a"}}, 9), "trailing-bytes"},
      {"bytes without tiles", check({}, 1), "trailing-bytes"},
      {"one byte missing", check({{0, 8, "a"}}, 7), "truncated"},
      {"the end would wrap", check({{0, UINT64_MAX, "a"}}, 8), "truncated"},
  });
}

TEST(ValidateNothingFollowsTest, ReportsOnlyALongerFile) {
  const auto check = [](uint64_t file_size) {
    Findings findings;
    ValidateNothingFollows(/*end=*/8, file_size, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"shorter", check(7), ""},
      {"exact", check(8), ""},
      {"longer", check(9), "trailing-bytes"},
  });
}

TEST(CheckNotFailedDownloadTest, KnowsWhatADownloadLeaves) {
  const auto check = [](std::string_view head) {
    return Fired(CheckNotFailedDownload(AsBytes(head), head.size()));
  };
  ExpectRows({
      {"no bytes", check(""), "empty-file"},
      {"one byte", check("x"), ""},
      {"LFS", check("version https://git-lfs.github.com/spec/v1"),
       "lfs-pointer"},
      {"early LFS", check("version https://hawser.github.com/spec/v1"),
       "lfs-pointer"},
      {"LFS from an editor", check("\xEF\xBB\xBF\n version https://git-lfs."),
       "lfs-pointer"},
      {"another version line", check("version 2"), ""},
      {"doctype", check("<!DOCTYPE HTML>"), "html-page"},
      {"html", check("\n<html>"), "html-page"},
      {"head", check("<head>"), "html-page"},
      {"body after a comment", check("<!-- a --><body>"), "html-page"},
      {"script", check("<script>"), "html-page"},
      {"title", check("<title>"), "html-page"},
      {"other XML", check("<Error>"), ""},
      {"a tag after text", check("see <html>"), ""},
      {"a tag in binary data", check("<\1<html>"), ""},
      {"zeros", check(std::string(16, '\0')), "zero-filled"},
      {"zeros but for the last", check(std::string(15, '\0') + "\1"), ""},
  });
}

TEST(CheckNotErrorTextTest, TakesOnlyAWholeTextForAMessage) {
  const auto check = [](std::string_view head, uint64_t size) {
    return Fired(CheckNotErrorText(AsBytes(head), size));
  };
  ExpectRows({
      {"a message", check("Not found\n", 10), "error-text"},
      {"the file goes on", check("Not found\n", 11), ""},
      {"a control character", check("Not found\1", 10), ""},
      {"not UTF-8", check("Not found\xFF", 10), ""},
  });
}

}  // namespace
}  // namespace tensorgate
