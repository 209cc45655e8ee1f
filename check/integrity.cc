#include "check/integrity.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/parallel.h"
#include "base/rules/folder.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "tensorgate/text.h"
#include "validators/checksum.h"

namespace tensorgate {
namespace {

// One file of an entry. `hashing` is null if it need not be hashed.
struct DigestCheck {
  const FoundFile* file;
  std::vector<ExpectedDigest> expected;
  const HashedFile* hashing = nullptr;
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

// A mirror's ETag of 40 digits may be the plain SHA-1 of the content, so that
// is accepted in place of a Git hash. Returns the kind that matched.
std::optional<Hash> Match(const ExpectedDigest& expected,
                          const Digests& actual) {
  if (actual.at(expected.kind) == expected.hex) return expected.kind;
  if (expected.kind == Hash::kGit && actual.at(Hash::kSha1) == expected.hex)
    return Hash::kSha1;
  return std::nullopt;
}

void ReportMismatch(const ExpectedDigest& expected, const Digests& actual,
                    Findings& findings) {
  const std::string difference = absl::StrCat(
      "its ", Name(expected.kind), " is ", actual.at(expected.kind), " but ",
      expected.witness, " says ", Escape(expected.hex));
  if (expected.outdated) {
    findings.Add(rules::kChangedSinceDownload,
                 "the file was edited, or damaged in a copy: " + difference);
    return;
  }
  findings.Add(expected.kind == Hash::kSha256 ? rules::kSha256Mismatch
                                              : rules::kDigestMismatch,
               "the file is damaged or was replaced: " + difference);
}

// The files of one entry that have all their expected digests.
struct Intact {
  size_t files = 0;
  std::set<Hash> kinds;
};

void CompareDigests(const DigestCheck& check, Intact& intact,
                    Findings& findings) {
  const absl::StatusOr<Digests>& actual = check.hashing->digests;
  findings.Add(actual.status());
  if (!actual.ok()) return;
  std::vector<Hash> matched;
  for (const ExpectedDigest& expected : check.expected) {
    if (const std::optional<Hash> kind = Match(expected, *actual)) {
      matched.push_back(*kind);
    } else {
      ReportMismatch(expected, *actual, findings);
    }
  }
  if (matched.empty() || matched.size() < check.expected.size()) return;
  ++intact.files;
  // Hash has SHA-256 first, which is the one to name if there is one.
  intact.kinds.insert(std::ranges::min(matched));
}

void NoteWhatWasVerified(const Entry& entry,
                         std::span<const DigestCheck> checks,
                         const Intact& intact, const CheckOptions& options,
                         Findings& findings) {
  if (intact.files > 0 && !findings.Has(rules::kSha256Mismatch) &&
      !findings.Has(rules::kDigestMismatch) &&
      !findings.Has(rules::kFileChanged)) {
    std::string what = absl::StrJoin(
        intact.kinds, " or ",
        [](std::string* out, Hash kind) { out->append(Name(kind)); });
    if (checks.size() > 1) {
      absl::StrAppend(&what, " of ", Count(intact.files, ""), " of ",
                      Count(checks.size(), "file"));
    }
    findings.Add(intact.kinds.contains(Hash::kSha256) ? rules::kSha256Verified
                                                      : rules::kDigestVerified,
                 what + " verified");
  }
  const auto unread = [](const DigestCheck& check) {
    return check.hashing == nullptr;
  };
  if (!options.quick || entry.report.format == "unknown" ||
      std::ranges::none_of(checks, unread))
    return;
  std::string_view digest;
  for (const DigestCheck& check : checks) {
    if (!unread(check)) continue;
    if (BlobSha256(check.file->location)) digest = "the cache's SHA-256 or ";
    if (!DigestsInListing(check.file->real_path).empty())
      digest = "the listing's digest or ";
  }
  findings.Add(
      rules::kNotVerified,
      absl::StrCat("--quick: tensor payloads were not verified against ",
                   digest, "any checksum in the file"));
}

// Whether the checksums must have a line for the file, and have none.
bool IsUnlisted(const Entry& entry, const FoundFile& file,
                const ExpectedDigests& expected, bool lists_small_files) {
  if (entry.state != Entry::State::kChecked) {
    return entry.IsReadWithModel() && !entry.only_hashed &&
           !expected.ListsByName(file);
  }
  // A publisher who lists only the large files leaves the index out.
  const bool is_index = &file == &entry.file && entry.names_files &&
                        entry.part_kind() == Parts::kListedModels;
  return (!is_index || lists_small_files) && !expected.Lists(file);
}

void ReportIntegrity(Entry& entry, std::span<const DigestCheck> checks,
                     const ExpectedDigests& expected, bool lists_small_files,
                     const CheckOptions& options, FileHistory& history) {
  const bool is_model = entry.state == Entry::State::kChecked;
  Findings findings;
  Intact intact;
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
      const bool already_reported = is_own && !check.hashing->digests.ok() &&
                                    entry.report.verdict != Verdict::kOk;
      if (!already_reported) CompareDigests(check, intact, findings);
    }
    if (!options.checksums.empty() &&
        IsUnlisted(entry, *check.file, expected, lists_small_files)) {
      findings.Add(is_model || lists_small_files ? rules::kSha256Unlisted
                                                 : rules::kOnlyWeightsListed,
                   "the checksums file has no line for this file");
    }
  }
  findings.SetFile("");
  if (is_model) NoteWhatWasVerified(entry, checks, intact, options, findings);
  entry.Add(findings);
}

}  // namespace

void VerifyDigests(std::span<Entry> entries, const ExpectedDigests& expected,
                   const CheckOptions& options, Hash own_hash,
                   bool hashes_selected, unsigned threads,
                   HashedFiles& hashed) {
  std::vector<std::vector<DigestCheck>> checks(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    for (const FoundFile* file : FilesOf(entry)) {
      DigestCheck& check =
          checks[i].emplace_back(DigestCheck{file, expected.Of(*file)});
      if (!check.expected.empty())
        check.hashing = &hashed.Request(*file, KindsFor(check.expected));
      if (hashes_selected && file->fault.ok())
        check.hashing = &hashed.Request(*file, {own_hash});
    }
    if (!entry.inventoried) continue;
    if (checks[i].empty()) checks[i].push_back({&entry.file});
    checks[i].front().hashing = &hashed.Request(entry.file, {own_hash});
  }
  hashed.Compute(options.open.limits, threads);
  const bool lists_small_files =
      std::ranges::any_of(entries, [&](const Entry& entry) {
        return expected.Lists(entry.file) && entry.IsReadWithModel();
      });
  // This is parallel too, since it asks the file system about every file. It
  // follows the links anew, because they may be what has changed.
  WithPathCache([&] {
    ParallelFor(entries.size(), threads, [&](size_t i) {
      ReportIntegrity(entries[i], checks[i], expected, lists_small_files,
                      options, hashed.history());
      return absl::OkStatus();
    }).IgnoreError();
  });
}

}  // namespace tensorgate
