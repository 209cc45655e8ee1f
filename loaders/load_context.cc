#include "loaders/load_context.h"

#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "loaders/repeats.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Remembers a failed read. Detection takes one for "not this format", and a
// file that was judged on less than all of its bytes must not pass.
class FailureRecorder final : public WrappedSource {
 public:
  using WrappedSource::WrappedSource;

  // Once the loader is done.
  const absl::Status& failure() const { return failure_; }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    absl::Status status = inner().ReadAt(offset, out);
    if (!status.ok()) std::call_once(failed_, [&] { failure_ = status; });
    return status;
  }

  mutable std::once_flag failed_;
  mutable absl::Status failure_;
};

}  // namespace

LoadContext::LoadContext(const ScanContext& scan, const LoadMode& mode,
                         const Resolver& resolver)
    : scan_(scan), mode_(mode), resolver_(resolver) {
  if (options().ignore_trailing_bytes)
    findings().LowerToWarning(rules::kTrailingBytes);
}

absl::Status LoadContext::RunUnlessRepeated(const Input& input, Loader load) {
  if (scan_.depth > 0) return load(input);
  Repeats* const repeats = mode_.repeats;
  if (repeats != nullptr) RETURN_IF_ERROR(repeats->CheckAllowed(input.stamp));
  // A file's siblings are loaded within its own loader, and count by
  // themselves.
  const auto unnoted = [this] { return CurrentWork() - noted_work_; };
  const WorkTotals before = unnoted();
  if (!input.stamp || inputs_.insert(*input.stamp).second)
    budget().AddInput(input.source->size(), input.hole_bytes);
  absl::Status loaded = load(input);
  const WorkTotals own = unnoted() - before;
  noted_work_ = noted_work_ + own;
  if (repeats != nullptr) repeats->NoteLook(input.stamp, own);
  return loaded;
}

bool LoadContext::Run(OpenedFile file, Loader load) {
  const auto recorder =
      std::make_shared<FailureRecorder>(std::move(file.source));
  file.source = recorder;
  const absl::Status loaded =
      RunUnlessRepeated(model_.AddFile(std::move(file)), load);
  Fail(loaded);
  if (const Rule* rule = RuleOf(recorder->failure());
      rule != nullptr && !findings().Has(*rule))
    Fail(recorder->failure());
  return loaded.ok();
}

void LoadContext::WithMainFile(OpenedFile file, Loader load) {
  model_.state()->report.path = current_path_ = file.path;
  Run(std::move(file), load);
}

bool LoadContext::WithSibling(std::string_view relative_path, Loader load) {
  absl::Status allowed =
      budget().Check(&Limits::max_files, ++siblings_, "the number of files");
  allowed.Update(CheckWork());
  absl::StatusOr<OpenedFile> file =
      allowed.ok() ? resolver_.Open(relative_path) : allowed;
  if (!file.ok()) {
    Fail(file.status());
    return false;
  }
  return WithOpenedSibling(relative_path, *std::move(file),
                           [&](const Input& input) {
                             return LoadShard(relative_path, input, load);
                           });
}

absl::Status LoadContext::LoadShard(std::string_view relative_path,
                                    const Input& input, Loader load) {
  if (!input.stamp) return load(input);
  const auto [first, is_new] =
      shard_names_.try_emplace(*input.stamp, relative_path);
  if (!is_new) {
    return Fault(
        rules::kDuplicateName,
        absl::StrCat("this shard is the same file as ", Quote(first->second)));
  }
  if (mode_.repeats == nullptr || !mode_.verify_payloads) return load(input);
  const uint64_t errors_before = findings().total_errors();
  mode_.verify_payloads = !mode_.repeats->IsVerified(input.stamp);
  absl::Status loaded = load(input);
  mode_.verify_payloads = true;
  if (loaded.ok() && findings().total_errors() == errors_before &&
      CheckWork().ok())
    mode_.repeats->NoteVerified(input.stamp);
  return loaded;
}

bool LoadContext::WithOpenedSibling(std::string_view relative_path,
                                    OpenedFile file, Loader load) {
  model_.state()->report.parts.push_back(file.path);
  model_.state()->has_parts = true;
  std::string outer_file = findings().SetFile(std::string(relative_path));
  std::string outer_path = std::exchange(current_path_, file.path);
  const bool loaded = Run(std::move(file), [&](const Input& input) {
    input.file->MarkAsPart();
    absl::Status status = load(input);
    if (mode_.close_siblings) input.file->Close();
    return status;
  });
  findings().SetFile(std::move(outer_file));
  current_path_ = std::move(outer_path);
  return loaded;
}

void LoadContext::Fail(const absl::Status& fault) {
  findings().Add(fault);
  if (failure_.ok()) failure_ = Located(current_path_, fault);
}

void LoadContext::FailWith(const Finding& finding) {
  if (failure_.ok()) failure_ = Located(current_path_, finding);
}

absl::Status LoadContext::CheckOptionsApplied() const {
  for (const std::string& name : options().allow_globals) {
    if (name.find_first_of("*?[") == std::string::npos) continue;
    return Fault(rules::kWildcardGlobal,
                 absl::StrCat("cannot admit ", Quote(name),
                              ": --allow-global takes exact names only"));
  }
  if (!options().key || model_.state()->key_applied) return absl::OkStatus();
  return Fault(rules::kKeyUnsupported,
               absl::StrCat("cannot select ", Quote(*options().key),
                            ": --key is for PyTorch checkpoints and pickles, "
                            "and the format is ",
                            model_.state()->report.format));
}

LoadContext::Result LoadContext::Finish() && {
  // A file that is no model, or is refused anyway, has more to say than this.
  if (scan_.depth == 0 && failure_.ok() && findings().refusal() == nullptr)
    Fail(CheckOptionsApplied());
  model_.state()->memory_bytes = budget().used();
  FileReport& report = model_.state()->report;
  report.findings = findings().list();
  report.verdict = findings().verdict();
  report.tensor_count = model_.state()->tensors.size();
  Result result{{report, detected_, holds_no_model_, has_unlisted_arrays_},
                Model(model_.state()),
                model_.state()};
  if (const Finding* refusal = findings().refusal()) {
    result.model = Located(report.path, *refusal);
  } else if (!failure_.ok()) {
    result.model = failure_;
  }
  return result;
}

}  // namespace tensorgate
