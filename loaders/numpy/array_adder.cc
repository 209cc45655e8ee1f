#include "loaders/numpy/array_adder.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "objects/derived_stream.h"
#include "objects/publish.h"
#include "objects/streams.h"

namespace tensorgate {

absl::Status ArrayAdder::Add(const NpyArray& array, TensorClaim claim) {
  if (!claim.unreadable.ok() || array.fields().empty())
    return context_.model().AddTensor(std::move(claim));
  for (const NpyField& field : array.fields())
    RETURN_IF_ERROR(AddField(array, field, claim));
  return absl::OkStatus();
}

absl::Status ArrayAdder::AddField(const NpyArray& array, const NpyField& field,
                                  const TensorClaim& whole) {
  // Each axis of an array of strings is a level of lists.
  constexpr size_t kMostStringAxes = 32;
  ModelBuilder& model = context_.model();
  TensorClaim claim{.layout = {.dtype = field.descr.dtype,
                               .big_endian = field.descr.big_endian,
                               .shape = whole.layout.shape},
                    .declared_at = whole.declared_at};
  ASSIGN_OR_RETURN(
      claim.name,
      model.arena().Copy(absl::StrCat(whole.name, field.path), model.budget()));
  Shape& shape = claim.layout.shape;
  shape.insert(shape.end(), field.shape.begin(), field.shape.end());
  const bool is_text = field.descr.is_text() && shape.size() <= kMostStringAxes;
  if (!is_text && field.descr.dtype == DType::kUnknown) {
    claim.unreadable = UnsupportedNpyDType(field.descr_text);
    return model.AddTensor(std::move(claim), OnDuplicate::kRename);
  }

  ASSIGN_OR_RETURN(const Tensor bytes,
                   model.AddHeldTensor({.name = claim.name,
                                        .layout = array.BytesOf(field),
                                        .storage = whole.storage,
                                        .declared_at = whole.declared_at},
                                       /*listed=*/false));
  claim.unreadable = bytes.record().unreadable;
  if (claim.unreadable.ok()) {
    if (is_text)
      return metadata_->Add(model, claim.name, StringArray{bytes, field.descr});
    ASSIGN_OR_RETURN(
        claim.storage,
        model.AddDerivedStorage(input_, bytes.byte_length(),
                                objects::CopyingDecoder(bytes.record())));
  }
  return model.AddTensor(std::move(claim), OnDuplicate::kRename);
}

absl::Status ArrayAdder::AddObjects(
    TensorClaim claim, const Region& region,
    const std::shared_ptr<const Source>& inflated) {
  // An empty checkpoint's containers take memory too.
  RETURN_IF_ERROR(context_.budget().Charge(
      2 * sizeof(objects::Checkpoint) + 1024, "memory for arrays"));
  const auto checkpoint =
      std::make_shared<objects::Checkpoint>(context_.limits());
  if (inflated != nullptr)
    checkpoint->in_memory.emplace(region.source, inflated);
  objects::CheckpointReader reader(*checkpoint, context_.scan());
  const absl::StatusOr<objects::Ref> root = objects::ReadSave(reader, region);
  context_.findings().Add(root.status());
  // It stays listed, so that no conversion loses it unnoticed.
  if (!root.ok()) return context_.model().AddTensor(std::move(claim));
  checkpoint->root = *root;
  RETURN_IF_ERROR(objects::PublishBeneath(context_.model(), input_, *checkpoint,
                                          claim.name));
  return metadata_->Add(context_.model(), claim.name, checkpoint);
}

void ArrayAdder::Finish() {
  if (!metadata_->empty()) context_.model().AddDetails(std::move(metadata_));
}

}  // namespace tensorgate
