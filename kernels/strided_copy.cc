// Copies a tensor between two strided layouts.
//
// The axis that is densest in the output and the one that is densest in the
// input form a plane, and the other axes are plain loops around it. A plane is
// copied in one of three ways:
//
//   rows are dense on both sides   one memcpy for each row
//   it is a transpose              in tiles, with vector shuffles
//   anything else                  element by element, in strips of columns
#include "kernels/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "hwy/cache_control.h"

namespace tensorgate {
namespace {

// Transposes a square of 16-byte rows in registers. Each round interleaves the
// upper rows with the lower ones. SSE2 and NEON are baseline, so no dispatch.
template <typename Word, size_t... kLane>
void TransposeSquare(const uint8_t* in, size_t in_stride, uint8_t* out,
                     size_t out_stride, std::index_sequence<kLane...>) {
  constexpr size_t kSide = sizeof...(kLane);
  using Row [[gnu::vector_size(16)]] = Word;
  Row rows[kSide];
  (std::memcpy(&rows[kLane], in + kLane * in_stride, sizeof(Row)), ...);
#pragma unroll
  for (size_t round = 1; round < kSide; round *= 2) {
    Row mixed[kSide];
#pragma unroll
    for (size_t i = 0; i < kSide / 2; ++i) {
      const Row upper = rows[i];
      const Row lower = rows[i + kSide / 2];
      mixed[2 * i] = __builtin_shufflevector(
          upper, lower, (kLane / 2 + kLane % 2 * kSide)...);
      mixed[2 * i + 1] = __builtin_shufflevector(
          upper, lower, (kSide / 2 + kLane / 2 + kLane % 2 * kSide)...);
    }
    std::memcpy(rows, mixed, sizeof rows);
  }
  (std::memcpy(out + kLane * out_stride, &rows[kLane], sizeof(Row)), ...);
}

// A tile is a square whose rows are two cache lines long.
constexpr size_t kTileRowBytes = 128;
// An output that spans more will not stay in cache anyway.
constexpr uint64_t kStreamingBytes = 8 << 20;

// Strides that are powers of two make the rows of a tile evict each other, so
// each row is touched only once, on its way to or from a dense copy.
template <typename Word>
void TransposeTile(const uint8_t* in, size_t in_stride, uint8_t* out,
                   size_t out_stride, bool streaming) {
  constexpr size_t kRows = kTileRowBytes / sizeof(Word);
  constexpr size_t kSide = 16 / sizeof(Word);
  alignas(64) uint8_t before[kRows][kTileRowBytes];
  alignas(64) uint8_t after[kSide][kTileRowBytes];
  for (size_t row = 0; row < kRows; ++row)
    std::memcpy(before[row], in + row * in_stride, kTileRowBytes);
  for (size_t top = 0; top < kRows; top += kSide) {
    for (size_t left = 0; left < kRows; left += kSide) {
      TransposeSquare<Word>(&before[left][top * sizeof(Word)], kTileRowBytes,
                            &after[0][left * sizeof(Word)], kTileRowBytes,
                            std::make_index_sequence<kSide>());
    }
    for (size_t row = 0; row < kSide; ++row) {
      uint8_t* to = out + (top + row) * out_stride;
      if (!streaming) {
        std::memcpy(to, after[row], kTileRowBytes);
        continue;
      }
      using Part [[gnu::vector_size(16), gnu::may_alias]] = uint64_t;
      for (size_t at = 0; at < kTileRowBytes; at += sizeof(Part)) {
        __builtin_nontemporal_store(
            *reinterpret_cast<const Part*>(&after[row][at]),
            reinterpret_cast<Part*>(to + at));
      }
    }
  }
}

// Strips of columns keep the input lines that they touch in cache.
template <typename Word>
void CopyElements(const uint8_t* in, uint8_t* out, CopyAxis down,
                  CopyAxis across) {
  constexpr uint64_t kStrip = 32;
  for (uint64_t left = 0; left < across.count; left += kStrip) {
    const uint64_t right = std::min(left + kStrip, across.count);
    for (uint64_t row = 0; row < down.count; ++row) {
      for (uint64_t column = left; column < right; ++column) {
        std::memcpy(out + row * down.out_stride + column * across.out_stride,
                    in + row * down.in_stride + column * across.in_stride,
                    sizeof(Word));
      }
    }
  }
}

// Transposes the whole tiles at the top left, and says how many rows and
// columns they cover.
template <typename Word>
std::pair<uint64_t, uint64_t> TransposeTiles(const uint8_t* in, uint8_t* out,
                                             CopyAxis down, CopyAxis across) {
  constexpr size_t kRows = kTileRowBytes / sizeof(Word);
  const uint64_t rows = down.count / kRows * kRows;
  const uint64_t columns = across.count / kRows * kRows;
  const bool streaming =
      rows * down.out_stride >= kStreamingBytes &&
      (reinterpret_cast<uintptr_t>(out) | down.out_stride) % 64 == 0;
  for (uint64_t top = 0; top < rows; top += kRows) {
    for (uint64_t left = 0; left < columns; left += kRows) {
      TransposeTile<Word>(in + top * sizeof(Word) + left * across.in_stride,
                          across.in_stride,
                          out + top * down.out_stride + left * sizeof(Word),
                          down.out_stride, streaming);
    }
  }
  if (streaming) hwy::FlushStream();
  return {rows, columns};
}

// `across` is the output's densest axis and `down` the input's.
template <typename Word>
void CopyPlane(const uint8_t* in, uint8_t* out, CopyAxis down,
               CopyAxis across) {
  const bool rows_are_dense = across.out_stride == sizeof(Word);
  if (rows_are_dense && across.in_stride == sizeof(Word)) {
    for (uint64_t row = 0; row < down.count; ++row) {
      std::memcpy(out + row * down.out_stride, in + row * down.in_stride,
                  across.count * sizeof(Word));
    }
    return;
  }
  if constexpr (sizeof(Word) < 16) {
    if (rows_are_dense && down.in_stride == sizeof(Word)) {
      const auto [rows, columns] = TransposeTiles<Word>(in, out, down, across);
      if (columns < across.count) {
        CopyElements<Word>(
            in + columns * across.in_stride, out + columns * sizeof(Word),
            {rows, down.in_stride, down.out_stride},
            {across.count - columns, across.in_stride, across.out_stride});
      }
      if (rows == down.count) return;
      in += rows * down.in_stride;
      out += rows * down.out_stride;
      down.count -= rows;
    }
  }
  CopyElements<Word>(in, out, down, across);
}

// Axes of length one are gone, so the depth is at most 64.
template <typename Word>
void CopyPlanes(const uint8_t* in, uint8_t* out,
                std::span<const CopyAxis> outer, CopyAxis down,
                CopyAxis across) {
  if (outer.empty()) return CopyPlane<Word>(in, out, down, across);
  for (uint64_t i = 0; i < outer[0].count; ++i) {
    CopyPlanes<Word>(in + i * outer[0].in_stride, out + i * outer[0].out_stride,
                     outer.subspan(1), down, across);
  }
}

CopyAxis TakeDensest(CopyAxes& axes, uint64_t CopyAxis::* stride) {
  if (axes.empty()) return {1, 0, 0};
  auto* densest = std::ranges::min_element(axes, {}, stride);
  const CopyAxis axis = *densest;
  axes.erase(densest);
  return axis;
}

}  // namespace

uint64_t SpannedBytes(const CopyAxes& axes, uint64_t CopyAxis::* stride,
                      size_t element_bytes) {
  uint64_t bytes = element_bytes;
  for (const CopyAxis& axis : axes) bytes += (axis.count - 1) * (axis.*stride);
  return bytes;
}

void StridedCopy(ByteSpan in, MutableByteSpan out, CopyAxes axes,
                 size_t element_bytes) {
  // first() asserts the bounds once, for all the unchecked loops below.
  const uint8_t* from =
      in.first(SpannedBytes(axes, &CopyAxis::in_stride, element_bytes)).data();
  uint8_t* to =
      out.first(SpannedBytes(axes, &CopyAxis::out_stride, element_bytes))
          .data();
  axes.erase(std::ranges::remove(axes, 1, &CopyAxis::count).begin(),
             axes.end());
  const CopyAxis across = TakeDensest(axes, &CopyAxis::out_stride);
  const CopyAxis down = TakeDensest(axes, &CopyAxis::in_stride);
  switch (element_bytes) {
    case 1:
      return CopyPlanes<uint8_t>(from, to, axes, down, across);
    case 2:
      return CopyPlanes<uint16_t>(from, to, axes, down, across);
    case 4:
      return CopyPlanes<uint32_t>(from, to, axes, down, across);
    case 8:
      return CopyPlanes<uint64_t>(from, to, axes, down, across);
    default:
      return CopyPlanes<__uint128_t>(from, to, axes, down, across);
  }
}

}  // namespace tensorgate
