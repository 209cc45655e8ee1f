#include "check/entry_checker.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "check/values.h"
#include "io/real_path.h"
#include "loaders/format_table.h"
#include "loaders/load.h"
#include "loaders/not_models.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

template <typename T>
bool IsOneOf(const T& value,
             std::initializer_list<std::type_identity_t<T>> choices) {
  return std::ranges::count(choices, value) > 0;
}

using HeadBuffer = std::array<uint8_t, Probe::kHeadBytes>;

// Empty if it cannot be read.
ByteSpan ReadHead(const Source& source, HeadBuffer& buffer) {
  const MutableByteSpan head = MutableByteSpan(buffer).first(
      std::min<uint64_t>(buffer.size(), source.size()));
  return source.ReadAt(0, head).ok() ? head : ByteSpan();
}

bool MayHaveParts(const OpenedFile& file) {
  HeadBuffer buffer;
  const ByteSpan head = ReadHead(*file.source, buffer);
  const Format* format =
      head.empty() ? nullptr : DetectFormat({head, *file.source}, file.path);
  return format != nullptr &&
         IsOneOf(format->name, {"shard-index", "gguf", "onnx"});
}

// huggingface_hub keeps a commit, a hash and a time for each file of a download
// into a folder, and one commit in 16 starts with "c".
bool IsDownloadRecord(std::string_view location) {
  return absl::StrContains(location, "/huggingface/download/") &&
         location.ends_with(".metadata");
}

// What a part may do to a loader that is handed it alone.
bool IsOfAnotherLoader(const Rule& rule) {
  return rule.verdict == Verdict::kUnsafe ||
         IsOneOf(&rule, {&rules::kTwoModels, &rules::kOtherReading,
                         &rules::kUnscannedBytes, &rules::kNestedArchive,
                         &rules::kUnsupportedFormat, &rules::kOverLimit});
}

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

bool HasRawParts(const Entry& owner) { return owner.report.format == "onnx"; }

absl::StatusOr<OpenedFile> EntryChecker::Open(const Entry& entry) const {
  RETURN_IF_ERROR(shares_.meter().CheckNotCancelled());
  ASSIGN_OR_RETURN(OpenedFile file, OpenFound(entry.file));
  return Metered(std::move(file), shares_);
}

void EntryChecker::CheckModel(Entry& entry, const OpenedFile& file) const {
  const WatchedResolver resolver(file, options_.open.roots, shares_);
  const LoadMode mode{.verify_payloads = !options_.quick,
                      .close_siblings = !options_.values};
  LoadContext::Result loaded = Load(file, resolver, options_.open, mode);
  entry.state = Entry::State::kChecked;
  entry.report = std::move(loaded.report);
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
  // To the user, a file that vanished during the walk is as good as one that
  // was never there.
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
  if (!HasModelExtension(entry.file.path) && FoundNoModel(entry.report)) {
    Dismiss(entry, Entry::State::kSkipped);
  } else if (entry.report.verdict != Verdict::kOk) {
    DismissIfNoModel(entry);
  }
}

void EntryChecker::DismissIfNoModel(Entry& entry) const {
  const absl::StatusOr<OpenedFile> file = Open(entry);
  if (!file.ok()) return;
  Findings findings;
  if (const std::optional<std::string> text =
          AsPythonPathFile(*file, entry.report, options_.open)) {
    CheckPythonPathFile(*text, findings);
  } else if (!IsAppleDouble(*file, options_.open)) {
    if (IsNamedLikeModel(file->path)) return;
    const std::optional<pickle::Reach> reach =
        AsPlainText(*file, entry.report, options_.open);
    if (!reach) return;
    if (reach == pickle::Reach::kName &&
        !IsDownloadRecord(entry.file.location)) {
      findings.Add(rules::kResemblesPickle,
                   "not a model, but its first lines would read as an import "
                   "if it were unpickled");
    }
  }
  Dismiss(entry, Entry::State::kSkipped);
  entry.Add(findings);
  if (findings.Has(rules::kRemoteCode)) entry.report.format = "python";
}

void EntryChecker::CheckPart(Entry& entry, const Entry& owner) const {
  const bool pending = entry.state == Entry::State::kPending;
  if (HasRawParts(owner)) {
    if (pending) OpenAndCheck(entry);
    const absl::StatusOr<OpenedFile> file = Open(entry);
    if (file.ok() && !entry.names_files &&
        IsRawData(*file, entry.report, options_.open))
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
    // Most failures to open have been met and judged before.
    if (entry.file.fault.ok() && entry.report.verdict == Verdict::kOk &&
        !absl::IsNotFound(file.status()))
      entry.Add(file.status());
    return;
  }
  if (IsAppleDouble(*file, options_.open)) return;
  Findings findings;
  tensorgate::CheckCompanion(*file, options_.open.limits, findings);
  entry.Add(findings);
  if (entry.report.format == "unknown" && !findings.list().empty())
    entry.report.format = format;
}

}  // namespace tensorgate
