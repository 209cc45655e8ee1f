// Decides whether boxes tile a tensor, without comparing them in pairs.
//
// torch.distributed.checkpoint.load() copies every chunk over the tensor that
// it is given. A gap keeps that tensor's old values, and an overlap gives those
// of whichever chunk is read last.
//
// Count each box as +1 on its elements and the whole tensor as -1. The boxes
// tile the tensor if that sum is zero everywhere. Along one axis, the range
// [a, b) is "from a on" minus "from b on", and the second term vanishes if b is
// the tensor's end. We rewrite the terms so, one axis at a time, and add up the
// equal ones. In the end each term is "from this corner on". Such terms are
// independent, so the sum is zero only if none is left, and the first one left
// is the first element that is covered wrongly.
//
// Neighbours cancel at once, so a grid takes linear time. The terms of other
// boxes can double with each axis, and the budget bounds that.

#include "validators/distributed/tiling.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::distributed {
namespace {

// How often each box counts, by its offsets and sizes. A size of zero stands
// for an axis that has been rewritten.
using Terms = absl::flat_hash_map<std::pair<Shape, Shape>, int64_t>;

absl::Status ChargeTerms(uint64_t count, size_t rank, Budget& budget) {
  return budget.Charge(CheckedU64(count) * (2 * sizeof(Terms::value_type) +
                                            2 * sizeof(uint64_t) * rank),
                       "memory for checking how chunks tile a tensor");
}

void Add(const Terms::key_type& box, int64_t count, Terms& terms) {
  const auto term = terms.try_emplace(box, 0).first;
  term->second += count;
  if (term->second == 0) terms.erase(term);
}

absl::Status ValidateBounds(const Shape& shape, const Box& box) {
  bool fits =
      box.offsets.size() == shape.size() && box.sizes.size() == shape.size();
  for (size_t axis = 0; fits && axis < shape.size(); ++axis)
    fits =
        (CheckedU64(box.offsets[axis]) + box.sizes[axis]).AtMost(shape[axis]);
  if (fits) return absl::OkStatus();
  return Fault(rules::kChunkTiling,
               absl::StrCat("its chunk of shape ", ShapeText(box.sizes), " at ",
                            ShapeText(box.offsets), " lies outside its shape ",
                            ShapeText(shape)));
}

Terms Rewrite(const Terms& terms, size_t axis, uint64_t extent) {
  Terms rewritten;
  for (const auto& [box, count] : terms) {
    Terms::key_type edge = box;
    const uint64_t size = std::exchange(edge.second[axis], 0);
    Add(edge, count, rewritten);
    edge.first[axis] += size;
    if (edge.first[axis] < extent) Add(edge, -count, rewritten);
  }
  return rewritten;
}

}  // namespace

absl::Status ValidateTiling(const Shape& shape, std::span<const Box> boxes,
                            Ranks ranks, Budget& budget) {
  const Budget::Loan loan(budget);
  RETURN_IF_ERROR(ChargeTerms(boxes.size() + 1, shape.size(), budget));
  Terms terms;
  for (const Box& box : boxes) {
    RETURN_IF_ERROR(ValidateBounds(shape, box));
    if (std::ranges::count(box.sizes, 0) == 0)
      Add({box.offsets, box.sizes}, 1, terms);
  }
  if (std::ranges::count(shape, 0) == 0)
    Add({Shape(shape.size(), 0), shape}, -1, terms);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    RETURN_IF_ERROR(ChargeTerms(2 * terms.size(), shape.size(), budget));
    terms = Rewrite(terms, axis, shape[axis]);
  }
  if (terms.empty()) return absl::OkStatus();

  const auto first = std::min_element(terms.begin(), terms.end());
  const std::string element = ShapeText(first->first.first);
  if (first->second > 0) {
    return Fault(rules::kChunkTiling,
                 absl::StrCat("its chunks overlap at the element ", element));
  }
  if (ranks == Ranks::kAll) {
    return Fault(rules::kChunkTiling,
                 absl::StrCat("none of its chunks has the element ", element));
  }
  return Fault(rules::kTorchFeature,
               absl::StrCat("this rank's chunks lack the element ", element,
                            ", and the metadata of several ranks is not "
                            "joined"));
}

}  // namespace tensorgate::distributed
