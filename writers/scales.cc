// FP8 checkpoints store a weight divided by its scales, and the scales as
// another tensor. Only a naming convention ties the two, so we do not guess how
// to apply them.
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "model/model_state.h"
#include "tensorgate/convert.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// What follows the weight's name, and what replaces its last step.
constexpr std::string_view kSuffixes[] = {"_scale", "_scale_inv", "_scales",
                                          ".scale", "._scale"};
constexpr std::string_view kSiblings[] = {
    "scale_weight",  "weight_scale", "weight_scale_inv",
    "_weight_scale", "scale",        "scales",
    "_scale"};

std::optional<std::string> NameOfScales(const Model& model,
                                        std::string_view weight) {
  const size_t last_step = weight.rfind('.') + 1;
  if (absl::StrContains(DropPrefix(weight, last_step), "scale"))
    return std::nullopt;
  for (const std::string_view suffix : kSuffixes) {
    std::string name = absl::StrCat(weight, suffix);
    if (model.state().tensors.PositionOf(name)) return name;
  }
  for (const std::string_view sibling : kSiblings) {
    std::string name = absl::StrCat(Prefix(weight, last_step), sibling);
    if (model.state().tensors.PositionOf(name)) return name;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> FindUnappliedScales(const Model& model,
                                           std::span<const Tensor> tensors,
                                           DType dtype) {
  std::optional<Finding> first;
  uint64_t others = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.dtype() == dtype || !Name(tensor.dtype()).starts_with("F8_"))
      continue;
    const std::optional<std::string> scales =
        NameOfScales(model, tensor.name());
    if (!scales) continue;
    if (first) {
      ++others;
      continue;
    }
    first = ToFinding(
        Fault(rules::kScalesNotApplied,
              absl::StrCat("becomes ", dtype, " without the scales in ",
                           Quote(*scales), " being applied"),
              {.tensor = tensor.name()}));
  }
  if (first && others > 0)
    absl::StrAppend(&first->message, ", like ", Count(others, "other tensor"));
  return first;
}

}  // namespace tensorgate
