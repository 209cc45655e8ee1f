#ifndef TENSORGATE_OBJECTS_TENSOR_MAKER_H_
#define TENSORGATE_OBJECTS_TENSOR_MAKER_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "model/builder.h"
#include "objects/checkpoint.h"
#include "objects/pickled_tensor.h"
#include "objects/stored_forms.h"
#include "validators/pickle/arrays.h"

namespace tensorgate::objects {

// Turns a checkpoint's pickled tensors into the model's validated ones.
class TensorMaker {
 public:
  TensorMaker(ModelBuilder& model, const Input& input, Checkpoint& checkpoint)
      : model_(model),
        input_(input),
        checkpoint_(checkpoint),
        made_(checkpoint.graph().calls.size() + checkpoint.referents.size()),
        used_storages_(checkpoint.storages.size()) {}

  // `ref` passes IsTensor(). Only a tensor that is `listed` is one of the
  // model's. Fails only over a limit: a bad tensor is a finding.
  absl::Status Add(std::string_view name, Ref ref, bool listed);

  // Lists the parts of a record array or a masked one, and returns whether
  // `ref` is one whose parts are all tensors. In array_fields.cc.
  absl::StatusOr<bool> AddFields(std::string_view name, Ref ref);

  // Reports a jagged tensor whose offsets leave its values. In
  // composite_tensors.cc.
  void CheckJagged(Ref ref);

  // Whether a call or a persistent id has gone into a tensor, if only as a part
  // or an inner layer.
  bool WasMade(Ref ref) const { return made_[SlotOf(ref)]; }

  // Whether this storage is in the file and no tensor uses it. It is then
  // marked as used, so that it is counted only once.
  bool TakeIdleStorage(uint32_t index);

  // Reports damage to the storages without a tensor, which would otherwise have
  // reported it.
  void ReportIdleStorages();

  StoredForms TakeForms() { return std::move(forms_); }

 private:
  size_t SlotOf(Ref ref) const {
    return ref.index() +
           (ref.is(Kind::kCall) ? checkpoint_.referents.size() : 0);
  }
  absl::Status Describe(Ref ref, bool may_be_composite, TensorClaim& out);
  absl::Status DescribeDense(const PickledTensor& pickled, TensorClaim& out);
  absl::Status DescribeArray(const PickledTensor& pickled, TensorClaim& out);
  absl::Status AddField(std::string_view name, const pickle::ArrayParts& parts,
                        uint64_t item_bytes, const pickle::RecordField& field);
  // Finds the storage, and checks a layout that counts from the view's start.
  absl::Status PlaceIn(const StorageView& view, TensorClaim& out);
  absl::StatusOr<const Storage*> StorageOf(StorageRecord& record);
  absl::StatusOr<Storage*> StorageAt(const Source& source, uint64_t offset,
                                     uint64_t length);

  // In composite_tensors.cc. A tensor that is valid and has no dense form fails
  // with `unreadable-tensor`.
  absl::Status DescribeComposite(const PickledTensor& pickled,
                                 TensorClaim& out);
  absl::Status DescribeSparse(const PickledTensor& pickled, TensorClaim& out);
  absl::Status CheckNested(const PickledTensor& pickled, TensorClaim& out);
  absl::Status CheckJaggedParts(Ref ref);
  absl::StatusOr<Tensor> MakePart(std::string_view name, Ref ref);
  absl::StatusOr<Tensor> HoldPart(TensorClaim&& claim);
  // Gives `out` the storage that `decoder` computes, if there is room for it.
  absl::Status Derive(std::string_view what, Decoder decoder, TensorClaim& out);
  static absl::Status OnlyListed(std::string_view what);

  // In quantized_tensors.cc.
  absl::Status DescribeQuantized(const PickledTensor& pickled,
                                 TensorClaim& out);
  absl::Status ReadQuantizer(std::string_view name, Ref ref,
                             QuantizedForm& form);
  absl::StatusOr<QuantizerTable> MakeTable(std::string_view name, Ref ref,
                                           uint64_t channels);

  ModelBuilder& model_;
  const Input& input_;
  Checkpoint& checkpoint_;
  std::vector<bool> made_;
  std::vector<bool> used_storages_;
  absl::flat_hash_map<Ref, const Storage*> arrays_;
  StoredForms forms_;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_TENSOR_MAKER_H_
