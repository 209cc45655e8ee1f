// Checks each PickledTensor against its storage, and adds it to the model.
// _rebuild_tensor() in torch/_utils.py passes the file's offset, shape and
// strides straight to Tensor.set_(), so all three are untrusted.

#include "objects/tensor_maker.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/values.h"
#include "tensorgate/text.h"
#include "validators/layout.h"

namespace tensorgate::objects {
namespace {

// torch counts float4_e2m1fn_x2 in pairs, and safetensors in single values.
absl::Status UnpackPairs(Layout& layout) {
  const bool contiguous = IsContiguous(layout);
  if (layout.shape.empty()) layout.shape.push_back(1);
  layout.shape.back() *= 2;
  layout.strides.clear();
  return contiguous
             ? absl::OkStatus()
             : Fault(rules::kUnsupportedDType,
                     "a strided view of packed F4 values cannot be read");
}

// The size of the units whose bytes a change of byte order reverses.
int SwappedBytes(const pickle::ElementType& element) {
  const bool is_pair = Info(element.dtype).kind == DTypeKind::kComplex;
  return is_pair ? element.bytes / 2 : element.bytes;
}

}  // namespace

absl::Status TensorMaker::Add(std::string_view name, Ref ref, bool listed) {
  TensorClaim claim;
  ASSIGN_OR_RETURN(claim.name, model_.arena().Copy(name, model_.budget()));
  claim.unreadable = Describe(ref, /*may_be_composite=*/true, claim);
  ASSIGN_OR_RETURN(Tensor tensor,
                   model_.AddHeldTensor(std::move(claim), listed));
  return model_.budget().Append(checkpoint_.tensors,
                                std::pair(ref, std::move(tensor)),
                                "memory for tensors");
}

absl::Status TensorMaker::Describe(Ref ref, bool may_be_composite,
                                   TensorClaim& out) {
  PickledTensor pickled;
  absl::Status read =
      ReadPickledTensor(checkpoint_, ref, model_.budget(), pickled);
  for (const Ref layer : pickled.layers) made_[SlotOf(layer)] = true;
  if (pickled.view) used_storages_[pickled.view->storage] = true;
  out.layout = {.dtype = pickled.dtype,
                .big_endian = pickled.big_endian,
                .negated = pickled.negated,
                .conjugated = pickled.conjugated,
                .shape = pickled.geometry.shape,
                .strides = pickled.geometry.strides};
  if (!read.ok()) return read;
  if (pickled.converted_to != nullptr) {
    model_.findings().Add(rules::kStoredDType,
                          absl::StrCat("is stored as ", pickled.dtype,
                                       ", and torch.load would convert it to ",
                                       pickled.converted_to->name),
                          {.tensor = out.name});
  }
  // torch.load swaps bytes by the type of the storage, before it knows the type
  // of the tensor.
  if (pickled.view && pickled.big_endian &&
      SwappedBytes(*pickled.view->element) != SwappedBytes(*pickled.element)) {
    model_.findings().Add(
        rules::kByteOrderDiffers,
        absl::StrCat("is big-endian ", pickled.element->name,
                     " in a storage of ", pickled.view->element->name,
                     ", so torch.load would give other values"),
        {.tensor = out.name});
  }
  if (pickled.form == PickledTensor::Form::kDense)
    return pickled.bytes ? DescribeArray(pickled, out)
                         : DescribeDense(pickled, out);
  return may_be_composite ? DescribeComposite(pickled, out)
                          : Fault(rules::kTorchFeature,
                                  "one of its parts is not a dense tensor");
}

absl::Status TensorMaker::DescribeDense(const PickledTensor& pickled,
                                        TensorClaim& out) {
  Layout& layout = out.layout;
  if (layout.dtype == DType::kUnknown) {
    return Fault(rules::kUnsupportedDType,
                 absl::StrCat("elements of type torch.", pickled.element->name,
                              " cannot be read"));
  }
  if (pickled.element->quantized_values > 1) layout.dtype = DType::kU8;
  if (layout.dtype == DType::kF4) RETURN_IF_ERROR(UnpackPairs(layout));
  // Slicing can leave an empty view's offset past the end of its storage.
  const bool is_empty = std::ranges::count(layout.shape, 0) > 0;
  layout.byte_offset =
      is_empty ? 0
               : (CheckedU64(pickled.geometry.offset) * pickled.element->bytes)
                     .Saturated();
  return PlaceIn(*pickled.view, out);
}

absl::Status TensorMaker::PlaceIn(const StorageView& view, TensorClaim& out) {
  StorageRecord& record = checkpoint_.storages[view.storage];
  ASSIGN_OR_RETURN(out.storage, StorageOf(record));
  if (!record.tensor) record.tensor = out.name;
  // The model checks every layout against its whole storage, so only a part of
  // a storage needs a check here.
  if (view.byte_length == out.storage->length && out.storage->fault.ok())
    return absl::OkStatus();
  RETURN_IF_ERROR(
      InStorage(*out.storage, ValidateLayout(out.layout, view.byte_length)));
  out.layout.byte_offset += view.byte_offset;
  return InStorage(*out.storage, out.storage->fault);
}

absl::Status TensorMaker::DescribeArray(const PickledTensor& pickled,
                                        TensorClaim& out) {
  const Storage*& storage = arrays_[*pickled.bytes];
  if (storage == nullptr) {
    const std::optional<Bytes> bytes = Bytes::Find(checkpoint_, *pickled.bytes);
    if (!bytes)
      return Fault(rules::kTorchTensor,
                   "is a NumPy array whose data is not bytes");
    if (const pickle::Blob& blob = bytes->blob(); blob.source != nullptr) {
      ASSIGN_OR_RETURN(storage,
                       StorageAt(*blob.source, blob.offset, blob.length));
    } else {
      ASSIGN_OR_RETURN(Buffer buffer, bytes->ToBuffer(model_.budget()));
      ASSIGN_OR_RETURN(Storage * decoded,
                       model_.AddStorage(input_, 0, buffer.size()));
      decoded->in_memory = MemorySource::Owning(std::move(buffer));
      storage = decoded;
    }
  }
  out.storage = storage;
  return ValidateByteLength(out.layout.dtype, out.layout.shape,
                            storage->length);
}

absl::StatusOr<Storage*> TensorMaker::StorageAt(const Source& source,
                                                uint64_t offset,
                                                uint64_t length) {
  ASSIGN_OR_RETURN(Storage * storage,
                   model_.AddStorage(input_, offset, length));
  if (const auto found = checkpoint_.in_memory.find(&source);
      found != checkpoint_.in_memory.end())
    storage->in_memory = found->second;
  return storage;
}

absl::StatusOr<const Storage*> TensorMaker::StorageOf(StorageRecord& record) {
  if (record.storage != nullptr) return record.storage;
  ASSIGN_OR_RETURN(
      Storage * storage,
      StorageAt(record.source != nullptr ? *record.source : *input_.source,
                record.offset, record.bytes));
  ASSIGN_OR_RETURN(storage->name,
                   model_.arena().Copy(record.key, model_.budget()));
  if (record.source == nullptr)
    storage->fault = Fault(rules::kMissingStorage, "missing from the file");
  return record.storage = storage;
}

bool TensorMaker::TakeIdleStorage(uint32_t index) {
  if (used_storages_[index]) return false;
  used_storages_[index] = true;
  const StorageRecord& record = checkpoint_.storages[index];
  return record.source != nullptr || record.storage != nullptr;
}

void TensorMaker::ReportIdleStorages() {
  for (StorageRecord& record : checkpoint_.storages) {
    if (record.tensor) continue;
    const absl::StatusOr<const Storage*> storage = StorageOf(record);
    model_.findings().Add(storage.ok() ? InStorage(**storage, (*storage)->fault)
                                       : storage.status());
  }
}

}  // namespace tensorgate::objects
