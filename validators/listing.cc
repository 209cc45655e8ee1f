#include "validators/listing.h"

#include <algorithm>
#include <climits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/remote.h"
#include "tensorgate/text.h"
#include "validators/containment.h"

namespace tensorgate {
namespace {

bool IsDigestOrEmpty(std::string_view text, size_t digits) {
  return text.empty() || (text.size() == digits &&
                          std::ranges::all_of(text, absl::ascii_isxdigit));
}

// A client joins the path to its destination, and to a URL. Empty if both are
// harmless.
std::string_view Objection(std::string_view path) {
  if (!CheckMemberName(path, 0).ok()) return "would lie outside the folder";
  if (absl::StrContains(path, '\0')) return "holds a NUL byte";
  if (path.size() > PATH_MAX / 2) return "is too long";
  for (const std::string_view step : absl::StrSplit(path, '/')) {
    if (step.empty() || step == ".") return "has an empty or a \".\" step";
  }
  return "";
}

std::string_view Objection(const RemoteFile& file) {
  if (file.size > INT64_MAX / 2) return "has an impossible size";
  if (!IsDigestOrEmpty(file.sha256, 64) || !IsDigestOrEmpty(file.git_hash, 40))
    return "has a malformed digest";
  return Objection(file.path);
}

// `files` are sorted.
bool HasBeneath(const std::vector<RemoteFile>& files, std::string_view path) {
  const std::string prefix = absl::StrCat(path, "/");
  const auto first =
      std::ranges::lower_bound(files, prefix, {}, &RemoteFile::path);
  return first != files.end() && first->path.starts_with(prefix);
}

// In sorted paths, a folder is new if the path before lies outside it.
uint64_t CountEntries(const std::vector<RemoteFile>& files) {
  uint64_t count = files.size();
  std::string_view before;
  for (const RemoteFile& file : files) {
    const std::string_view path = file.path;
    count +=
        std::count(std::ranges::mismatch(path, before).in1, path.end(), '/');
    before = path;
  }
  return count;
}

}  // namespace

absl::Status ValidateListing(RemoteListing& listing, uint64_t max_entries,
                             Findings& findings) {
  std::vector<RemoteFile>& files = listing.files;
  std::ranges::sort(files, {}, &RemoteFile::path);
  std::vector<RemoteFile> kept;
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string& path = files[i].path;
    std::string_view objection = Objection(files[i]);
    if ((i > 0 && files[i - 1].path == path) ||
        (i + 1 < files.size() && files[i + 1].path == path)) {
      objection = "is listed twice";
    } else if (objection.empty() && HasBeneath(files, path)) {
      objection = "is listed as a folder too";
    }
    if (objection.empty()) {
      kept.push_back(files[i]);
    } else {
      findings.Add(
          rules::kBadListing,
          absl::StrCat("the listed file ", Quote(path), " ", objection));
    }
  }
  files = std::move(kept);
  if (CountEntries(files) > max_entries) {
    return Fault(rules::kOverLimit,
                 absl::StrCat("the listing has more than ",
                              Count(max_entries, ""), " files and folders"));
  }
  const std::string& start = listing.start;
  if (!start.empty() && !Objection(start).empty()) {
    return Fault(rules::kBadListing, absl::StrCat("the path ", Quote(start),
                                                  " ", Objection(start)));
  }
  // A folder must not pass on the strength of some of its files.
  if (!listing.is_complete &&
      !std::ranges::binary_search(files, start, {}, &RemoteFile::path))
    return Fault(rules::kBadListing, "the listing is incomplete");
  return absl::OkStatus();
}

}  // namespace tensorgate
