// The interpreter's FormatConverter::SparseToDense trusts every number here: it
// divides by the blocks' sizes, reads a value for each leaf of the tree, and
// writes it wherever the coordinates lead.

#include "validators/tflite/sparse.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/tflite.h"
#include "base/status_macros.h"

namespace tensorgate::tflite {
namespace {

absl::Status Malformed(std::string_view predicate) {
  return Fault(rules::kTfLiteData, absl::StrCat("its sparsity ", predicate));
}

// The tensor's axes come first, in any order, and then the block's.
bool HasEachAxisOnce(const Sparsity& sparsity, size_t rank) {
  const size_t axes = rank + sparsity.block_map.size();
  if (sparsity.order.size() != axes || sparsity.levels.size() != axes)
    return false;
  std::vector<bool> seen(axes);
  for (size_t level = 0; level < axes; ++level) {
    const auto axis = static_cast<size_t>(sparsity.order[level]);
    if (axis >= axes || seen[axis] || (axis < rank) != (level < rank))
      return false;
    seen[axis] = true;
  }
  return true;
}

// Gives each level its extent and its stride.
absl::StatusOr<SparsePlan> LayOut(const Sparsity& sparsity, const Shape& shape,
                                  uint32_t element_bytes) {
  const size_t rank = shape.size();
  if (!HasEachAxisOnce(sparsity, rank))
    return Malformed("does not have one level for each axis");
  Shape extents = shape;
  Shape strides = RowMajorStrides(shape);
  int64_t previous = -1;
  for (const int32_t axis : sparsity.block_map) {
    if (axis <= previous || static_cast<size_t>(axis) >= rank)
      return Malformed("maps its blocks to axes that are out of order");
    previous = axis;
    // This is where the interpreter looks for the size.
    const int32_t size =
        sparsity.levels[sparsity.order[extents.size()]].dense_size;
    if (size <= 0) return Malformed("has a block without a size");
    extents.push_back(size);
    strides.push_back(uint64_t{strides[axis]});
    extents[axis] /= size;
    strides[axis] = (CheckedU64(strides[axis]) * size).Saturated();
  }
  SparsePlan plan{.values = {.width = element_bytes}};
  for (size_t level = 0; level < extents.size(); ++level) {
    const int32_t axis = sparsity.order[level];
    plan.levels.push_back(
        {sparsity.levels[level], extents[axis], strides[axis] * element_bytes});
  }
  uint64_t span = element_bytes;
  for (size_t i = plan.levels.size(); i-- > 0;) {
    SparsePlan::Level& level = plan.levels[i];
    level.span = span;
    if (level.extent == 0) return Malformed("has an axis without elements");
    span += (level.extent - 1) * level.stride;
  }
  return plan;
}

// The segments must share out the indexes in order, since the interpreter takes
// the values one after another. Of two values for one place, DENSIFY keeps the
// last and FULLY_CONNECTED adds them up, so a segment's indexes must rise.
absl::Status CheckCompressed(const SparsePlan::Level& level, uint64_t parents,
                             flatbuffers::Reader& in) {
  if (level.segments.count != parents + 1)
    return Malformed("does not have a segment for each row");
  uint64_t end = 0;
  for (uint64_t i = 0; i <= parents && in.ok(); ++i) {
    const uint64_t next = in.Unsigned(level.segments, i);
    if (next < end || (i == 0 && next != 0))
      return Malformed("has segments that are out of order");
    end = next;
  }
  if (end != level.indexes.count)
    return Malformed("has segments that do not end with its indexes");
  uint64_t child = 0;
  for (uint64_t i = 1; i <= parents && in.ok(); ++i) {
    const uint64_t stop = in.Unsigned(level.segments, i);
    for (uint64_t least = 0; child < stop && in.ok(); ++child) {
      const uint64_t index = in.Unsigned(level.indexes, child);
      if (index >= level.extent)
        return Malformed("has an index outside its shape");
      if (index < least)
        return Malformed("has indexes that repeat or are out of order");
      least = index + 1;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SparsePlan> ValidateSparsity(const Sparsity& sparsity,
                                            const Shape& shape,
                                            uint32_t element_bytes,
                                            flatbuffers::Reader& in) {
  ASSIGN_OR_RETURN(SparsePlan plan, LayOut(sparsity, shape, element_bytes));
  CheckedU64 nodes = 1;
  for (const SparsePlan::Level& level : plan.levels) {
    if (level.format == SparseLevel::kDense) {
      if (static_cast<uint64_t>(level.dense_size) != level.extent)
        return Malformed("has a dense axis that differs from its shape");
      nodes *= level.extent;
    } else if (level.format == SparseLevel::kCompressed) {
      const absl::Status status = CheckCompressed(
          level, std::min<uint64_t>(nodes.Saturated(), UINT32_MAX), in);
      RETURN_IF_ERROR(in.status());
      RETURN_IF_ERROR(status);
      nodes = level.indexes.count;
    } else {
      return Fault(rules::kTfLiteUnknown,
                   absl::StrCat("its sparsity has the unknown format ",
                                int{level.format}));
    }
  }
  plan.values.count = nodes.Saturated();
  return plan;
}

}  // namespace tensorgate::tflite
