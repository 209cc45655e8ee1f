#include "writers/renaming.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Empty if the prefix does not apply: "module" leaves "modules.0" alone.
std::string_view After(std::string_view prefix, std::string_view name) {
  if (prefix.empty() || !absl::ConsumePrefix(&name, prefix)) return "";
  if (!absl::ascii_isalnum(prefix.back())) return name;
  return name.find_first_of("./") == 0 ? name.substr(1) : "";
}

}  // namespace

// Each is taken once, since "model.model.layers" must keep its second step.
std::string_view PrefixStripper::Strip(std::string_view name) {
  std::vector<bool> is_taken(prefixes_.size());
  for (size_t i = 0; i < prefixes_.size();) {
    const std::string_view rest = is_taken[i] ? "" : After(prefixes_[i], name);
    if (rest.empty()) {
      ++i;
      continue;
    }
    name = rest;
    is_taken[i] = is_used_[i] = true;
    i = 0;
  }
  return name;
}

absl::Status PrefixStripper::Rename(std::span<Tensor> tensors) {
  if (prefixes_.empty()) return absl::OkStatus();
  // The old names belong to the model, and outlive this.
  absl::flat_hash_map<std::string_view, std::string_view> old_name_of;
  for (Tensor& tensor : tensors) {
    RETURN_IF_ERROR(CheckNotCancelled());
    const std::string_view name = Strip(tensor.name());
    const auto [other, is_new] = old_name_of.try_emplace(name, tensor.name());
    if (!is_new) {
      return absl::InvalidArgumentError(absl::StrCat(
          "without the prefix, ", Quote(other->second), " and ",
          Quote(tensor.name()), " would both be named ", Quote(name)));
    }
    if (name != tensor.name()) tensor = tensor.WithName(name);
  }
  return absl::OkStatus();
}

void PrefixStripper::WarnOfUnused(
    const std::function<void(const Finding&)>& on_warning) const {
  for (size_t i = 0; i < prefixes_.size(); ++i) {
    if (is_used_[i] || !on_warning) continue;
    on_warning(ToFinding(Fault(
        rules::kPrefixAbsent,
        absl::StrCat("no tensor's name starts with ", Quote(prefixes_[i])))));
  }
}

}  // namespace tensorgate
