#include "model/builder.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "tensorgate/text.h"
#include "validators/layout.h"

namespace tensorgate {
namespace {

// The record, and its place in the list and the table with room to grow.
constexpr uint64_t kBytesPerTensor = sizeof(TensorRecord) + 64;

// The details of one of an archive's several models. They are hidden behind the
// member's name, because a format's own interface expects the whole model.
class MemberDetails final : public FormatDetails {
 public:
  MemberDetails(std::string_view name, std::shared_ptr<const ModelState> state)
      : name_(name), model_(std::move(state)) {}

  Value::Map Metadata(size_t max_list_items) const override {
    Value::Map own = model_.metadata(max_list_items);
    if (own.empty()) return {};
    return {{name_, std::move(own)}};
  }
  bool IsPlaceholder(std::string_view text) const override {
    return std::ranges::any_of(
        model_.state().details,
        [&](const auto& details) { return details->IsPlaceholder(text); });
  }
  Value::Map Operators() const override {
    Value::Map all;
    for (const auto& details : model_.state().details)
      std::ranges::move(details->Operators(), std::back_inserter(all));
    return all;
  }
  absl::Status VerifyChecksums() const override {
    for (const auto& details : model_.state().details)
      RETURN_IF_ERROR(details->VerifyChecksums());
    return absl::OkStatus();
  }

 private:
  std::string name_;
  Model model_;
};

}  // namespace

Input ModelBuilder::AddFile(OpenedFile file) {
  ModelFile& owned =
      state_->store->files.emplace_back(file, options().threads, scan_.reads);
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

absl::StatusOr<Storage*> ModelBuilder::AddDerivedStorage(const Input& input,
                                                         uint64_t length,
                                                         Decoder decoder) {
  ASSIGN_OR_RETURN(Storage* const storage, AddStorage(input, 0, length));
  storage->decoder = std::move(decoder);
  storage->is_derived = true;
  return storage;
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
  return budget().ChargeExpansion(
      record.storage->is_derived ? Expansion::kDerived : Expansion::kTensors,
      record.bytes, "the model's expanded size");
}

absl::Status ModelBuilder::ChargeName(std::string_view name,
                                      std::optional<uint64_t> offset) {
  // A name is escaped, compared and printed, and a checkpoint can build long
  // ones from a few bytes.
  constexpr uint64_t kWorkPerNameByte = 64;
  RETURN_IF_ERROR(budget().Check(&Limits::max_name_bytes, name.size(),
                                 "the size of its name", {offset, name}));
  return ChargeWork(name.size() * kWorkPerNameByte);
}

absl::StatusOr<const TensorRecord*> ModelBuilder::MakeRecord(
    TensorClaim& claim) {
  StableList<TensorRecord>& records = state_->store->records;
  if (records.size() == TensorList::kMaxSize)
    return Fault(rules::kOverLimit, "more tensors than can be held");
  RETURN_IF_ERROR(ChargeName(claim.name, claim.declared_at));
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

std::string ModelBuilder::WhereFirst(std::string_view name) const {
  const ModelFile& file =
      *tensors()[*state_->tensors.PositionOf(name)].record().storage->file;
  return &file == &state_->store->files.back() || !file.is_part()
             ? ""
             : absl::StrCat("; the first is in ", Quote(file.name()));
}

absl::Status ModelBuilder::MakeUnique(std::string_view& name, Place place) {
  if (!state_->tensors.PositionOf(name)) return absl::OkStatus();
  uint64_t& suffix = last_suffix_.try_emplace(name, 1).first->second;
  std::string fresh;
  do {
    fresh = absl::StrCat(name, "#", ++suffix);
  } while (state_->tensors.PositionOf(fresh));
  findings().Add(rules::kNameCollision,
                 absl::StrCat("a second tensor has this name, and is read as ",
                              Quote(fresh), WhereFirst(name)),
                 place);
  ASSIGN_OR_RETURN(name, arena().Copy(fresh, budget()));
  return absl::OkStatus();
}

absl::Status ModelBuilder::AddTensor(TensorClaim&& claim,
                                     OnDuplicate on_duplicate) {
  const std::string_view claimed_name = claim.name;
  const auto place = [&] { return Place{claim.declared_at, claimed_name}; };
  if (on_duplicate == OnDuplicate::kRename)
    RETURN_IF_ERROR(MakeUnique(claim.name, place()));
  ASSIGN_OR_RETURN(const TensorRecord* record, MakeRecord(claim));
  if (!state_->tensors.Add(Tensor({state_->store, record}))) {
    findings().Add(rules::kDuplicateName,
                   "duplicate tensor name" + WhereFirst(record->name), place());
  }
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

absl::Status ModelBuilder::Retain(const ModelState& member) {
  const CheckedU64 count(member.tensors.size());
  RETURN_IF_ERROR(budget().Check(&Limits::max_tensors,
                                 (count + tensors().size()).Saturated(),
                                 "the number of tensors"));
  RETURN_IF_ERROR(
      budget().Charge(count * kBytesPerTensor, "memory for tensors"));
  state_->store->members.push_back(member.store);
  state_->key_applied |= member.key_applied;
  state_->has_parts |= member.has_parts;
  return absl::OkStatus();
}

absl::Status ModelBuilder::Become(ModelState& member) {
  RETURN_IF_ERROR(Retain(member));
  for (Tensor tensor : member.tensors.all())
    state_->tensors.Add(std::move(tensor));
  state_->details = std::move(member.details);
  return absl::OkStatus();
}

absl::Status ModelBuilder::Include(const std::shared_ptr<ModelState>& member,
                                   std::string_view name) {
  RETURN_IF_ERROR(Retain(*member));
  for (const Tensor& tensor : member->tensors.all()) {
    TensorRecord& record = state_->store->records.Add() = tensor.record();
    ASSIGN_OR_RETURN(
        record.name,
        arena().Copy(absl::StrCat(name, "/", tensor.name()), budget()));
    RETURN_IF_ERROR(ChargeName(record.name, std::nullopt));
    RETURN_IF_ERROR(MakeUnique(record.name, {.tensor = record.name}));
    state_->tensors.Add(Tensor({state_->store, &record}));
  }
  AddDetails(std::make_unique<MemberDetails>(name, member));
  return absl::OkStatus();
}

}  // namespace tensorgate
