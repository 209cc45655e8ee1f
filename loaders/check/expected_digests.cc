#include "loaders/check/expected_digests.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/resolver.h"
#include "io/hub_cache.h"
#include "io/real_path.h"

namespace tensorgate {
namespace {

// The folder that all the paths are or lie in, if there is just one.
std::optional<std::string> OnlyFolder(const Listing& listing) {
  std::set<std::string> folders;
  for (const Listing::Folder& folder : listing.folders)
    folders.insert(RealPath(folder.path).value_or(""));
  for (const Entry& entry : listing.entries) {
    if (entry.file.named)
      folders.insert(RealPath(FolderPrefix(entry.file.path)).value_or(""));
  }
  if (folders.size() != 1) return std::nullopt;
  return *folders.begin();
}

// The path that a walk would have found `location` under.
std::optional<std::string> PathInWalk(std::string_view location,
                                      const Listing& listing,
                                      const Globs& globs) {
  for (const Listing::Folder& folder : listing.folders) {
    const absl::StatusOr<std::string> real = RealPath(folder.path);
    if (!real.ok() || !IsBeneath(location, *real)) continue;
    const std::string_view relative =
        absl::StripPrefix(location.substr(real->size()), "/");
    if (globs.Selects(relative)) return JoinPath(folder.path, relative);
  }
  return std::nullopt;
}

}  // namespace

ExpectedDigests::ExpectedDigests(const CheckOptions& options,
                                 const Listing& listing)
    : options_(options) {
  if (options.checksums.empty()) return;
  std::vector<std::string> bases = {"", "."};
  if (const std::optional<std::string> checked = OnlyFolder(listing))
    bases.push_back(*checked);
  for (const Checksum& checksum : options.checksums) {
    bases.front() = checksum.folder;
    Locate(checksum, bases, listing);
  }
  std::ranges::sort(missing_);
  missing_.erase(std::unique(missing_.begin(), missing_.end()), missing_.end());
}

void ExpectedDigests::Locate(const Checksum& checksum,
                             std::span<const std::string> bases,
                             const Listing& listing) {
  std::optional<std::string> wanted_at;
  bool found = false;
  bool found_elsewhere = false;
  for (size_t base = 0; base < bases.size() && !found; ++base) {
    const std::string location = LocationOf(
        checksum.name.starts_with('/') ? checksum.name
                                       : JoinPath(bases[base], checksum.name));
    const std::optional<std::string> walked =
        PathInWalk(location, listing, {options_.include, options_.exclude});
    if (!Exists(location)) {
      if (!wanted_at) wanted_at = walked;
      continue;
    }
    found = walked.has_value();
    // A list for a whole tree may be used to check one folder of it.
    found_elsewhere |=
        !found &&
        absl::StrContains(absl::StripPrefix(checksum.name, "./"), '/') &&
        !IsFolder(JoinPath(bases.back(), FolderPrefix(checksum.name)));
    Lines& lines =
        by_location_.try_emplace(location, Lines{base}).first->second;
    if (base < lines.base) lines = {base};
    if (base == lines.base) lines.checksums.push_back(&checksum);
  }
  if (wanted_at && !found && !found_elsewhere)
    missing_.push_back(*std::move(wanted_at));
}

std::span<const Checksum* const> ExpectedDigests::LinesOf(
    const FoundFile& file) const {
  for (const std::string* name : {&file.location, &file.real_path}) {
    if (const auto found = by_location_.find(*name);
        found != by_location_.end())
      return found->second.checksums;
  }
  return {};
}

std::vector<ExpectedDigest> ExpectedDigests::Of(const FoundFile& file) const {
  std::vector<ExpectedDigest> digests;
  if (file.named && !options_.sha256.empty())
    digests.push_back({absl::AsciiStrToLower(options_.sha256), "--sha256"});
  for (const Checksum* checksum : LinesOf(file))
    digests.push_back(
        {absl::AsciiStrToLower(checksum->sha256), "the checksums file"});
  if (options_.quick) return digests;
  if (std::optional<std::string> name = BlobSha256(file.location))
    digests.push_back({*std::move(name), "the name of its cache blob"});
  return digests;
}

}  // namespace tensorgate
