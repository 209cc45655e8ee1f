// Parses the checkpoints of TorchLean (lean-dojo/TorchLean). Every integer is a
// little-endian u64, and nothing is padded.
//
//   file:    7 bytes of magic, version, [tag], tensor count, tensors
//   tag:     length, the name of the scalar type (only in TLSTATE)
//   tensor:  rank, extents, element count, one word for each element
//
// The layout follows TorchLean's source, and has not been tried against files
// that TorchLean wrote.
#include "parsers/torchlean/checkpoint.h"

#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::torchlean {
namespace {

// Exponent bits, mantissa bits, bias and encoding. The narrower floats are not
// here, since the format gives each a whole byte where our types pack them.
constexpr std::pair<std::string_view, DType> kBinaryTypes[] = {
    {"11_52_1023_ieee", DType::kF64},
    {"8_23_127_ieee", DType::kF32},
    {"5_10_15_ieee", DType::kF16},
    {"8_7_127_ieee", DType::kBF16},
    {"5_2_15_ieee", DType::kF8E5M2},
    {"4_3_7_finite-max-nan", DType::kF8E4M3},
    {"4_3_8_finite-unsigned-zero", DType::kF8E4M3Fnuz},
    {"5_2_16_finite-unsigned-zero", DType::kF8E5M2Fnuz},
};

struct RealType {
  DType dtype = DType::kUnknown;
  uint64_t bits = 0;
};

RealType ParseRealTag(std::string_view tag) {
  if (tag == "torchlean_state_bits_v1") return {DType::kF64, 64};
  if (tag == "torchlean_state_float32_bits_v1") return {DType::kF32, 32};
  if (!absl::ConsumePrefix(&tag, "torchlean_state_binary_") ||
      !absl::ConsumeSuffix(&tag, "_v1"))
    return {};
  const std::vector<std::string_view> fields =
      absl::StrSplit(tag, absl::MaxSplits('_', 3));
  uint32_t exponent_bits = 0;
  uint32_t mantissa_bits = 0;
  if (fields.size() != 4 || !absl::SimpleAtoi(fields[0], &exponent_bits) ||
      !absl::SimpleAtoi(fields[1], &mantissa_bits))
    return {};
  RealType type{.bits = uint64_t{1} + exponent_bits + mantissa_bits};
  for (const auto& [name, dtype] : kBinaryTypes) {
    if (tag == name) type.dtype = dtype;
  }
  return type;
}

}  // namespace

absl::Status ParseFrameHeader(Cursor& in, const FrameFormat& format) {
  const std::string_view start =
      Prefix(AsText(in.PeekRest()), format.magic.size());
  // A file that ends inside the right magic is truncated, not foreign.
  if (!format.magic.starts_with(start)) {
    return Fault(rules::kUnknownFormat,
                 absl::StrCat("not ", format.name, ": expected the magic ",
                              Quote(format.magic), ", found ", Quote(start)),
                 {in.offset()});
  }
  RETURN_IF_ERROR(in.Skip(format.magic.size(), "the magic"));
  const uint64_t version_offset = in.offset();
  ASSIGN_OR_RETURN(const uint64_t version, in.Read<uint64_t>("the version"));
  if (version == format.version) return absl::OkStatus();
  return Fault(rules::kUnsupportedVersion,
               absl::StrCat(format.name, " has the unsupported version ",
                            version, "; expected ", format.version),
               {version_offset});
}

absl::StatusOr<TensorHead> ParseTensorHead(Cursor& in, const Budget& budget) {
  TensorHead head{.declared_at = in.offset()};
  ASSIGN_OR_RETURN(const uint64_t rank, in.Read<uint64_t>("the rank"));
  RETURN_IF_ERROR(in.CheckCount(rank, sizeof(uint64_t), "the rank"));
  RETURN_IF_ERROR(
      budget.Check(&Limits::max_rank, rank, "its rank", {head.declared_at}));
  head.shape.resize(rank);
  for (uint64_t& extent : head.shape) {
    ASSIGN_OR_RETURN(extent, in.Read<uint64_t>("a dimension"));
  }
  ASSIGN_OR_RETURN(head.count, in.Read<uint64_t>("the element count"));
  return head;
}

ScalarType ParseScalarTag(std::string_view tag) {
  CheckedU64 parts = 1;
  // A complex tag wraps another tag, which may be complex too, and doubles its
  // width.
  while (absl::ConsumePrefix(&tag, "torchlean_state_complex_v1(")) {
    if (!absl::ConsumeSuffix(&tag, ")")) return {};
    parts *= 2;
  }
  const RealType real = ParseRealTag(tag);
  ScalarType type{.word_bytes =
                      (parts * real.bits).RoundUp(8).ToOptional().value_or(0) /
                      8};
  if (parts.ToOptional() == 1) type.dtype = real.dtype;
  if (parts.ToOptional() == 2 && real.dtype == DType::kF32)
    type.dtype = DType::kC64;
  if (parts.ToOptional() == 2 && real.dtype == DType::kF64)
    type.dtype = DType::kC128;
  return type;
}

}  // namespace tensorgate::torchlean
