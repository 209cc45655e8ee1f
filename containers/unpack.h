// Gives random access to compressed bytes, in bounded memory and without
// writing to disk.
//
// A first pass finds the size and verifies the stream. Later reads are served
// from a cache of recent blocks, or by the nearest decompressor behind them:
//
// - A deflate decompressor can be copied, so the first pass leaves restart
//   points, and a read anywhere costs the distance between two of them.
// - The other codecs can only start over. They get a large cache and several
//   decompressors, so that each pass of a loader over the members has its own.
//   Reads that would still take quadratic time fail with `over-limit`.
#ifndef TENSORGATE_CONTAINERS_UNPACK_H_
#define TENSORGATE_CONTAINERS_UNPACK_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/codecs/codecs.h"

namespace tensorgate {

// A compressed range of a source.
struct Packed {
  const Codec* codec;
  std::shared_ptr<const Source> source;
  uint64_t offset;
  uint64_t length;
  // If the container declares it, and has charged the budget for it.
  std::optional<uint64_t> unpacked_size;
};

struct UnpackedBytes {
  // Keeps the packed source alive, and does not refer to the budget.
  std::shared_ptr<const Source> source;
  uint32_t crc = 0;
  // If set, `source` has the bytes before the fault, which can still be
  // scanned.
  absl::Status damage;
};

// Fails only for lack of memory.
absl::StatusOr<UnpackedBytes> Unpack(Packed packed, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_UNPACK_H_
