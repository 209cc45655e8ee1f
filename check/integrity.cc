#include "check/integrity.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/parallel.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "tensorgate/text.h"
#include "validators/checksum.h"

namespace tensorgate {
namespace {

absl::StatusOr<std::string> Sha256(const FoundFile& found, const Limits& limits,
                                   FileShares& shares) {
  RETURN_IF_ERROR(CheckNotCancelled());
  ASSIGN_OR_RETURN(const OpenedFile opened, OpenFound(found));
  absl::StatusOr<std::string> digest;
  RETURN_IF_ERROR(MeteredFor(opened, limits, [&] {
    digest = DigestOf(*Tracked(opened, shares).source, Hash::kSha256);
  }));
  return digest;
}

struct Hashing {
  const FoundFile* file;
  absl::StatusOr<std::string> digest = std::string();
};

// One file of an entry. `hashing` is null if no digest is expected.
struct DigestCheck {
  const FoundFile* file;
  std::vector<ExpectedDigest> expected;
  const Hashing* hashing = nullptr;
};

// The files that are verified with this entry: its own, and then its parts.
std::vector<const FoundFile*> FilesOf(const Entry& entry) {
  if (entry.only_hashed) return {&entry.file};
  if (!entry.file.selected ||
      (entry.state == Entry::State::kCovered && !entry.file.named))
    return {};
  std::vector<const FoundFile*> files = {&entry.file};
  for (const FoundFile& part : entry.parts) files.push_back(&part);
  return files;
}

// Whether the file has the digests that are expected of it.
bool MatchesExpected(const DigestCheck& check, Findings& findings) {
  const absl::StatusOr<std::string>& actual = check.hashing->digest;
  findings.Add(actual.status());
  if (!actual.ok()) return false;
  bool intact = true;
  for (const ExpectedDigest& expected : check.expected) {
    if (expected.sha256 == *actual) continue;
    intact = false;
    findings.Add(
        rules::kSha256Mismatch,
        absl::StrCat("the file is damaged or was replaced: its SHA-256 is ",
                     *actual, " but ", expected.witness, " says ",
                     Escape(expected.sha256)));
  }
  return intact;
}

void NoteWhatWasVerified(const Entry& entry,
                         std::span<const DigestCheck> checks, size_t intact,
                         const CheckOptions& options, Findings& findings) {
  if (intact > 0 && !findings.Has(rules::kSha256Mismatch) &&
      !findings.Has(rules::kFileChanged)) {
    findings.Add(rules::kSha256Verified,
                 checks.size() == 1
                     ? "SHA-256 verified"
                     : absl::StrCat("SHA-256 of ", Count(intact, ""), " of ",
                                    Count(checks.size(), "file"), " verified"));
  }
  const auto unread = [](const DigestCheck& check) {
    return check.hashing == nullptr;
  };
  if (!options.quick || entry.report.format == "unknown" ||
      std::ranges::none_of(checks, unread))
    return;
  const bool in_cache =
      std::ranges::any_of(checks, [&](const DigestCheck& check) {
        return unread(check) && BlobSha256(check.file->location);
      });
  findings.Add(
      rules::kNotVerified,
      absl::StrCat("--quick: tensor payloads were not verified against ",
                   in_cache ? "the cache's SHA-256 or " : "",
                   "any checksum in the file"));
}

void ReportIntegrity(Entry& entry, std::span<const DigestCheck> checks,
                     const ExpectedDigests& expected,
                     const CheckOptions& options, FileHistory& history) {
  const bool is_model = entry.state == Entry::State::kChecked;
  Findings findings;
  size_t intact = 0;
  for (const DigestCheck& check : checks) {
    const bool is_own = check.file == &entry.file;
    findings.SetFile(
        is_own ? ""
               : std::string(absl::StripPrefix(check.file->path,
                                               FolderPrefix(entry.file.path))));
    // Other files, such as a training log, are free to change.
    if ((is_model || check.hashing != nullptr) &&
        history.HasChanged(*check.file)) {
      findings.Add(rules::kFileChanged,
                   "the file changed while it was being checked");
    }
    if (check.hashing != nullptr) {
      // If the file could not be read, loading it has already reported why.
      const bool already_reported = is_own && !check.hashing->digest.ok() &&
                                    entry.report.verdict != Verdict::kOk;
      if (!already_reported && MatchesExpected(check, findings)) ++intact;
    }
    // Publishers list their large files, and often leave the index out.
    const bool is_index = is_own && entry.names_files &&
                          entry.part_kind() == Parts::kListedModels;
    if (is_model && !options.checksums.empty() && !is_index &&
        !expected.Lists(*check.file)) {
      findings.Add(rules::kSha256Unlisted,
                   "the checksums file has no line for this file");
    }
  }
  findings.SetFile("");
  if (is_model) NoteWhatWasVerified(entry, checks, intact, options, findings);
  entry.Add(findings);
}

}  // namespace

void VerifyDigests(std::span<Entry> entries, const ExpectedDigests& expected,
                   const CheckOptions& options, unsigned threads,
                   FileShares& shares) {
  std::map<std::string_view, Hashing> by_real_path;
  std::vector<Hashing*> queue;
  std::vector<std::vector<DigestCheck>> checks(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    for (const FoundFile* file : FilesOf(entries[i])) {
      DigestCheck& check =
          checks[i].emplace_back(DigestCheck{file, expected.Of(*file)});
      if (check.expected.empty()) continue;
      // Links to one file share a digest. A link that we refused to follow must
      // not get the digest of its target.
      const auto [hashing, is_new] = by_real_path.try_emplace(
          file->fault.ok() ? file->real_path : file->location, Hashing{file});
      check.hashing = &hashing->second;
      if (is_new) queue.push_back(&hashing->second);
      if (is_new) shares.Of(file->real_path, file->size);
    }
  }
  // Start with the largest files, so that the threads finish at about the same
  // time.
  std::ranges::stable_sort(queue, std::greater(), [](const Hashing* hashing) {
    return hashing->file->size;
  });
  ParallelFor(queue.size(), threads, [&](size_t i) {
    queue[i]->digest = Sha256(*queue[i]->file, options.open.limits, shares);
    return absl::OkStatus();
  }).IgnoreError();
  // This is parallel too, since it asks the file system about every file. It
  // follows the links anew, because they may be what has changed.
  WithPathCache([&] {
    ParallelFor(entries.size(), threads, [&](size_t i) {
      ReportIntegrity(entries[i], checks[i], expected, options,
                      shares.history());
      return absl::OkStatus();
    }).IgnoreError();
  });
}

}  // namespace tensorgate
