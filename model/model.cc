#include "tensorgate/model.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "model/model_state.h"
#include "tensorgate/text.h"

namespace tensorgate {

const std::string& Model::path() const { return state_->report.path; }
const std::string& Model::format() const { return state_->report.format; }
const FileReport& Model::report() const { return state_->report; }
std::span<const Tensor> Model::tensors() const { return state_->tensors.all(); }

absl::StatusOr<Tensor> Model::Find(std::string_view name) const {
  const std::optional<size_t> position = state_->tensors.PositionOf(name);
  if (!position) {
    return Located(path(), absl::NotFoundError(absl::StrCat(
                               "no tensor is named ", Quote(name))));
  }
  return tensors()[*position];
}

Value::Map Model::metadata(size_t max_list_items) const {
  if (state_->details.size() == 1)
    return state_->details[0]->Metadata(max_list_items);
  // Shards mostly repeat each other. A value that differs is kept as `key#2`.
  Value::Map merged;
  absl::flat_hash_set<std::pair<std::string, std::string>> seen;
  absl::flat_hash_map<std::string, size_t> uses;
  for (const auto& details : state_->details) {
    for (auto& [key, value] : details->Metadata(max_list_items)) {
      if (!seen.emplace(key, ToJson(value)).second) continue;
      std::string name = key;
      while (uses.contains(name)) name = absl::StrCat(key, "#", ++uses[key]);
      uses[name] = 1;
      merged.emplace_back(std::move(name), std::move(value));
    }
  }
  return merged;
}

absl::Status CheckListsEveryArray(const Model& model) {
  for (const Finding& finding : model.report().findings) {
    if (finding.rule == &rules::kUnnamedArray)
      return Located(model.path(), finding);
  }
  return absl::OkStatus();
}

void ModelStore::Close() {
  for (ModelFile& file : files) file.Close();
  for (const std::shared_ptr<ModelStore>& member : members) member->Close();
}

void Model::Close() { state_->store->Close(); }

}  // namespace tensorgate
