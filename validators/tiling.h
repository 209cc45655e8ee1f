#ifndef TENSORGATE_VALIDATORS_TILING_H_
#define TENSORGATE_VALIDATORS_TILING_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "base/findings.h"

namespace tensorgate {

// The bytes [begin, end) of a payload that a tensor claims; begin <= end.
struct Tile {
  uint64_t begin;
  uint64_t end;
  std::string_view tensor;
};

// Tiles must cover the payload exactly: what they leave uncovered could hide a
// second file. The payload starts at file offset `start`. Sorts `tiles`.
void ValidateTiling(std::span<Tile> tiles, uint64_t start, uint64_t length,
                    Findings& findings);

// Reports the bytes from `end` to `file_size`, if there are any.
void ValidateNothingFollows(uint64_t end, uint64_t file_size,
                            Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_TILING_H_
