// The validators of safetensors headers and shard indexes
// (docs/formats/safetensors.md).
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tests/validators/table.h"
#include "validators/safetensors/header.h"
#include "validators/safetensors/shard_set.h"

namespace tensorgate::safetensors {
namespace {

TEST(ValidateHeaderLengthTest, KeepsTheHeaderInTheFileAndUnderTheCap) {
  const auto check = [](uint64_t length, uint64_t file_size) {
    const Budget budget(Limits{});
    return Fired(ValidateHeaderLength(length, file_size, budget));
  };
  ExpectRows({
      {"ends with the file", check(2, 10), ""},
      {"one byte over", check(3, 10), "truncated"},
      {"the end wraps", check(UINT64_MAX - 7, 10), "truncated"},
      {"at the cap", check(100'000'000, 1 << 30), ""},
      {"over the cap", check(100'000'001, 1 << 30), "over-limit"},
      {"over the cap and the file", check(100'000'001, 10), "truncated"},
  });
}

TEST(ValidateUtf8Test, WantsEveryByteWellFormed) {
  const auto check = [](std::string_view text) {
    return Fired(ValidateUtf8(AsBytes(text), /*offset=*/8));
  };
  ExpectRows({
      {"empty", check(""), ""},
      {"the last code point", check("a\xF4\x8F\xBF\xBF"), ""},
      {"past it", check("a\xF4\x90\x80\x80"), "invalid-utf8"},
      {"cut at the last byte", check("a\xC3"), "invalid-utf8"},
      {"a surrogate", check("\xED\xA0\x80"), "invalid-utf8"},
  });
}

TEST(ValidateEntryTest, GivesTheTypeIfShapeAndRangeAgree) {
  const auto check = [](std::string_view dtype, const Shape& shape,
                        uint64_t begin, uint64_t end) {
    const absl::StatusOr<DType> type = ValidateEntry(
        {.dtype = dtype, .shape = shape, .begin = begin, .end = end});
    return type.ok() ? std::string(Name(*type)) : Fired(type.status());
  };
  ExpectRows({
      {"exact", check("F32", {2}, 4, 12), "F32"},
      {"one byte short", check("F32", {2}, 4, 11), "byte-length"},
      {"one byte long", check("F32", {2}, 4, 13), "byte-length"},
      {"empty", check("U64", {0}, 4, 4), "U64"},
      {"backwards, by the wrapped length", check("U8", {UINT64_MAX}, 4, 3),
       "byte-length"},
      {"overflow", check("F32", {uint64_t{1} << 62}, 0, 0), "shape-overflow"},
      {"lower case", check("f32", {1}, 0, 4), "unsupported-dtype"},
      {"another format's type", check("C128", {1}, 0, 16), "unsupported-dtype"},
      {"two halves of a byte", check("F4", {2}, 0, 1), "F4"},
      {"three halves", check("F4", {3}, 0, 2), "byte-length"},
      {"24 bits", check("F6_E2M3", {4}, 0, 3), "F6_E2M3"},
      {"18 bits", check("F6_E2M3", {3}, 0, 3), "byte-length"},
  });
}

TEST(ValidatePayloadTest, WantsTheEntriesToTileIt) {
  using Ranges = std::initializer_list<std::pair<uint64_t, uint64_t>>;
  const auto check = [](Ranges ranges, uint64_t length) {
    Header header;
    for (const auto& [begin, end] : ranges)
      header.entries.push_back({.begin = begin, .end = end});
    Findings findings;
    ValidatePayload(header, /*payload_offset=*/64, length, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"in order", check({{0, 4}, {4, 4}, {4, 8}}, 8), ""},
      {"out of order", check({{4, 8}, {0, 4}}, 8), ""},
      {"a byte shared", check({{0, 4}, {3, 8}}, 8), "overlap"},
      {"a byte between", check({{0, 4}, {5, 8}}, 8), "gap"},
      {"a byte after", check({{0, 8}}, 9), "trailing-bytes"},
      {"a byte missing", check({{0, 8}}, 7), "truncated"},
      {"an empty entry past the end", check({{0, 8}, {9, 9}}, 8),
       "gap truncated"},
      {"a backward entry hides nothing", check({{0, 9}, {9, 8}}, 8),
       "truncated"},
      {"a backward entry claims nothing", check({{0, 8}, {4, 3}}, 8), ""},
  });
}

TEST(ReportUnknownFieldsTest, WarnsOfEach) {
  const auto check = [](const std::vector<Field>& fields) {
    Findings findings;
    ReportUnknownFields({.unknown_fields = fields}, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"none", check({}), ""},
      {"two", check({{"x", "w"}, {"y", "w"}}), "unknown-field unknown-field"},
  });
}

TEST(DistinctMetadataTest, KeepsTheLastValueOfEachKey) {
  const auto check = [](const std::vector<Field>& fields) {
    Findings findings;
    std::string kept;
    for (const Field& field : DistinctMetadata(fields, findings))
      absl::StrAppend(&kept, field.key, "=", field.value, ";");
    return kept + Fired(findings);
  };
  ExpectRows({
      {"distinct", check({{"a", "1"}, {"A", "1"}}), "a=1;A=1;"},
      {"repeated", check({{"a", "1"}, {"b", "2"}, {"b", "3"}}),
       "a=1;b=3;duplicate-metadata"},
  });
}

TEST(ShardSetTest, JudgesTheIndexAndListsItsShards) {
  const auto check = [](const std::vector<Field>& weight_map,
                        bool has_mark = false) {
    const Index index{has_mark, weight_map};
    Findings findings;
    const ShardSet set(index, findings);
    return absl::StrCat(absl::StrJoin(set.shards(), " "), ";", Fired(findings));
  };
  const std::string longest = "." + std::string(1022, '/') + "a";
  const std::string too_long = longest + "a";
  ExpectRows({
      {"sorted, once each", check({{"x", "b"}, {"y", "a"}, {"z", "b"}}),
       "a b;"},
      {"two spellings", check({{"x", "./a"}, {"y", "a"}}), "a;"},
      {"never made absolute", check({{"x", ".//a"}}), "a;"},
      {"idle steps", check({{"x", "b/.//./a"}, {"y", "b/a"}}), "b/a;"},
      {"never made relative", check({{"x", "/./a"}}), "/a;"},
      {"a folder stays one", check({{"x", "a/."}, {"y", "a//"}}), "a/ a/.;"},
      {"the longest to be shortened", check({{"x", longest}}), "a;"},
      {"one longer", check({{"x", too_long}}).substr(0, 3), ".//"},
      {"no shards", check({}), ";shard-format"},
      {"a name twice", check({{"x", "a"}, {"x", "b"}}), "a b;duplicate-name"},
      {"a byte order mark", check({{"x", "a"}}, true), "a;byte-order-mark"},
  });
}

TEST(ShardSetTest, HoldsAShardAgainstTheIndex) {
  const auto check = [](const std::vector<std::string_view>& held) {
    const Index index{.weight_map = {{"x", "a"}, {"y", "a"}, {"z", "b"}}};
    Findings findings;
    ShardSet(index, findings).ValidateShard("a", held);
    return Fired(findings);
  };
  ExpectRows({
      {"as promised", check({"y", "x"}), ""},
      {"one missing", check({"x"}), "missing-tensor"},
      {"one more", check({"x", "y", "w"}), "unlisted-tensor"},
      {"another shard's instead", check({"x", "z"}), "missing-tensor"},
  });
}

TEST(ShardSetTest, NotesAnotherTotalSize) {
  const auto check = [](const Field& field) {
    const Index index{.weight_map = {{"x", "a"}}, .metadata = {field}};
    Findings findings;
    ShardSet(index, findings).ValidateTotalSize(16);
    return Fired(findings);
  };
  ExpectRows({
      {"equal", check({"total_size", "16"}), ""},
      {"one less", check({"total_size", "15"}), "total-size"},
      {"one more", check({"total_size", "17"}), "total-size"},
      {"another key", check({"total_parameters", "4"}), ""},
  });
}

}  // namespace
}  // namespace tensorgate::safetensors
