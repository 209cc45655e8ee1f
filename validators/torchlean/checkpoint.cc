#include "validators/torchlean/checkpoint.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torchlean.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::torchlean {
namespace {

// TorchLean accepts only Lean's own NaN in its native types. We take that to be
// the quiet NaN without sign or payload.
template <typename Real, typename Bits>
absl::Status ScanWords(const Source& source, uint64_t offset, uint64_t length) {
  constexpr auto kCanonical =
      std::bit_cast<Bits>(std::numeric_limits<Real>::quiet_NaN());
  ASSIGN_OR_RETURN(Buffer chunk,
                   Buffer::Allocate(std::min<uint64_t>(length, 256 << 10)));
  for (const uint64_t end = offset + length; offset < end;) {
    const size_t step = std::min<uint64_t>(chunk.size(), end - offset);
    RETURN_IF_ERROR(source.ReadAt(offset, Prefix(chunk.bytes(), step)));
    for (const Bits word : Prefix(chunk.as<Bits>(), step / sizeof(Bits))) {
      if (std::isnan(std::bit_cast<Real>(word)) && word != kCanonical) {
        return Fault(
            rules::kTorchLeanNan,
            absl::StrCat("TorchLean refuses the NaN 0x", absl::Hex(word)),
            {offset});
      }
      offset += sizeof(Bits);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateCount(const TensorHead& head) {
  const std::optional<uint64_t> expected = Product(head.shape).ToOptional();
  if (expected == head.count) return absl::OkStatus();
  if (!expected)
    return Fault(rules::kShapeOverflow,
                 absl::StrCat("the shape ", ShapeText(head.shape),
                              " overflows 64 bits"));
  return Fault(
      rules::kByteLength,
      absl::StrCat("expected ", Count(*expected, "element"), " for the shape ",
                   ShapeText(head.shape), ", found a count of ", head.count));
}

absl::Status ValidateNans(const Source& source, uint64_t offset,
                          uint64_t length, DType dtype) {
  return dtype == DType::kF32
             ? ScanWords<float, uint32_t>(source, offset, length)
             : ScanWords<double, uint64_t>(source, offset, length);
}

}  // namespace tensorgate::torchlean
