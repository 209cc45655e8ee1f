#include "kernels/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <utility>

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

// `across` is the output's densest axis and `down` the input's.
template <typename Word>
void CopyPlane(const uint8_t* in, uint8_t* out, CopyAxis down,
               CopyAxis across) {
  constexpr size_t kSide = 16 / sizeof(Word);
  const bool rows_are_dense = across.out_stride == sizeof(Word);
  if (rows_are_dense && across.in_stride == sizeof(Word)) {
    for (uint64_t row = 0; row < down.count; ++row) {
      std::memcpy(out + row * down.out_stride, in + row * down.in_stride,
                  across.count * sizeof(Word));
    }
    return;
  }
  // Strips of this many columns keep the input lines that they touch in cache.
  constexpr uint64_t kStrip = 128;
  for (uint64_t left = 0; left < across.count; left += kStrip) {
    const uint64_t right = std::min(left + kStrip, across.count);
    for (uint64_t top = 0; top < down.count; top += kSide) {
      const uint64_t bottom = std::min(top + kSide, down.count);
      uint64_t column = left;
      if constexpr (kSide > 1) {
        const bool squares = rows_are_dense && down.in_stride == sizeof(Word) &&
                             bottom - top == kSide;
        for (; squares && column + kSide <= right; column += kSide) {
          TransposeSquare<Word>(
              in + top * sizeof(Word) + column * across.in_stride,
              across.in_stride,
              out + top * down.out_stride + column * sizeof(Word),
              down.out_stride, std::make_index_sequence<kSide>());
        }
      }
      for (; column < right; ++column) {
        for (uint64_t row = top; row < bottom; ++row) {
          std::memcpy(out + row * down.out_stride + column * across.out_stride,
                      in + row * down.in_stride + column * across.in_stride,
                      sizeof(Word));
        }
      }
    }
  }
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
