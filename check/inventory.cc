#include "check/inventory.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/strip.h"
#include "base/opened_file.h"
#include "base/slice.h"
#include "io/real_path.h"

namespace tensorgate {
namespace {

std::string PrefixOf(const Listing& listing) {
  return listing.folders.empty() ? listing.entries.front().file.path
                                 : JoinPath(listing.folders.front().path, "");
}

std::string Relative(std::string_view path, std::string_view prefix) {
  const std::string_view rest = DropPrefix(path, prefix.size());
  return std::string(rest.empty() ? "." : rest);
}

bool IsLoaded(const Entry& entry, const Owners& owners) {
  const auto is_serious = [](const Finding& finding) {
    return finding.severity != Severity::kNote;
  };
  if (owners.contains(entry.file.location)) return true;
  return entry.file.selected &&
         (entry.state != Entry::State::kSkipped || entry.IsReadWithModel() ||
          std::ranges::any_of(entry.report.findings, is_serious));
}

// A link to a folder gives the files in it paths that need not be optional, so
// this returns the folders that links lead to. It drops the links instead if
// they all lie in optional places themselves.
std::set<std::string> LinkedFolders(Listing& listing,
                                    const InventoryRequest& request) {
  const std::string prefix = PrefixOf(listing);
  std::set<std::string> targets;
  for (Listing::Folder& folder : listing.folders) {
    if (std::ranges::all_of(folder.aliases, [&](const FolderAlias& alias) {
          return request.is_optional(Relative(alias.path, prefix));
        }))
      folder.aliases.clear();
    for (const FolderAlias& alias : folder.aliases)
      targets.insert(Relative(alias.first_path, prefix));
  }
  return targets;
}

}  // namespace

void ChooseInventory(Listing& listing, const Owners& owners,
                     const InventoryRequest& request) {
  const std::string prefix = PrefixOf(listing);
  const std::set<std::string> linked = LinkedFolders(listing, request);
  for (Entry& entry : listing.entries) {
    const std::string path = Relative(entry.file.path, prefix);
    entry.inventoried = IsLoaded(entry, owners) || !request.is_optional(path);
    for (std::string_view folder = ParentFolder(path);
         !entry.inventoried && !folder.empty(); folder = ParentFolder(folder))
      entry.inventoried = linked.contains(std::string(folder));
  }
}

void FillInventory(const Listing& listing, const Owners& owners,
                   const HashedFiles& hashed, Hash hash, Inventory& inventory) {
  inventory.prefix = PrefixOf(listing);
  const auto verdict_of = [&owners](const Entry& entry) {
    const auto owner = owners.find(entry.file.location);
    return owner == owners.end()
               ? entry.report.verdict
               : std::max(entry.report.verdict, owner->second->report.verdict);
  };
  // A cache's blob is checked through its links.
  absl::flat_hash_map<std::string_view, Verdict> by_real_path;
  for (const Entry& entry : listing.entries) {
    Verdict& worst = by_real_path[entry.file.real_path];
    worst = std::max(worst, verdict_of(entry));
  }
  for (const Entry& entry : listing.entries) {
    if (!entry.inventoried) continue;
    const HashedFile& result = *hashed.Find(entry.file);
    InventoryFile& file =
        inventory.files[Relative(entry.file.path, inventory.prefix)];
    file = {.size = result.size, .fault = result.digests.status()};
    if (result.digests.ok()) file.digest = result.digests->at(hash);
    const Verdict verdict = entry.state == Entry::State::kCovered
                                ? by_real_path[entry.file.real_path]
                                : verdict_of(entry);
    file.verdict = IsLoaded(entry, owners) ? Name(verdict) : "skipped";
  }
  for (const Listing::Folder& folder : listing.folders) {
    for (const FolderAlias& alias : folder.aliases) {
      inventory.files[Relative(alias.path, inventory.prefix)].same_as =
          Relative(alias.first_path, inventory.prefix);
    }
  }
}

bool IsDownloadersPath(std::string_view path) {
  if (path == ".git" || path.starts_with(".git/")) return true;
  if (!absl::ConsumePrefix(&path, ".cache/huggingface/")) return false;
  if (path.starts_with("download/"))
    return path.ends_with(".metadata") || path.ends_with(".lock") ||
           path.ends_with(".incomplete");
  return path == ".gitignore" || path == ".gitignore.lock" ||
         path == "CACHEDIR.TAG" ||
         (FolderPrefix(path) == "trees/" && path.ends_with(".json"));
}

std::string PathWithin(const std::string& folder, const std::string& path) {
  const absl::StatusOr<std::string> real = RealPath(folder);
  if (!real.ok()) return "";
  const std::string prefix = JoinPath(*real, "");
  for (const std::string& step : LinkChain(LocationOf(path))) {
    if (step.starts_with(prefix)) return Relative(step, prefix);
  }
  return "";
}

bool Admission::passed() const {
  return !report.files.empty() &&
         std::ranges::none_of(report.files, [this](const FileReport& file) {
           return std::ranges::any_of(file.findings, [this](const Finding& f) {
             return policy.IsFailure(f);
           });
         });
}

}  // namespace tensorgate
