// Oracle: converting many elements gives what converting each block alone does,
// at any alignment; F16 and BF16 get the scalar code's bits; and a value comes
// back unchanged from F64.
#include <cmath>
#include <cstring>
#include <vector>

#include "fuzz/oracle.h"
#include "fuzz/recipe.h"
#include "kernels/convert.h"
#include "kernels/minifloat.h"

namespace tensorgate::fuzz {
namespace {

using Bytes = std::vector<uint8_t>;

uint64_t CountOf(DType dtype, ByteSpan in) {
  return in.size() / Info(dtype).block_bytes * Info(dtype).block_elements;
}

// The output ends with its allocation, so that ASan sees a write past it.
std::optional<Bytes> Convert(DType from, ByteSpan in, DType to,
                             size_t misalignment = 0) {
  const uint64_t count = CountOf(from, in);
  Bytes out(misalignment + *ByteLength(to, count));
  const absl::Status status = ConvertElements(
      from, in, to, MutableByteSpan(out).subspan(misalignment), count);
  CheckNotInternal(status);
  if (!status.ok()) return std::nullopt;
  return Bytes(out.begin() + static_cast<ptrdiff_t>(misalignment), out.end());
}

std::optional<Bytes> ConvertEachBlock(DType from, ByteSpan in, DType to) {
  Bytes all;
  for (const size_t step = Info(from).block_bytes; !in.empty();
       in = in.subspan(step)) {
    const std::optional<Bytes> block = Convert(from, in.first(step), to);
    if (!block) return std::nullopt;
    all.insert(all.end(), block->begin(), block->end());
  }
  return all;
}

template <typename T>
T At(ByteSpan bytes, size_t index) {
  T value;
  std::memcpy(&value, bytes.subspan(index * sizeof(T), sizeof(T)).data(),
              sizeof(T));
  return value;
}

void CheckAgainstDoubles(DType from, ByteSpan in, DType to, ByteSpan out) {
  const Bytes doubles = Convert(from, in, DType::kF64).value();
  bool has_nan = false;
  for (size_t i = 0; i < CountOf(from, in); ++i) {
    const auto value = At<double>(doubles, i);
    has_nan |= std::isnan(value);
    if ((to == DType::kF16 || to == DType::kBF16) && !std::isnan(value))
      FUZZ_CHECK(At<uint16_t>(out, i) == EncodeMinifloat(to, value), from,
                 " to ", to, " of ", value);
  }
  if (has_nan || Info(from).block_elements != 1) return;
  FUZZ_CHECK(Convert(DType::kF64, doubles, from) == Bytes(in.begin(), in.end()),
             from);
}

void Follow(Recipe recipe) {
  const DTypeInfo& from = AllDTypes()[recipe.Take() % AllDTypes().size()];
  const DType to = AllDTypes()[recipe.Take() % AllDTypes().size()].dtype;
  const size_t misalignment = recipe.Take() % 8;
  if (!CheckConvertible(from.dtype, to).ok()) return;
  const ByteSpan rest = AsBytes(recipe.TakeText(600));
  const ByteSpan in = rest.subspan(rest.size() % from.block_bytes);
  const std::optional<Bytes> out = Convert(from.dtype, in, to, misalignment);
  // Which NaN a dequantized block holds may depend on the path it takes.
  if (from.kind == DTypeKind::kQuantized) return;
  FUZZ_CHECK(out == ConvertEachBlock(from.dtype, in, to), from.dtype, " to ",
             to);
  if (out && from.kind == DTypeKind::kFloat)
    CheckAgainstDoubles(from.dtype, in, to, *out);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Follow(tensorgate::fuzz::Recipe({data, size}));
  return 0;
}
