#include "base/slice.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tensorgate/buffer.h"

namespace tensorgate {
namespace {

constexpr std::string_view kText = "abcd";

// A slice of a temporary would dangle.
static_assert(Sliceable<std::string&> && !Sliceable<std::string>);
static_assert(Sliceable<ByteSpan> && !Sliceable<std::vector<uint8_t>>);

TEST(SliceTest, GivesTheWholeRangeOrNothing) {
  const struct {
    std::string_view name;
    uint64_t offset;
    uint64_t length;
    std::optional<std::string_view> want;
  } cases[] = {
      {"all", 0, 4, "abcd"},
      {"the middle", 1, 2, "bc"},
      {"up to the end", 2, 2, "cd"},
      {"one too long", 2, 3, std::nullopt},
      {"empty at the end", 4, 0, ""},
      {"empty past the end", 5, 0, std::nullopt},
      {"a length that wraps the sum", 2, UINT64_MAX, std::nullopt},
      {"an offset that wraps the sum", UINT64_MAX, 2, std::nullopt},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(Slice(kText, c.offset, c.length), c.want);
    const auto bytes = Slice(AsBytes(kText), c.offset, c.length);
    EXPECT_EQ(bytes ? std::optional(AsText(*bytes)) : std::nullopt, c.want);
  }
}

TEST(SliceTest, ClampsACountToWhatIsThere) {
  const struct {
    std::string_view name;
    std::string_view text;
    uint64_t count;
    std::string_view prefix, after_prefix, suffix, before_suffix;
  } cases[] = {
      {"none", kText, 0, "", "abcd", "", "abcd"},
      {"all but one", kText, 3, "abc", "d", "bcd", "a"},
      {"all", kText, 4, "abcd", "", "abcd", ""},
      {"one too many", kText, 5, "abcd", "", "abcd", ""},
      {"npos", kText, std::string_view::npos, "abcd", "", "abcd", ""},
      {"a null view", {}, 1, "", "", "", ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(Prefix(c.text, c.count), c.prefix);
    EXPECT_EQ(DropPrefix(c.text, c.count), c.after_prefix);
    EXPECT_EQ(Suffix(c.text, c.count), c.suffix);
    EXPECT_EQ(DropSuffix(c.text, c.count), c.before_suffix);
    const ByteSpan bytes = AsBytes(c.text);
    EXPECT_EQ(AsText(Prefix(bytes, c.count)), c.prefix);
    EXPECT_EQ(AsText(DropPrefix(bytes, c.count)), c.after_prefix);
    EXPECT_EQ(AsText(Suffix(bytes, c.count)), c.suffix);
    EXPECT_EQ(AsText(DropSuffix(bytes, c.count)), c.before_suffix);
  }
}

TEST(SliceTest, PointsIntoAContainerOfAnyElementType) {
  std::array<uint64_t, 3> numbers = {1, 2, 3};
  const std::span<uint64_t> rest = DropPrefix(numbers, 1);
  EXPECT_EQ(rest.data(), &numbers[1]);
  EXPECT_EQ(rest.size(), 2U);
}

TEST(BeforeTest, StopsAtTheFirstDelimiter) {
  const struct {
    std::string_view name;
    std::string_view text;
    std::string_view want;
  } cases[] = {
      {"several", "a.b.c", "a"},
      {"at the start", ".a", ""},
      {"none", "abc", "abc"},
      {"no text", "", ""},
  };
  for (const auto& c : cases) EXPECT_EQ(Before(c.text, '.'), c.want) << c.name;
}

TEST(ByteAtTest, TellsTheEndFromEveryByte) {
  constexpr std::string_view kBytes("\0\xff", 2);
  const struct {
    std::string_view name;
    uint64_t index;
    int want;
  } cases[] = {
      {"zero", 0, 0},
      {"all ones", 1, 255},
      {"the end", 2, -1},
      {"far past the end", UINT64_MAX, -1},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(ByteAt(kBytes, c.index), c.want) << c.name;
    EXPECT_EQ(ByteAt(AsBytes(kBytes), c.index), c.want) << c.name;
  }
}

}  // namespace
}  // namespace tensorgate
