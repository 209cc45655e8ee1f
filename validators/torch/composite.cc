// PyTorch saves a sparse or nested tensor as several dense ones, with these
// shapes:
//
//   COO          indices   [sparse rank, entries]
//                values    [entries, dense...]
//   compressed   pointers  [batch..., rows + 1]
//                indices   [batch..., entries]
//                values    [batch..., entries, block..., dense...]
//   nested       a flat buffer, and sizes, strides and an offset per member
//
// CSR and BSR compress rows, and CSC and BSC columns. Only BSR and BSC have the
// two block axes, and their indices count blocks. We check first that the
// shapes fit together, and then every index.
#include "validators/torch/composite.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::torch {
namespace {

bool IsIndexType(const IndexPart& part) {
  return part.layout.dtype == DType::kI64 || part.layout.dtype == DType::kI32;
}

absl::Status Misfit(const Shape& shape, const Shape& indices,
                    const Shape& values) {
  return Fault(
      rules::kTorchTensor,
      absl::StrCat("indices of shape ", ShapeText(indices),
                   " and values of shape ", ShapeText(values),
                   " do not make a sparse tensor of shape ", ShapeText(shape)));
}

}  // namespace

absl::Status CheckIndex(int64_t index, uint64_t extent) {
  if (index >= 0 && static_cast<uint64_t>(index) < extent)
    return absl::OkStatus();
  return Fault(rules::kIndexBounds,
               absl::StrCat("sparse index ", index,
                            " lies outside an axis of length ", extent));
}

absl::Status PointerChecker::Take(int64_t pointer) {
  const auto value = static_cast<uint64_t>(pointer);
  const bool last = place_ + 1 == length_;
  const bool rises = place_ == 0 ? value == 0 : value >= previous_;
  const bool fits = last ? value == entries_ : value <= entries_;
  if (!rises || !fits) {
    return Fault(rules::kIndexBounds,
                 absl::StrCat("compressed sparse index ", pointer,
                              " does not rise from 0 to ", entries_));
  }
  previous_ = value;
  place_ = last ? 0 : place_ + 1;
  return absl::OkStatus();
}

absl::Status CheckCoo(const Shape& shape, const IndexPart& indices,
                      const Shape& values) {
  const Shape& table = indices.layout.shape;
  if (!IsIndexType(indices) || table.size() != 2 || table[0] > shape.size() ||
      values.empty() || values[0] != table[1] ||
      !std::ranges::equal(DropPrefix(values, 1), DropPrefix(shape, table[0])))
    return Misfit(shape, table, values);
  uint64_t place = 0;
  return indices.read([&](int64_t index) {
    return CheckIndex(index, shape[place++ / table[1]]);
  });
}

absl::Status CheckCompressed(const Shape& shape, Compression compression,
                             const IndexPart& compressed,
                             const IndexPart& plain, const Shape& values) {
  const Shape& table = plain.layout.shape;
  const size_t block_rank = compression.blocked ? 2 : 0;
  if (!IsIndexType(compressed) || !IsIndexType(plain) || table.empty() ||
      shape.size() < table.size() + 1 ||
      values.size() != shape.size() - 1 + block_rank)
    return Misfit(shape, table, values);

  // `shape` is [batch..., rows, columns, dense...]. The grid is the number of
  // rows and columns, counted in blocks.
  const size_t batch_rank = table.size() - 1;
  uint64_t grid[2] = {shape[batch_rank], shape[batch_rank + 1]};
  for (size_t axis = 0; axis < block_rank; ++axis) {
    const uint64_t block = values[table.size() + axis];
    if (block == 0 || grid[axis] % block != 0)
      return Misfit(shape, table, values);
    grid[axis] /= block;
  }
  Shape pointers(shape.begin(), shape.begin() + batch_rank);
  pointers.push_back(grid[compression.by_column ? 1 : 0] + 1);
  if (compressed.layout.shape != pointers ||
      !std::equal(table.begin(), table.end() - 1, shape.begin()) ||
      !std::equal(table.begin(), table.end(), values.begin()) ||
      !std::ranges::equal(DropPrefix(values, table.size() + block_rank),
                          DropPrefix(shape, batch_rank + 2)))
    return Misfit(shape, table, values);

  PointerChecker checker(pointers.back(), table.back());
  RETURN_IF_ERROR(
      compressed.read([&](int64_t pointer) { return checker.Take(pointer); }));
  return plain.read([&](int64_t index) {
    return CheckIndex(index, grid[compression.by_column ? 0 : 1]);
  });
}

absl::Status CheckNested(uint64_t buffer_elements,
                         std::span<const int64_t> sizes,
                         std::span<const int64_t> strides,
                         std::span<const int64_t> offsets) {
  if (offsets.empty()) return absl::OkStatus();
  if (sizes.size() != strides.size() || sizes.size() % offsets.size() != 0) {
    return Fault(
        rules::kTorchTensor,
        "the sizes, strides and offsets of a nested tensor differ in number");
  }
  const size_t rank = sizes.size() / offsets.size();
  for (size_t member = 0; member < offsets.size(); ++member) {
    CheckedU64 end = CheckedU64(offsets[member]) + 1;
    bool negative = offsets[member] < 0;
    bool empty = false;
    for (size_t i = member * rank; i < (member + 1) * rank; ++i) {
      negative |= sizes[i] < 0 || strides[i] < 0;
      empty |= sizes[i] == 0;
      end += (CheckedU64(sizes[i]) - 1) * strides[i];
    }
    if (negative || (!empty && !end.AtMost(buffer_elements))) {
      return Fault(
          rules::kIndexBounds,
          absl::StrCat("member ", member,
                       " of a nested tensor lies outside its buffer of ",
                       Count(buffer_elements, "element")));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckJagged(std::span<const uint64_t> values, uint64_t ragged_axis,
                         std::span<const int64_t> offsets,
                         std::span<const int64_t> lengths) {
  if (ragged_axis - 1 >= values.size())
    return Fault(
        rules::kTorchTensor,
        "a jagged tensor is ragged along an axis that it does not have");
  const uint64_t extent = values[ragged_axis - 1];
  for (size_t member = 0; member < offsets.size(); ++member) {
    const CheckedU64 end = CheckedU64(offsets[member]) +
                           (member < lengths.size() ? lengths[member] : 0);
    const bool rises = member == 0 || !lengths.empty() ||
                       offsets[member - 1] <= offsets[member];
    if (!rises || !end.AtMost(extent)) {
      return Fault(rules::kIndexBounds,
                   absl::StrCat("member ", member,
                                " of a jagged tensor lies outside its ",
                                Count(extent, "row")));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::torch
