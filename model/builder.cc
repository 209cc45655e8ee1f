#include "model/builder.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/layout.h"

namespace tensorgate {
namespace {

// The record, and its place in the list and the table with room to grow.
constexpr uint64_t kBytesPerTensor = sizeof(TensorRecord) + 64;

}  // namespace

Input ModelBuilder::AddFile(OpenedFile file) {
  ModelFile& owned = state_->store->files.emplace_back(file.path, file.source,
                                                       options().threads);
  if (no_storage_ == nullptr) {
    Storage& empty = state_->store->storages.emplace_back();
    empty.file = &owned;
    no_storage_ = &empty;
  }
  return {std::move(file), &owned};
}

absl::StatusOr<Storage*> ModelBuilder::AddStorage(const Input& input,
                                                  uint64_t offset,
                                                  uint64_t length) {
  RETURN_IF_ERROR(budget().Charge(sizeof(Storage), "memory for storages"));
  Storage& storage = state_->store->storages.emplace_back();
  storage.file = input.file;
  storage.offset = offset;
  storage.length = length;
  return &storage;
}

absl::Status ModelBuilder::ReserveTensors(uint64_t count) {
  const uint64_t total =
      (CheckedU64(count) + state_->tensors.size()).Saturated();
  RETURN_IF_ERROR(
      budget().Check(&Limits::max_tensors, total, "the number of tensors"));
  // Only for the first file: exact reservations shard by shard are quadratic.
  if (state_->tensors.size() == 0 &&
      total <= budget().unspent() / kBytesPerTensor) {
    state_->tensors.Reserve(total);
    state_->store->records.Reserve(total);
  }
  return absl::OkStatus();
}

absl::Status ModelBuilder::Validate(const TensorRecord& record) {
  const Layout& layout = record.layout;
  RETURN_IF_ERROR(
      budget().Check(&Limits::max_rank, layout.shape.size(), "its rank"));
  // Every read of a missing or short storage fails, so any view of it is safe.
  const absl::Status valid = ValidateLayout(
      layout, record.storage->fault.ok() ? record.storage->length : UINT64_MAX);
  if (!valid.ok()) return InStorage(*record.storage, valid);
  CheckedU64 decoded(record.bytes);
  if (record.storage->decoder && record.bytes > 0) {
    const uint64_t extent = *ExtentBytes(layout);
    if (!IsContiguous(layout)) {
      RETURN_IF_ERROR(budget().Check(&Limits::max_memory_bytes, extent,
                                     "decoding this strided view"));
    }
    // A read decodes the storage from its start up to the view's end. That
    // costs less than writing as many bytes, but if it were free, many small
    // views could make a conversion quadratic.
    decoded +=
        (CheckedU64(layout.byte_offset) + extent).Saturated() / kFreeExpansion;
  }
  return budget().ChargeExpansion(Expansion::kTensors, decoded,
                                  "the model's expanded size");
}

absl::StatusOr<const TensorRecord*> ModelBuilder::MakeRecord(
    TensorClaim& claim) {
  StableList<TensorRecord>& records = state_->store->records;
  if (records.size() == TensorList::kMaxSize)
    return Fault(rules::kOverLimit, "more tensors than can be held");
  const size_t rank = claim.layout.shape.size();
  RETURN_IF_ERROR(budget().Check(&Limits::max_tensors, records.size() + 1,
                                 "the number of tensors"));
  RETURN_IF_ERROR(
      budget().Charge(kBytesPerTensor + (rank > kInlineRank ? 16 * rank : 0),
                      "memory for tensors"));
  TensorRecord& record = records.Add();
  record.name = claim.name;
  record.layout = std::move(claim.layout);
  record.storage = claim.storage != nullptr ? claim.storage : no_storage_;
  record.elements = Product(record.layout.shape).ToOptional().value_or(0);
  record.bytes = ByteLength(record.layout.dtype, record.elements).value_or(0);
  record.unreadable =
      claim.unreadable.ok() ? Validate(record) : std::move(claim.unreadable);
  if (!record.unreadable.ok())
    findings().Add(At(record.unreadable, {claim.declared_at, claim.name}));
  return &record;
}

absl::StatusOr<std::string_view> ModelBuilder::FreshName(
    std::string_view taken) {
  uint64_t& suffix = last_suffix_.try_emplace(taken, 1).first->second;
  std::string name;
  do {
    name = absl::StrCat(taken, "#", ++suffix);
  } while (state_->tensors.PositionOf(name));
  return arena().Copy(name, budget());
}

absl::Status ModelBuilder::AddTensor(TensorClaim&& claim,
                                     OnDuplicate on_duplicate) {
  const std::string_view claimed_name = claim.name;
  const auto place = [&] { return Place{claim.declared_at, claimed_name}; };
  if (on_duplicate == OnDuplicate::kRename &&
      state_->tensors.PositionOf(claim.name)) {
    ASSIGN_OR_RETURN(claim.name, FreshName(claim.name));
    findings().Add(
        rules::kNameCollision,
        absl::StrCat("a second tensor has this name, and is read as ",
                     Quote(claim.name)),
        place());
  }
  ASSIGN_OR_RETURN(const TensorRecord* record, MakeRecord(claim));
  if (!state_->tensors.Add(Tensor({state_->store, record})))
    findings().Add(rules::kDuplicateName, "duplicate tensor name", place());
  return absl::OkStatus();
}

absl::StatusOr<Tensor> ModelBuilder::AddHeldTensor(TensorClaim&& claim,
                                                   bool listed) {
  if (listed) {
    RETURN_IF_ERROR(AddTensor(std::move(claim), OnDuplicate::kRename));
    return tensors().back();
  }
  ASSIGN_OR_RETURN(const TensorRecord* record, MakeRecord(claim));
  return Tensor({state_->store, record});
}

}  // namespace tensorgate
