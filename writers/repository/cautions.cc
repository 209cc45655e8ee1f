#include "writers/repository/cautions.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "tensorgate/text.h"
#include "validators/companion.h"

namespace tensorgate::repository {
namespace {

Finding Caution(std::string_view message) {
  return ToFinding(Fault(rules::kMayLoadDifferently, message));
}

}  // namespace

std::optional<Finding> FindWrapperPrefix(std::span<const Tensor> tensors) {
  constexpr std::string_view kWrappers[] = {"module.", "_orig_mod.",
                                            "state_dict.", "model_state_dict."};
  for (const Tensor& tensor : tensors) {
    for (const std::string_view prefix : kWrappers) {
      if (!tensor.name().starts_with(prefix)) continue;
      return Caution(absl::StrCat("names start with ", Quote(prefix),
                                  ", which loaders do not expect; "
                                  "--strip-prefix takes it off"));
    }
  }
  return std::nullopt;
}

std::optional<Finding> FindOtherFirstFloat(std::span<const Tensor> tensors) {
  const Tensor* first = nullptr;
  const Tensor* first_by_name = nullptr;
  for (const Tensor& tensor : tensors) {
    if (Info(tensor.dtype()).kind != DTypeKind::kFloat) continue;
    if (first == nullptr) first = first_by_name = &tensor;
    if (tensor.name() < first_by_name->name()) first_by_name = &tensor;
  }
  if (first == nullptr || first->dtype() == first_by_name->dtype())
    return std::nullopt;
  return Caution(
      absl::StrCat("config.json names no dtype, so the model may now load as ",
                   first_by_name->dtype(), " and not as ", first->dtype(),
                   "; give from_pretrained a dtype"));
}

std::optional<Finding> FindMissedSettings(std::string_view path) {
  const std::string_view format = CompanionFormat(path);
  if (format != "config" && format != "tokenizer") return std::nullopt;
  return Caution(
      "without this file a loader may use its defaults in silence; put a "
      "mended one in the new folder");
}

}  // namespace tensorgate::repository
