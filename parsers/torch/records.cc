#include "parsers/torch/records.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"

namespace tensorgate::torch {
namespace {

absl::StatusOr<uint64_t> ReadSize(Cursor& in, std::string_view what) {
  const uint64_t at = in.offset();
  ASSIGN_OR_RETURN(const int64_t value, in.Read<int64_t>(what));
  if (value < 0)
    return Fault(rules::kTorchStructure, absl::StrCat(what, " is ", value),
                 {at});
  return value;
}

}  // namespace

absl::StatusOr<uint64_t> ParseElementCount(Cursor& in) {
  return ReadSize(in, "a storage's element count");
}

// Layout: i32 rank, 4 unused bytes, rank x i64 size, rank x i64 stride, i64
// offset.
absl::StatusOr<Geometry> ParseGeometry(Cursor& in, const Budget& budget) {
  const uint64_t at = in.offset();
  ASSIGN_OR_RETURN(const int32_t rank, in.Read<int32_t>("a tensor's rank"));
  if (rank < 0)
    return Fault(rules::kTorchStructure,
                 absl::StrCat("a tensor's rank is ", rank), {at});
  RETURN_IF_ERROR(in.Skip(sizeof(int32_t), "a tensor's rank"));
  RETURN_IF_ERROR(in.CheckCount(rank, 2 * sizeof(int64_t), "a tensor's rank"));
  RETURN_IF_ERROR(budget.Check(&Limits::max_rank, rank, "rank", {at}));
  Geometry geometry{.shape = Shape(rank), .strides = Shape(rank)};
  for (uint64_t& extent : geometry.shape) {
    ASSIGN_OR_RETURN(extent, ReadSize(in, "a tensor's size"));
  }
  for (uint64_t& stride : geometry.strides) {
    ASSIGN_OR_RETURN(stride, ReadSize(in, "a tensor's stride"));
  }
  ASSIGN_OR_RETURN(geometry.offset, ReadSize(in, "a tensor's offset"));
  return geometry;
}

}  // namespace tensorgate::torch
