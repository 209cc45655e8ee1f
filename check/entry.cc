#include "check/entry.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/budget.h"
#include "base/opened_file.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "containers/folder.h"
#include "io/file_source.h"
#include "io/hub_cache.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

// Git names these files after branches and tags, such as "fix/config.json".
// A reference is a commit's hash, and each line of its log starts with one.
bool IsGitReference(const FoundFile& file, std::string_view relative_path) {
  if (!absl::StrContains(relative_path, "/.git/refs/") &&
      !absl::StrContains(relative_path, "/.git/logs/"))
    return false;
  const absl::StatusOr<OpenedFile> opened = OpenRealPath(file.real_path);
  if (!opened.ok()) return false;
  std::array<uint8_t, 66> buffer;
  const std::string_view head =
      AsText(opened->source->ReadUpTo(0, buffer).value_or(ByteSpan()));
  const size_t digits = head.find_first_not_of("0123456789abcdef");
  const std::string_view rest = DropPrefix(head, digits);
  // Neither one line nor a log, which starts with zeros, can be a pickle.
  return (digits == 40 || digits == 64) &&
         (rest == "\n" || (rest.starts_with(' ') && head.starts_with('0')));
}

// `relative_path` starts with a slash.
bool IsBookkeeping(const FoundFile& file, std::string_view relative_path) {
  constexpr size_t kShortestGitName = 38;
  if (!file.fault.ok()) return false;
  // The cache marks a file that a repository lacks with an empty one.
  if (file.size == 0 && absl::StrContains(file.location, "/.no_exist/"))
    return true;
  if (IsGitReference(file, relative_path)) return true;
  // Git LFS keeps every version of a file under its digest. Such a copy cannot
  // be checked, since the files that it names are not beside it.
  const std::string_view name = BaseName(relative_path);
  return absl::StrContains(relative_path, "/.git/") &&
         name.size() >= kShortestGitName &&
         std::ranges::all_of(name, absl::ascii_isxdigit);
}

// A Hugging Face cache has up to three names for one blob. We check it under
// the name with the highest priority, which tells most about the file:
//
//   2  a link such as snapshots/REVISION/NAME, which has the extension
//   1  a link from a repository's blobs/ into the shared store
//   0  the blob itself, which is named by its digest
int NamePriority(const FoundFile& file) {
  if (file.location == file.real_path) return 0;
  return IsCacheBlob(file.location) ? 1 : 2;
}

void CoverLinkedBlobs(std::vector<Entry>& entries) {
  absl::flat_hash_map<std::string_view, int> best_priority;
  for (const Entry& entry : entries) {
    if (!entry.file.fault.ok() || NamePriority(entry.file) == 0) continue;
    int& best = best_priority[entry.file.real_path];
    best = std::max(best, NamePriority(entry.file));
  }
  for (Entry& entry : entries) {
    if (entry.file.named || !IsCacheBlob(entry.file.location)) continue;
    const auto best = best_priority.find(entry.file.real_path);
    if (best != best_priority.end() && best->second > NamePriority(entry.file))
      entry.state = Entry::State::kCovered;
  }
}

}  // namespace

std::string Entry::PathForLoaders() const {
  if (!stored || stored->path.empty()) return file.path;
  return absl::StrCat(FolderPrefix(file.path), BaseName(stored->path));
}

bool Entry::IsReadWithModel() const {
  const std::string_view name = BaseName(file.path);
  // macOS keeps a file's attributes in "._NAME", which no loader asks for.
  if (name.starts_with("._")) return false;
  return stored || !CompanionFormat(file.path).empty();
}

void Entry::Add(const Findings& findings) {
  report.findings.insert(report.findings.end(), findings.list().begin(),
                         findings.list().end());
  report.verdict = std::max(report.verdict, findings.verdict());
}

void Entry::Add(const absl::Status& fault) {
  Findings findings;
  findings.Add(fault);
  Add(findings);
}

Listing ListEntries(std::span<const std::string> paths,
                    const CheckOptions& options) {
  Listing listing;
  absl::flat_hash_map<std::string, size_t> by_location;
  const auto add = [&](FoundFile file) {
    const auto [known, is_new] =
        by_location.try_emplace(file.location, listing.entries.size());
    if (is_new) listing.entries.emplace_back();
    FoundFile& kept = listing.entries[known->second].file;
    if (is_new || (!kept.named && (file.named || !kept.selected)))
      kept = std::move(file);
    return known->second;
  };
  uint64_t path_bytes = 0;
  const auto proceed = [&](std::string_view location) {
    // A check keeps a dozen copies of each path, and in a deep folder every
    // file has a long one.
    constexpr size_t kUsualBytes = 512;
    RETURN_IF_ERROR(CheckNotCancelled());
    path_bytes += 12 * DropPrefix(location, kUsualBytes).size();
    const Limits& limits = options.open.limits;
    return path_bytes <= limits.max_memory_bytes
               ? absl::OkStatus()
               : OverLimit(limits, &Limits::max_memory_bytes,
                           "memory for long paths");
  };
  for (const std::string& path : paths) {
    if (!options.sha256.empty() || !IsFolder(path)) {
      add(FindFile(path));
      continue;
    }
    WalkedFolder walked =
        WalkFolder(path, LinksBeneath(path, options.open.roots),
                   {options.include, options.exclude}, proceed);
    Listing::Folder& folder = listing.folders.emplace_back(
        Listing::Folder{.path = path, .aliases = std::move(walked.aliases)});
    for (FoundFile& file : walked.files) {
      if (IsBookkeeping(file,
                        absl::StrCat("/", DropPrefix(file.path, path.size()))))
        file.selected = false;
      folder.entries.push_back(add(std::move(file)));
    }
  }
  for (Entry& entry : listing.entries) {
    entry.report.path = entry.file.path;
    if (!entry.file.selected) entry.state = Entry::State::kSkipped;
  }
  CoverLinkedBlobs(listing.entries);
  return listing;
}

}  // namespace tensorgate
