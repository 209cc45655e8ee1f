#include "objects/publish.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "model/model_reads.h"
#include "objects/children.h"
#include "objects/contents.h"
#include "objects/left_out.h"
#include "objects/metadata.h"
#include "objects/tensor_maker.h"
#include "objects/walk.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

absl::Status AddNamed(Checkpoint& checkpoint, ModelBuilder& model,
                      TensorMaker& maker, LeftOutArrays& left_out,
                      const std::optional<std::string>& root_name) {
  Walker walker(checkpoint, model.budget());
  const auto list = [&](std::string_view name, Ref ref) {
    if (IsTensor(checkpoint, ref)) return maker.Add(name, ref, /*listed=*/true);
    return left_out.AddForeign(name, ref);
  };
  RETURN_IF_ERROR(walker.Walk(checkpoint.root, root_name, list));
  // Constants get the names by which TorchScript's code refers to them.
  const std::span<const Ref> constants =
      checkpoint.graph().Items(checkpoint.constants);
  for (size_t i = 0; i < constants.size(); ++i) {
    RETURN_IF_ERROR(walker.Walk(checkpoint.Resolve(constants[i]),
                                absl::StrCat("CONSTANTS.c", i), list));
  }
  if (const std::optional<std::string>& dict = walker.with_equal_keys()) {
    model.findings().Add(
        rules::kOtherReading,
        absl::StrCat(dict->empty() ? "the saved dict" : Quote(*dict),
                     " has keys that Python may find equal, and then it keeps "
                     "only the later value"));
  }
  return walker.WalkLeftOut([&](std::string_view name, Ref ref) {
    return left_out.AddOutsideState(name, ref);
  });
}

absl::StatusOr<StoredForms> AddTensors(
    ModelBuilder& model, const Input& input, Checkpoint& checkpoint,
    const std::optional<std::string>& root_name) {
  TensorMaker maker(model, input, checkpoint);
  LeftOutArrays left_out(model, checkpoint, maker);
  RETURN_IF_ERROR(AddNamed(checkpoint, model, maker, left_out, root_name));
  RETURN_IF_ERROR(left_out.AddTheRest());
  const auto is_jagged = [](const pickle::Symbol* symbol) {
    return symbol->family == pickle::Family::kJagged;
  };
  if (std::ranges::any_of(checkpoint.meanings().symbols, is_jagged)) {
    for (size_t index = 0; index < checkpoint.graph().calls.size(); ++index)
      maker.CheckJagged(Ref(Kind::kCall, index));
  }
  maker.ReportIdleStorages();
  return maker.TakeForms();
}

}  // namespace

Value::Map CheckpointDetails::Metadata(size_t max_list_items) const {
  return objects::Metadata(*checkpoint_, max_list_items,
                           file_.reads().max_text_bytes());
}

bool CheckpointDetails::IsPlaceholder(std::string_view text) const {
  return objects::IsPlaceholder(text);
}

absl::Status Publish(ModelBuilder& model, const Input& input,
                     const std::shared_ptr<Checkpoint>& checkpoint) {
  // Pickles that failed after the first have left their ids unbound.
  checkpoint->referents.resize(checkpoint->graph().persistent_ids.size());
  if (model.options().key) {
    model.NoteKeyApplied();
    ASSIGN_OR_RETURN(checkpoint->root,
                     SelectSubtree(*checkpoint, checkpoint->root,
                                   *model.options().key, model.budget()));
    checkpoint->constants = Ref();
  }
  // Most checkpoints have a tensor for each storage.
  RETURN_IF_ERROR(model.ReserveTensors(
      std::min<uint64_t>(checkpoint->storages.size(),
                         model.limits().max_tensors - model.tensors().size())));
  ASSIGN_OR_RETURN(StoredForms forms,
                   AddTensors(model, input, *checkpoint, std::nullopt));
  model.AddDetails(std::make_unique<CheckpointDetails>(checkpoint, *input.file,
                                                       std::move(forms)));
  return absl::OkStatus();
}

absl::Status PublishBeneath(ModelBuilder& model, const Input& input,
                            Checkpoint& checkpoint,
                            std::string_view root_name) {
  checkpoint.referents.resize(checkpoint.graph().persistent_ids.size());
  return AddTensors(model, input, checkpoint, std::string(root_name)).status();
}

}  // namespace tensorgate::objects
