#include "validators/tiling.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/rules/common.h"
#include "tensorgate/text.h"

namespace tensorgate {

void ValidateTiling(std::span<Tile> tiles, uint64_t start, uint64_t length,
                    Findings& findings) {
  const auto range = [](const Tile& tile) {
    return std::pair(tile.begin, tile.end);
  };
  if (!std::ranges::is_sorted(tiles, {}, range))
    std::ranges::stable_sort(tiles, {}, range);
  const auto in_file = [&](uint64_t offset) {
    return (CheckedU64(start) + offset).Saturated();
  };
  Tile furthest{0, 0, ""};
  for (const Tile& tile : tiles) {
    if (tile.begin < furthest.end) {
      findings.Add(
          rules::kOverlap,
          absl::StrCat("its data overlaps that of ", Quote(furthest.tensor)),
          {in_file(tile.begin), tile.tensor});
    } else if (tile.begin > furthest.end) {
      findings.Add(
          rules::kGap,
          absl::StrCat("a gap of ", Count(tile.begin - furthest.end, "byte"),
                       " precedes its data"),
          {in_file(furthest.end), tile.tensor});
    }
    if (tile.end > furthest.end) furthest = tile;
  }
  if (furthest.end <= length)
    return ValidateNothingFollows(in_file(furthest.end), in_file(length),
                                  findings);
  findings.Add(
      rules::kTruncated,
      absl::StrCat("truncated: the file has ", Count(in_file(length), "byte"),
                   " and its tensors need ", Count(furthest.end - length, ""),
                   " more; download it again"),
      {in_file(length)});
}

void ValidateNothingFollows(uint64_t end, uint64_t file_size,
                            Findings& findings) {
  if (end >= file_size) return;
  findings.Add(rules::kTrailingBytes,
               absl::StrCat(Count(file_size - end, "trailing byte"),
                            " after the last tensor"),
               {end});
}

}  // namespace tensorgate
