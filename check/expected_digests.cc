#include "check/expected_digests.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/slice.h"
#include "check/whole_file.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "parsers/checksums/checksums.h"
#include "tensorgate/check.h"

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

// Where a walk would have found `location`.
std::optional<ExpectedDigests::Present> PlaceInWalk(std::string_view location,
                                                    const Listing& listing,
                                                    const Globs& globs) {
  if (location.empty()) return std::nullopt;
  for (const Listing::Folder& folder : listing.folders) {
    const absl::StatusOr<std::string> real = RealPath(folder.path);
    if (!real.ok() || !IsBeneath(location, *real)) continue;
    const std::string_view relative =
        absl::StripPrefix(DropPrefix(location, real->size()), "/");
    if (globs.Selects(relative))
      return ExpectedDigests::Present{
          folder.path, JoinPath(folder.path, relative), std::string(location)};
  }
  return std::nullopt;
}

std::string LocationFrom(const std::string& base, const std::string& name) {
  return LocationOf(name.starts_with('/') ? name : JoinPath(base, name));
}

// The same without following the links in `name`, which is how a walk names the
// files of a linked folder. Empty if `..` makes that meaningless.
std::string SpellingFrom(const std::string& base, std::string_view name) {
  const absl::StatusOr<std::string> folder = RealPath(base);
  if (!folder.ok() || name.starts_with('/') ||
      absl::StrContains(absl::StrCat("/", name), "/../"))
    return "";
  return JoinPath(*folder, absl::StripPrefix(name, "./"));
}

// Like `sha256sum -c`, prefers the name exactly as it is written, if such a
// file exists.
const std::string& ChooseName(const Checksum& checksum,
                              std::span<const std::string> bases) {
  const bool exists = !checksum.exact_name.empty() &&
                      std::ranges::any_of(bases, [&](const std::string& base) {
                        return Exists(LocationFrom(base, checksum.exact_name));
                      });
  return exists ? checksum.exact_name : checksum.name;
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
    AssignToFile(checksum, bases, listing);
  }
  std::ranges::sort(missing_);
  missing_.erase(std::unique(missing_.begin(), missing_.end()), missing_.end());
}

// A line does not say which folder its name is relative to. `bases` are the
// candidates, likeliest first: the folder of the checksums file, the working
// directory, and the folder that is being checked.
void ExpectedDigests::AssignToFile(const Checksum& checksum,
                                   std::span<const std::string> bases,
                                   const Listing& listing) {
  const std::string& name = ChooseName(checksum, bases);
  std::optional<Present> wanted_at;
  bool found = false;
  bool found_elsewhere = false;
  for (size_t base = 0; base < bases.size() && !found; ++base) {
    const std::string location = LocationFrom(bases[base], name);
    // An excluded file is still hashed, so only the `include` globs apply.
    const Globs globs{.include = options_.include};
    std::optional<Present> walked = PlaceInWalk(location, listing, globs);
    if (!walked)
      walked = PlaceInWalk(SpellingFrom(bases[base], name), listing, globs);
    if (walked) walked->location = location;
    if (!Exists(location)) {
      if (!wanted_at) wanted_at = walked;
      continue;
    }
    found = walked.has_value();
    if (walked) present_.push_back(*walked);
    // A list for a whole tree may be used to check one folder of it.
    found_elsewhere |= !found &&
                       absl::StrContains(absl::StripPrefix(name, "./"), '/') &&
                       !IsFolder(JoinPath(bases.back(), FolderPrefix(name)));
    Lines& lines =
        by_location_.try_emplace(location, Lines{base}).first->second;
    if (base < lines.base) lines = {base};
    if (base == lines.base) lines.checksums.push_back(&checksum);
  }
  if (wanted_at && !found && !found_elsewhere)
    missing_.push_back(std::move(wanted_at->path));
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

bool ExpectedDigests::ListsByName(const FoundFile& file) const {
  return by_location_.contains(file.location) ||
         (IsCacheLink(file.location, file.real_path) && Lists(file));
}

std::vector<ExpectedDigest> ExpectedDigests::Of(const FoundFile& file) const {
  std::vector<ExpectedDigest> digests;
  if (file.named && !options_.sha256.empty())
    digests.push_back({absl::AsciiStrToLower(options_.sha256), "--sha256"});
  for (const Checksum* checksum : LinesOf(file))
    digests.push_back(
        {absl::AsciiStrToLower(checksum->sha256), "the checksums file"});
  if (options_.quick) return digests;
  for (ExpectedDigest& digest : DigestsInNames(file))
    digests.push_back(std::move(digest));
  for (ExpectedDigest& digest : DigestsInListing(file.real_path))
    digests.push_back(std::move(digest));
  for (ExpectedDigest& digest : records_.Of(file))
    digests.push_back(std::move(digest));
  return digests;
}

absl::StatusOr<std::vector<Checksum>> ReadChecksums(const std::string& path) {
  absl::StatusOr<std::vector<ChecksumLine>> lines =
      ParseWholeFile(path, ParseChecksums);
  if (!lines.ok()) return Located(path, lines.status());
  std::vector<Checksum> checksums;
  for (ChecksumLine& line : *lines) {
    checksums.push_back({std::move(line.name), std::move(line.sha256),
                         std::string(FolderPrefix(path)),
                         std::move(line.exact_name)});
  }
  return checksums;
}

}  // namespace tensorgate
