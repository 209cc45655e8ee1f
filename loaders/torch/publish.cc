#include "loaders/torch/publish.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "loaders/torch/children.h"
#include "loaders/torch/contents.h"
#include "loaders/torch/metadata.h"
#include "loaders/torch/tensor_maker.h"
#include "loaders/torch/walk.h"
#include "tensorgate/text.h"

namespace tensorgate::torch {
namespace {

absl::Status AddNamed(Checkpoint& checkpoint, LoadContext& context,
                      TensorMaker& maker,
                      const std::optional<std::string>& root_name) {
  Walker walker(checkpoint, context.budget());
  const auto list = [&](std::string_view name, Ref ref) {
    return maker.Add(name, ref, /*listed=*/true);
  };
  RETURN_IF_ERROR(walker.Walk(checkpoint.root, root_name, list));
  // As TorchScript's code refers to them.
  const std::span<const Ref> constants =
      checkpoint.graph().Items(checkpoint.constants);
  for (size_t i = 0; i < constants.size(); ++i) {
    RETURN_IF_ERROR(walker.Walk(checkpoint.Resolve(constants[i]),
                                absl::StrCat("CONSTANTS.c", i), list));
  }
  return walker.WalkLeftOut([&](std::string_view name, Ref ref) {
    if (maker.WasMade(ref)) return absl::OkStatus();
    context.findings().Add(
        rules::kTensorLeftOut,
        "is in a module but not in its state_dict(), and is left out",
        {.tensor = name});
    return maker.Add(name, ref, /*listed=*/false);
  });
}

absl::Status AddUnnamed(Checkpoint& checkpoint, LoadContext& context,
                        TensorMaker& maker) {
  uint64_t count = 0;
  // Backwards, so that a wrapper comes before what it wraps.
  for (size_t index = checkpoint.graph().calls.size(); index-- > 0;) {
    const Ref call(Kind::kCall, index);
    if (maker.WasMade(call) || !IsTensor(checkpoint, call)) continue;
    RETURN_IF_ERROR(maker.Add("<unnamed>", call, /*listed=*/false));
    ++count;
  }
  if (count > 0 && !context.options().key) {
    context.findings().Add(rules::kTensorLeftOut,
                           absl::StrCat("no name in the saved object leads to ",
                                        Count(count, "tensor")));
  }
  return absl::OkStatus();
}

absl::Status AddTensors(LoadContext& context, const Input& input,
                        Checkpoint& checkpoint,
                        const std::optional<std::string>& root_name) {
  TensorMaker maker(context, input, checkpoint);
  RETURN_IF_ERROR(AddNamed(checkpoint, context, maker, root_name));
  RETURN_IF_ERROR(AddUnnamed(checkpoint, context, maker));
  maker.ReportIdleStorages();
  return absl::OkStatus();
}

}  // namespace

Value::Map CheckpointDetails::Metadata(size_t max_list_items) const {
  return torch::Metadata(*checkpoint_, max_list_items);
}

absl::Status Publish(LoadContext& context, const Input& input,
                     const std::shared_ptr<Checkpoint>& checkpoint) {
  // Pickles that failed after the first have left their ids unbound.
  checkpoint->referents.resize(checkpoint->graph().persistent_ids.size());
  if (context.options().key) {
    ASSIGN_OR_RETURN(checkpoint->root,
                     SelectSubtree(*checkpoint, checkpoint->root,
                                   *context.options().key, context.budget()));
    checkpoint->constants = Ref();
  }
  // Most checkpoints have a tensor for each storage.
  RETURN_IF_ERROR(context.ReserveTensors(std::min<uint64_t>(
      checkpoint->storages.size(),
      context.limits().max_tensors - context.tensors().size())));
  RETURN_IF_ERROR(AddTensors(context, input, *checkpoint, std::nullopt));
  context.AddDetails(
      std::make_unique<CheckpointDetails>(checkpoint, *input.file));
  return absl::OkStatus();
}

absl::Status PublishBeneath(LoadContext& context, const Input& input,
                            Checkpoint& checkpoint,
                            std::string_view root_name) {
  checkpoint.referents.resize(checkpoint.graph().persistent_ids.size());
  return AddTensors(context, input, checkpoint, std::string(root_name));
}

}  // namespace tensorgate::torch
