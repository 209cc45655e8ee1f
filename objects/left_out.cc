#include "objects/left_out.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/contents.h"
#include "objects/foreign_arrays.h"
#include "objects/reachability.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

std::string DescribeForeign(const Checkpoint& checkpoint, Ref ref) {
  if (!ref.is(Kind::kCall)) return "is the bare state of a NumPy array";
  if (pickle::MakesTensor(checkpoint.meanings().MadeBy(ref)))
    return "is a NumPy array of records with text or packed fields, or one "
           "with an unusual state";
  return absl::StrCat("is an array that is pickled through ",
                      Quote(ClassName(checkpoint, ref)));
}

}  // namespace

bool LeftOutArrays::TakeForeign(Ref ref) {
  const std::optional<Ref> data = ForeignArrayData(checkpoint_, ref);
  return data && reported_data_.insert(*data).second;
}

absl::Status LeftOutArrays::AddForeign(std::string_view name, Ref ref) {
  const bool is_new = TakeForeign(ref);
  ASSIGN_OR_RETURN(const bool is_listed, maker_.AddFields(name, ref));
  if (is_new && !is_listed) {
    model_.findings().Add(
        rules::kUnnamedArray,
        DescribeForeign(checkpoint_, ref) + ", so it is not listed or read",
        {.tensor = name});
  }
  return absl::OkStatus();
}

absl::Status LeftOutArrays::AddOutsideState(std::string_view name, Ref ref) {
  const bool is_tensor = IsTensor(checkpoint_, ref);
  if (is_tensor ? maker_.WasMade(ref) : !TakeForeign(ref))
    return absl::OkStatus();
  model_.findings().Add(
      rules::kTensorLeftOut,
      "is in a module but not in its state_dict(), and is left out",
      {.tensor = name});
  return is_tensor ? maker_.Add(name, ref, /*listed=*/false) : absl::OkStatus();
}

absl::Status LeftOutArrays::AddTheRest() {
  std::optional<Reachability> reachability;
  uint64_t lost = 0;
  uint64_t aside = 0;
  const auto count = [&](Ref ref) -> absl::Status {
    // Most checkpoints never get here.
    if (!reachability) {
      ASSIGN_OR_RETURN(Reachability found,
                       Reachability::Find(checkpoint_, model_.budget()));
      reachability.emplace(std::move(found));
    }
    const Reachability::Way way = reachability->To(ref);
    if (way == Reachability::Way::kAside) {
      ++aside;
    } else if (way == Reachability::Way::kDirect || !model_.options().key) {
      ++lost;
    }
    return absl::OkStatus();
  };

  const bool seek_foreign = MayHaveForeignArrays(checkpoint_);
  // Backwards, so that a wrapper comes before what it wraps.
  for (size_t index = checkpoint_.graph().calls.size(); index-- > 0;) {
    const Ref call(Kind::kCall, index);
    if (maker_.WasMade(call)) continue;
    if (IsTensor(checkpoint_, call)) {
      RETURN_IF_ERROR(maker_.Add("<unnamed>", call, /*listed=*/false));
    } else if (!seek_foreign || !TakeForeign(call)) {
      continue;
    }
    RETURN_IF_ERROR(count(call));
  }
  // The tensors in a TAR checkpoint's table, which may share a storage with one
  // that has a name.
  for (size_t index = 0; index < checkpoint_.referents.size(); ++index) {
    const Ref id(Kind::kPersistent, index);
    if (checkpoint_.referents[index].geometry == nullptr ||
        checkpoint_.Resolve(id) != id || maker_.WasMade(id))
      continue;
    RETURN_IF_ERROR(maker_.Add("<unnamed>", id, /*listed=*/false));
    RETURN_IF_ERROR(count(id));
  }
  // We may not know which storage a damaged tensor meant, so its storage would
  // be wrongly counted as lost.
  if (model_.findings().refusal() != nullptr) return absl::OkStatus();

  // Bare storages.
  for (size_t index = 0; index < checkpoint_.referents.size(); ++index) {
    const std::optional<StorageView>& view = checkpoint_.referents[index].view;
    if (view && maker_.TakeIdleStorage(view->storage))
      RETURN_IF_ERROR(count(Ref(Kind::kPersistent, index)));
  }
  // A TAR checkpoint can hold storages that its pickle never mentions.
  for (uint32_t index = 0; index < checkpoint_.storages.size(); ++index) {
    if (maker_.TakeIdleStorage(index) && !model_.options().key) ++lost;
  }

  if (aside > 0) {
    model_.findings().Add(
        rules::kTensorLeftOut,
        absl::StrCat("left out, as no part of a state_dict(): ",
                     Count(aside, "tensor"), " without a name"));
  }
  if (lost > 0) {
    model_.findings().Add(rules::kUnnamedArray,
                          absl::StrCat("no name in the saved object leads to ",
                                       Count(lost, "array")));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::objects
