#include "loaders/load_context.h"

#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/layout.h"

namespace tensorgate {

namespace {

// The record, and its place in the list and the table with room to grow.
constexpr uint64_t kBytesPerTensor = sizeof(TensorRecord) + 64;

// Remembers a failed read. Sniffing takes one for "not this format", and a file
// that was judged on less than all of its bytes must not pass.
class WatchedSource final : public Source {
 public:
  explicit WatchedSource(std::shared_ptr<const Source> inner)
      : inner_(std::move(inner)) {}

  uint64_t size() const override { return inner_->size(); }
  // Once the loader is done.
  const absl::Status& failure() const { return failure_; }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    absl::Status status = inner_->ReadAt(offset, out);
    if (!status.ok()) std::call_once(failed_, [&] { failure_ = status; });
    return status;
  }

  std::shared_ptr<const Source> inner_;
  mutable std::once_flag failed_;
  mutable absl::Status failure_;
};

}  // namespace

LoadContext::LoadContext(const OpenOptions& options, const LoadMode& mode,
                         const Resolver& resolver)
    : options_(options),
      mode_(mode),
      resolver_(resolver),
      budget_(options.limits) {
  if (options.ignore_trailing_bytes)
    findings_.LowerToWarning(rules::kTrailingBytes);
}

Input LoadContext::Adopt(OpenedFile file) {
  budget_.AddInput(file.source->size());
  const Source* const unwatched = file.source.get();
  file.source = std::make_shared<WatchedSource>(std::move(file.source));
  // Details may point to the loader's source, so a pin keeps that alive too.
  ModelFile& owned = state_->store->files.emplace_back(
      file.path, std::shared_ptr<const Source>(file.source, unwatched),
      options_.threads);
  return {std::move(file), &owned};
}

bool LoadContext::Run(Loader load, const Input& input) {
  const auto* watched = static_cast<const WatchedSource*>(input.source.get());
  const absl::Status loaded = load(input);
  Fail(loaded);
  if (const Rule* rule = RuleOf(watched->failure());
      rule != nullptr && !findings_.Has(*rule))
    Fail(watched->failure());
  if (mode_.on_file) mode_.on_file(input, findings_);
  return loaded.ok();
}

void LoadContext::WithMainFile(OpenedFile file, Loader load) {
  state_->report.path = current_path_ = file.path;
  const Input input = Adopt(std::move(file));
  Storage& empty = state_->store->storages.emplace_back();
  empty.file = input.file;
  no_storage_ = &empty;
  Run(load, input);
}

bool LoadContext::WithSibling(std::string_view relative_path, Loader load) {
  const absl::Status allowed =
      budget_.Check(&Limits::max_files, ++siblings_, "the number of files");
  absl::StatusOr<OpenedFile> file =
      allowed.ok() ? resolver_.Open(relative_path) : allowed;
  if (!file.ok()) {
    Fail(file.status());
    return false;
  }
  return WithOpenedSibling(relative_path, *std::move(file), load);
}

bool LoadContext::WithOpenedSibling(std::string_view relative_path,
                                    OpenedFile file, Loader load) {
  state_->report.parts.push_back(file.path);
  const Input input = Adopt(std::move(file));
  input.file->MarkAsPart();
  std::string outer_file = findings_.SetFile(std::string(relative_path));
  std::string outer_path = std::exchange(current_path_, input.path);
  const bool loaded = Run(load, input);
  if (mode_.close_siblings) input.file->Close();
  findings_.SetFile(std::move(outer_file));
  current_path_ = std::move(outer_path);
  return loaded;
}

void LoadContext::Fail(const absl::Status& fault) {
  if (findings_.Add(fault)) return;
  if (failure_.ok()) failure_ = Located(current_path_, fault);
}

absl::StatusOr<Storage*> LoadContext::AddStorage(const Input& input,
                                                 uint64_t offset,
                                                 uint64_t length) {
  RETURN_IF_ERROR(budget_.Charge(sizeof(Storage), "memory for storages"));
  Storage& storage = state_->store->storages.emplace_back();
  storage.file = input.file;
  storage.offset = offset;
  storage.length = length;
  return &storage;
}

absl::Status LoadContext::ReserveTensors(uint64_t count) {
  const uint64_t total =
      (CheckedU64(count) + state_->tensors.size()).Saturated();
  RETURN_IF_ERROR(
      budget_.Check(&Limits::max_tensors, total, "the number of tensors"));
  // Only for the first file: exact reservations shard by shard are quadratic.
  const uint64_t unspent = limits().max_memory_bytes - budget_.used();
  if (state_->tensors.size() == 0 && total <= unspent / kBytesPerTensor) {
    state_->tensors.Reserve(total);
    state_->store->records.Reserve(total);
  }
  return absl::OkStatus();
}

absl::Status LoadContext::Validate(const TensorRecord& record) {
  const Layout& layout = record.layout;
  RETURN_IF_ERROR(
      budget_.Check(&Limits::max_rank, layout.shape.size(), "its rank"));
  // Every read of a missing or short storage fails, so any view of it is safe.
  const absl::Status valid = ValidateLayout(
      layout, record.storage->fault.ok() ? record.storage->length : UINT64_MAX);
  if (!valid.ok()) return InStorage(*record.storage, valid);
  CheckedU64 decoded = decoded_bytes_ + record.bytes;
  if (record.storage->decoder && record.bytes > 0) {
    const uint64_t extent = *ExtentBytes(layout);
    if (!IsContiguous(layout)) {
      RETURN_IF_ERROR(budget_.Check(&Limits::max_memory_bytes, extent,
                                    "decoding this strided view"));
    }
    // Each read decodes all that precedes its end. That is cheap next to
    // writing, but must not be free, or views could make a conversion
    // quadratic.
    decoded +=
        (CheckedU64(layout.byte_offset) + extent).Saturated() / kFreeExpansion;
  }
  RETURN_IF_ERROR(budget_.CheckExpansion(decoded, "the model's expanded size"));
  decoded_bytes_ = decoded;
  return absl::OkStatus();
}

absl::StatusOr<const TensorRecord*> LoadContext::MakeRecord(
    TensorClaim& claim) {
  StableList<TensorRecord>& records = state_->store->records;
  if (records.size() == TensorList::kMaxSize)
    return Fault(rules::kOverLimit, "more tensors than can be held");
  const size_t rank = claim.layout.shape.size();
  RETURN_IF_ERROR(budget_.Check(&Limits::max_tensors, records.size() + 1,
                                "the number of tensors"));
  RETURN_IF_ERROR(
      budget_.Charge(kBytesPerTensor + (rank > kInlineRank ? 16 * rank : 0),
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
    findings_.Add(At(record.unreadable, {claim.declared_at, claim.name}));
  return &record;
}

absl::StatusOr<std::string_view> LoadContext::FreshName(
    std::string_view taken) {
  uint64_t& suffix = last_suffix_.try_emplace(taken, 1).first->second;
  std::string name;
  do {
    name = absl::StrCat(taken, "#", ++suffix);
  } while (state_->tensors.PositionOf(name));
  return arena().Copy(name, budget_);
}

absl::Status LoadContext::AddTensor(TensorClaim&& claim,
                                    OnDuplicate on_duplicate) {
  const std::string_view claimed_name = claim.name;
  const auto place = [&] { return Place{claim.declared_at, claimed_name}; };
  if (on_duplicate == OnDuplicate::kRename &&
      state_->tensors.PositionOf(claim.name)) {
    ASSIGN_OR_RETURN(claim.name, FreshName(claim.name));
    findings_.Add(rules::kNameCollision,
                  absl::StrCat("a second tensor has this name, and is read as ",
                               Quote(claim.name)),
                  place());
  }
  ASSIGN_OR_RETURN(const TensorRecord* record, MakeRecord(claim));
  if (!state_->tensors.Add(Tensor({state_->store, record})))
    findings_.Add(rules::kDuplicateName, "duplicate tensor name", place());
  return absl::OkStatus();
}

absl::StatusOr<Tensor> LoadContext::Keep(TensorClaim&& claim, bool listed) {
  if (listed) {
    RETURN_IF_ERROR(AddTensor(std::move(claim), OnDuplicate::kRename));
    return tensors().back();
  }
  ASSIGN_OR_RETURN(const TensorRecord* record, MakeRecord(claim));
  return Tensor({state_->store, record});
}

absl::Status LoadContext::CheckOptionsApplied() const {
  for (const std::string& name : options_.allow_globals) {
    if (name.find_first_of("*?[") == std::string::npos) continue;
    return Fault(rules::kWildcardGlobal,
                 absl::StrCat("cannot admit ", Quote(name),
                              ": --allow-global takes exact names only"));
  }
  if (!options_.key || key_applied_) return absl::OkStatus();
  return Fault(rules::kKeyUnsupported,
               absl::StrCat("cannot select ", Quote(*options_.key),
                            ": --key is for PyTorch checkpoints and pickles, "
                            "and the format is ",
                            state_->report.format));
}

LoadContext::Result LoadContext::Finish() && {
  // A file that is no model, or is refused anyway, has more to say than this.
  if (failure_.ok() && findings_.refusal() == nullptr)
    Fail(CheckOptionsApplied());
  FileReport& report = state_->report;
  report.findings = findings_.list();
  report.verdict = findings_.verdict();
  report.tensor_count = state_->tensors.size();
  if (const Finding* refusal = findings_.refusal())
    return {report, Located(report.path, *refusal)};
  if (!failure_.ok()) return {report, failure_};
  return {report, Model(state_)};
}

}  // namespace tensorgate
