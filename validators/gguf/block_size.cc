// A Q8_1 block is a scale, a sum and 32 codes. ggml stores the two numbers as
// F16, and the gguf package still counts them as F32. A file does not say which
// it has, so the room that its writer left for each tensor has to tell.
#include "validators/gguf/block_size.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/checked.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "validators/gguf/tensors.h"

namespace tensorgate {
namespace {

constexpr uint64_t kLongBlockBytes = 40;

// `room` is the distance to the next tensor, or to the end of the file.
absl::StatusOr<bool> FillsLongBlocks(const GgufHeader& header,
                                     const GgufTensorInfo& tensor,
                                     uint64_t room, const Source& source) {
  const auto padded = [&](uint64_t bytes) {
    return CheckedU64(bytes).RoundUp(header.alignment).Saturated();
  };
  const uint64_t length = GgufByteLength(tensor).value_or(0);
  const uint64_t long_length =
      (CheckedU64(length / Info(DType::kQ8_1).block_bytes) * kLongBlockBytes)
          .Saturated();
  if (length == 0 || room < long_length || room > padded(long_length))
    return false;
  if (room > padded(length)) return true;
  // A few blocks take the same room either way, but writers pad with zeros.
  std::array<uint8_t, 256> buffer;
  const MutableByteSpan padding = Prefix(buffer, long_length - length);
  RETURN_IF_ERROR(
      source.ReadAt(header.data_offset + tensor.offset + length, padding));
  return std::ranges::any_of(padding, [](uint8_t byte) { return byte != 0; });
}

}  // namespace

absl::StatusOr<bool> HasLongQ8_1Blocks(const GgufFile& file,
                                       const Source& source, Budget& budget) {
  if (std::ranges::count(file.tensors, DType::kQ8_1, &GgufTensorInfo::dtype) ==
          0 ||
      file.size < file.header.data_offset)
    return false;
  RETURN_IF_ERROR(
      budget.Charge(CheckedU64(file.tensors.size() + 1) * sizeof(uint64_t),
                    "memory for tensors"));
  const uint64_t data_bytes = file.size - file.header.data_offset;
  std::vector<uint64_t> bounds;
  bounds.reserve(file.tensors.size() + 1);
  bounds.push_back(data_bytes);
  for (const GgufTensorInfo& tensor : file.tensors)
    bounds.push_back(tensor.offset);
  std::ranges::sort(bounds);
  for (const GgufTensorInfo& tensor : file.tensors) {
    if (tensor.dtype != DType::kQ8_1 || tensor.offset >= data_bytes) continue;
    const uint64_t room =
        *std::ranges::upper_bound(bounds, tensor.offset) - tensor.offset;
    ASSIGN_OR_RETURN(const bool is_long,
                     FillsLongBlocks(file.header, tensor, room, source));
    if (is_long) return true;
  }
  return false;
}

}  // namespace tensorgate
