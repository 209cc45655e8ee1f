// Oracle: a strided copy equals one made element by element, within buffers of
// exactly the spanned size; and byte swaps and lazy flags undo themselves.
#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

#include "fuzz/oracle.h"
#include "fuzz/recipe.h"
#include "kernels/normalize.h"
#include "kernels/strided_copy.h"

namespace tensorgate::fuzz {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint64_t kMaxElements = 6000;

// The output is row-major, with gaps between rows. The input is anything.
CopyAxes TakeAxes(Recipe& recipe, size_t width) {
  CopyAxes axes(recipe.Take() % 5);
  uint64_t out_stride = width;
  for (auto& axis : std::views::reverse(axes)) {
    const uint64_t room =
        std::max<uint64_t>(kMaxElements * width / out_stride, 1);
    axis = {.count = 1 + recipe.Take() % room,
            .in_stride = recipe.Take() * width,
            .out_stride = out_stride};
    out_stride *= axis.count + recipe.Take() % 2;
  }
  return axes;
}

void CopySlowly(ByteSpan in, MutableByteSpan out,
                std::span<const CopyAxis> axes, size_t width) {
  if (axes.empty()) {
    std::ranges::copy(in.first(width), out.begin());
    return;
  }
  for (uint64_t i = 0; i < axes[0].count; ++i)
    CopySlowly(in.subspan(i * axes[0].in_stride),
               out.subspan(i * axes[0].out_stride), axes.subspan(1), width);
}

void CheckCopy(Recipe& recipe) {
  const size_t width = size_t{1} << (recipe.Take() % 5);
  const CopyAxes axes = TakeAxes(recipe, width);
  Bytes in(SpannedBytes(axes, &CopyAxis::in_stride, width));
  if (in.size() > 16 * kMaxElements) return;
  // A prime period, so that no stride maps equal bytes onto each other.
  for (size_t i = 0; i < in.size(); ++i) in[i] = static_cast<uint8_t>(i % 251);
  Bytes expected(SpannedBytes(axes, &CopyAxis::out_stride, width), 0xFF);
  Bytes out = expected;
  CopySlowly(in, expected, axes, width);
  StridedCopy(in, out, axes, width);
  FUZZ_CHECK(out == expected);
}

void CheckNormalize(Recipe& recipe) {
  const DTypeInfo& type = AllDTypes()[recipe.Take() % AllDTypes().size()];
  const int flag = recipe.Take() % 3;
  if (type.block_elements != 1 || type.kind == DTypeKind::kBool) return;
  const Layout layout{.dtype = type.dtype,
                      .big_endian = flag == 0,
                      .negated = flag == 1,
                      .conjugated = flag == 2};
  const ByteSpan rest = AsBytes(recipe.TakeText(64));
  const ByteSpan stored = rest.subspan(rest.size() % type.block_bytes);
  Bytes twice(stored.begin(), stored.end());
  Normalize(layout, twice);
  Normalize(layout, twice);
  FUZZ_CHECK(std::ranges::equal(twice, stored), type.name);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Recipe recipe({data, size});
  tensorgate::fuzz::CheckCopy(recipe);
  tensorgate::fuzz::CheckNormalize(recipe);
  return 0;
}
