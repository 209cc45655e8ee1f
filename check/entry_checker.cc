#include "check/entry_checker.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "check/values.h"
#include "io/file_source.h"
#include "io/real_path.h"
#include "loaders/format_table.h"
#include "loaders/load.h"
#include "loaders/not_models.h"
#include "tensorgate/text.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

bool MayHaveParts(const OpenedFile& file) {
  const Format* format = DetectFormatOf(file);
  return format != nullptr && format->parts != Parts::kNone;
}

bool MaySkipHeaders(const CheckOptions& options, const OpenedFile& file) {
  return options.quick && !options.values && file.source->is_remote();
}

bool HasFinding(const Entry& entry, const Rule& rule) {
  return std::ranges::count(entry.report.findings, &rule, &Finding::rule) > 0;
}

// The file that reading a model's tensors costs the most in.
const FoundFile& LargestFileOf(const Entry& entry) {
  const auto part = std::ranges::max_element(entry.parts, {}, &FoundFile::size);
  return part != entry.parts.end() && part->size > entry.file.size ? *part
                                                                   : entry.file;
}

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

absl::StatusOr<OpenedFile> EntryChecker::Open(const Entry& entry) {
  RETURN_IF_ERROR(CheckNotCancelled());
  ASSIGN_OR_RETURN(OpenedFile file, OpenFound(entry.file));
  file = Tracked(std::move(file), shares_);
  file.path = entry.PathForLoaders();
  return file;
}

absl::Status EntryChecker::Look(
    const OpenedFile& file, absl::FunctionRef<void(const ScanContext&)> look) {
  RETURN_IF_ERROR(repeats_.CheckAllowed(file.stamp));
  return MeteredFor(file, options_.open.limits, [&] {
    const WorkTotals before = CurrentWork();
    Budget budget(options_.open.limits);
    budget.AddInput(file.source->size(), file.hole_bytes);
    Findings unreported;
    look(OutermostScan(options_.open, budget, unreported));
    repeats_.NoteLook(file.stamp, CurrentWork() - before);
  });
}

void EntryChecker::CheckModel(Entry& entry, const OpenedFile& file) {
  const auto take = [&entry](Outcome outcome) {
    entry.state = Entry::State::kChecked;
    entry.report = std::move(outcome.report);
    entry.report.path = entry.file.path;
    entry.format = outcome.format;
    entry.holds_no_model = outcome.holds_no_model;
  };
  if (std::optional<Outcome> known = known_.Find(file))
    return take(*std::move(known));
  const PoolingResolver resolver(file, options_.open.roots, shares_,
                                 entry.stored);
  const LoadMode mode{.verify_payloads = !options_.quick,
                      .close_siblings = !options_.values,
                      .skip_storage_headers = MaySkipHeaders(options_, file),
                      .repeats = &repeats_};
  const LoadContext::Result loaded = Load(file, resolver, options_.open, mode);
  take(loaded);
  entry.parts = resolver.opened();
  entry.names_files = resolver.was_asked();
  if (entry.stored && entry.stored->siblings != nullptr) {
    // The loader knows the parts by names that exist only once it is unpacked.
    entry.report.parts.clear();
    for (const FoundFile& part : entry.parts) {
      if (part.location != entry.file.location)
        entry.report.parts.push_back(part.path);
    }
  }
  if (options_.values && loaded.model.ok()) AddValues(entry, *loaded.model);
  DropTemplates(entry);
  known_.Note(file, entry);
}

// A report outlives the budgets of its files, so it needs a bound of its own.
void EntryChecker::DropTemplates(Entry& entry) {
  const uint64_t most =
      options_.keep_templates ? options_.open.limits.max_memory_bytes / 8 : 0;
  for (Finding& finding : entry.report.findings) {
    const uint64_t total = template_bytes_ += finding.chat_template.size();
    if (total > most) std::string().swap(finding.chat_template);
  }
}

void EntryChecker::AddValues(Entry& entry, const Model& model) {
  const Repeats::File largest = StampAt(LargestFileOf(entry).real_path);
  Findings findings;
  if (const absl::Status allowed = repeats_.CheckAllowed(largest);
      allowed.ok()) {
    KeepingBytes(false, [&] {
      repeats_.NoteLook(largest,
                        CheckValues(model, options_.open.threads, findings));
    });
  } else {
    findings.Add(allowed);
  }
  entry.Add(findings);
}

void EntryChecker::OpenAndCheck(Entry& entry) {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (file.ok()) return CheckModel(entry, *file);
  entry.state = Entry::State::kChecked;
  // A file that was deleted during the walk is not an error, unless the user
  // named it or its extension says that it was a model.
  const bool vanished = absl::IsNotFound(file.status()) && !entry.file.named &&
                        !HasModelExtension(entry.file.path);
  if (!vanished) entry.Add(file.status());
}

void EntryChecker::CheckIfItMayHaveParts(Entry& entry) {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (!file.ok()) return;
  bool may_have_parts = false;
  const absl::Status looked = Look(
      *file, [&](const ScanContext&) { may_have_parts = MayHaveParts(*file); });
  // No later pass may find a model with parts, so a doubt is settled now.
  if (may_have_parts || !looked.ok()) CheckModel(entry, *file);
}

void EntryChecker::CheckAlone(Entry& entry) {
  if (entry.state == Entry::State::kPending) OpenAndCheck(entry);
  if (entry.file.named || (entry.stored && entry.stored->holds_weights)) return;
  if (IsPlainlyNoModel(entry.PathForLoaders(), entry.outcome())) {
    // A layer without a model still belongs to one, so its warnings matter.
    Findings warnings;
    for (const Finding& finding : entry.report.findings) {
      if (entry.stored && finding.severity == Severity::kWarning)
        warnings.Add(finding);
    }
    Dismiss(entry, Entry::State::kSkipped);
    entry.Add(warnings);
  } else if (entry.report.verdict != Verdict::kOk) {
    DismissIfNoModel(entry);
  }
}

void EntryChecker::DismissIfNoModel(Entry& entry) {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (!file.ok()) return;
  std::optional<NoModel> no_model;
  const absl::Status looked = Look(*file, [&](const ScanContext& scan) {
    no_model = AsNoModel(scan, *file, entry.report);
  });
  if (!looked.ok() || !no_model) return;
  Dismiss(entry, Entry::State::kSkipped);
  entry.Add(no_model->findings);
  if (!no_model->format.empty()) entry.report.format = no_model->format;
}

void EntryChecker::CheckPart(Entry& entry, const Entry& owner) {
  const bool pending = entry.state == Entry::State::kPending;
  if (owner.part_kind() == Parts::kRawData) {
    if (pending) OpenAndCheck(entry);
    const absl::StatusOr<OpenedFile> file = Open(entry);
    if (!file.ok() || entry.names_files) return;
    bool is_raw = false;
    const absl::Status looked = Look(*file, [&](const ScanContext& scan) {
      is_raw = IsRawData(scan, *file, entry.outcome());
    });
    if (looked.ok() && is_raw) return Dismiss(entry, Entry::State::kCovered);
    // A vocabulary that a model names is no more of a pickle than it is alone.
    if (entry.report.verdict != Verdict::kOk && !entry.file.named)
      DismissIfNoModel(entry);
    return;
  }
  if (pending) {
    // The owner has read the shard through, so only its metadata is read again.
    const absl::StatusOr<OpenedFile> file = Open(entry);
    if (!file.ok()) return OpenAndCheck(entry);
    entry.report =
        Load(*file, MemoryResolver(), options_.open,
             {.skip_storage_headers = MaySkipHeaders(options_, *file),
              .repeats = &repeats_})
            .report;
    entry.report.path = entry.file.path;
    std::erase_if(entry.report.findings, [](const Finding& finding) {
      return finding.rule == &rules::kMissingFile;
    });
    entry.state = Entry::State::kChecked;
  }
  if (!HasDangerBeyond(entry, owner) && !HasFinding(entry, rules::kCancelled))
    Dismiss(entry, Entry::State::kCovered);
}

void EntryChecker::CheckOtherNames(Entry& entry) {
  if (!entry.stored) return;
  for (const auto& [path, siblings] : entry.stored->others) {
    const bool is_other_kind = IsNamedLikeModel(path) &&
                               BaseName(path) != BaseName(entry.stored->path);
    if (!entry.names_files && !is_other_kind) continue;
    const Entry other{
        .file = entry.file,
        .stored = Entry::Stored{.path = path, .siblings = siblings}};
    const absl::StatusOr<OpenedFile> file = Open(other);
    if (!file.ok()) return entry.Add(file.status());
    const PoolingResolver resolver(*file, options_.open.roots, shares_,
                                   other.stored);
    const LoadContext::Result loaded =
        Load(*file, resolver, options_.open, {.repeats = &repeats_});
    Findings fresh;
    for (Finding finding : loaded.report.findings) {
      if (finding.severity != Severity::kError ||
          HasFinding(entry, *finding.rule))
        continue;
      finding.message = absl::StrCat("as ", Quote(path), ": ", finding.message);
      fresh.Add(std::move(finding));
    }
    entry.Add(fresh);
  }
}

void EntryChecker::CheckCompanion(Entry& entry) {
  const absl::Cleanup drop_templates = [&] { DropTemplates(entry); };
  CheckCompanionAs(entry, entry.file.path);
  if (!entry.stored) return;
  std::set<std::string> paths = entry.stored->companion_paths;
  if (entry.format == nullptr)
    paths.insert(entry.stored->packed_companion_paths.begin(),
                 entry.stored->packed_companion_paths.end());
  for (const std::string& path : paths) {
    if (HasFinding(entry, rules::kOverLimit)) return;
    CheckCompanionAs(entry, path);
  }
}

void EntryChecker::CheckCompanionAs(Entry& entry, const std::string& path) {
  // A file that is no model may be a program under any name.
  std::string_view format = CompanionFormat(path);
  if (format.empty() && entry.state != Entry::State::kSkipped) return;
  absl::StatusOr<OpenedFile> file = Open(entry);
  if (!file.ok()) {
    // Report the failure only if no earlier pass has done so.
    if (!format.empty() && entry.file.fault.ok() &&
        entry.report.verdict == Verdict::kOk &&
        !absl::IsNotFound(file.status()))
      entry.Add(file.status());
    return;
  }
  file->path = path;
  Findings findings;
  const absl::Status looked = Look(*file, [&](const ScanContext& scan) {
    if (!IsAppleDouble(scan, *file))
      format = tensorgate::CheckCompanion(*file, options_.open.limits, findings,
                                          options_.open.allow_globals);
  });
  if (!looked.ok() && !findings.Has(*RuleOf(looked))) findings.Add(looked);
  // A file that the user named is known to be a failed download already.
  std::erase_if(entry.report.findings, [&](const Finding& known) {
    return SaysNoModel(*known.rule) && findings.Has(*known.rule);
  });
  entry.Add(findings);
  if (entry.report.format == "unknown" && !findings.list().empty() &&
      !format.empty())
    entry.report.format = format;
}

}  // namespace tensorgate
