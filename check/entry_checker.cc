#include "check/entry_checker.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/rules/common.h"
#include "base/status_macros.h"
#include "check/values.h"
#include "io/real_path.h"
#include "loaders/format_table.h"
#include "loaders/load.h"
#include "loaders/not_models.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

bool MayHaveParts(const OpenedFile& file) {
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  const ByteSpan head = file.source->ReadUpTo(0, buffer).value_or(ByteSpan());
  const Format* format =
      head.empty() ? nullptr : DetectFormat({head, *file.source}, file.path);
  return format != nullptr && format->parts != Parts::kNone;
}

// The context for a second look at a file that has been loaded.
class SecondLook {
 public:
  SecondLook(const OpenOptions& options, const OpenedFile& file)
      : budget_(options.limits),
        scan_(OutermostScan(options, budget_, findings_)) {
    budget_.AddInput(file.source->size());
  }

  const ScanContext& scan() const { return scan_; }

 private:
  Budget budget_;
  Findings findings_;
  ScanContext scan_;
};

// Whether the shard, loaded alone, shows a danger through some other loader
// that its owner has not already reported for it.
bool HasDangerBeyond(const Entry& shard, const Entry& owner) {
  return std::ranges::any_of(shard.report.findings, [&](const Finding& own) {
    return IsOfAnotherLoader(*own.rule) &&
           std::ranges::none_of(
               owner.report.findings, [&](const Finding& known) {
                 return known.rule == own.rule &&
                        LocationOf(std::string(FolderPrefix(owner.file.path)) +
                                   known.file) == shard.file.location;
               });
  });
}

void Dismiss(Entry& entry, Entry::State state) {
  entry.state = state;
  entry.report = {.path = entry.file.path};
}

}  // namespace

absl::StatusOr<OpenedFile> EntryChecker::Open(const Entry& entry) const {
  RETURN_IF_ERROR(shares_.meter().CheckNotCancelled());
  ASSIGN_OR_RETURN(OpenedFile file, OpenFound(entry.file));
  return Metered(std::move(file), shares_);
}

void EntryChecker::CheckModel(Entry& entry, const OpenedFile& file) const {
  const PoolingResolver resolver(file, options_.open.roots, shares_);
  const LoadMode mode{.verify_payloads = !options_.quick,
                      .close_siblings = !options_.values};
  LoadContext::Result loaded = Load(file, resolver, options_.open, mode);
  entry.state = Entry::State::kChecked;
  entry.report = std::move(loaded.report);
  entry.format = loaded.format;
  entry.holds_no_model = loaded.holds_no_model;
  if (options_.values && loaded.model.ok()) {
    Findings findings;
    CheckValues(*loaded.model, options_.open.threads, findings);
    entry.Add(findings);
  }
  entry.parts = resolver.opened();
  entry.names_files = resolver.was_asked();
}

void EntryChecker::OpenAndCheck(Entry& entry) const {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (file.ok()) return CheckModel(entry, *file);
  entry.state = Entry::State::kChecked;
  // A file that was deleted during the walk is not an error, unless the user
  // named it or its extension says that it was a model.
  const bool vanished = absl::IsNotFound(file.status()) && !entry.file.named &&
                        !HasModelExtension(entry.file.path);
  if (!vanished) entry.Add(file.status());
}

void EntryChecker::CheckIfItMayHaveParts(Entry& entry) const {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (file.ok() && MayHaveParts(*file)) CheckModel(entry, *file);
}

void EntryChecker::CheckAlone(Entry& entry) const {
  if (entry.state == Entry::State::kPending) OpenAndCheck(entry);
  if (entry.file.named) return;
  if (IsPlainlyNoModel(entry.file.path, entry.outcome())) {
    Dismiss(entry, Entry::State::kSkipped);
  } else if (entry.report.verdict != Verdict::kOk) {
    DismissIfNoModel(entry);
  }
}

void EntryChecker::DismissIfNoModel(Entry& entry) const {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (!file.ok()) return;
  const std::optional<NoModel> no_model =
      AsNoModel(SecondLook(options_.open, *file).scan(), *file, entry.report);
  if (!no_model) return;
  Dismiss(entry, Entry::State::kSkipped);
  entry.Add(no_model->findings);
  if (!no_model->format.empty()) entry.report.format = no_model->format;
}

void EntryChecker::CheckPart(Entry& entry, const Entry& owner) const {
  const bool pending = entry.state == Entry::State::kPending;
  if (owner.part_kind() == Parts::kRawData) {
    if (pending) OpenAndCheck(entry);
    const absl::StatusOr<OpenedFile> file = Open(entry);
    if (file.ok() && !entry.names_files &&
        IsRawData(SecondLook(options_.open, *file).scan(), *file,
                  entry.outcome()))
      Dismiss(entry, Entry::State::kCovered);
    return;
  }
  if (pending) {
    // The owner has read the shard through, so only its metadata is read again.
    const absl::StatusOr<OpenedFile> file = Open(entry);
    if (!file.ok()) return OpenAndCheck(entry);
    entry.report = Load(*file, MemoryResolver(), options_.open).report;
    std::erase_if(entry.report.findings, [](const Finding& finding) {
      return finding.rule == &rules::kMissingFile;
    });
    entry.state = Entry::State::kChecked;
  }
  if (!HasDangerBeyond(entry, owner)) Dismiss(entry, Entry::State::kCovered);
}

void EntryChecker::CheckCompanion(Entry& entry) const {
  const std::string_view format = CompanionFormat(entry.file.path);
  if (format.empty()) return;
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (!file.ok()) {
    // Report the failure only if no earlier pass has done so.
    if (entry.file.fault.ok() && entry.report.verdict == Verdict::kOk &&
        !absl::IsNotFound(file.status()))
      entry.Add(file.status());
    return;
  }
  if (IsAppleDouble(SecondLook(options_.open, *file).scan(), *file)) return;
  Findings findings;
  tensorgate::CheckCompanion(*file, options_.open.limits, findings);
  entry.Add(findings);
  if (entry.report.format == "unknown" && !findings.list().empty())
    entry.report.format = format;
}

}  // namespace tensorgate
