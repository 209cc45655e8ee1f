#include "io/remote/remote_tree.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/remote.h"
#include "base/slice.h"
#include "io/real_path.h"
#include "io/remote/fetched_file.h"

namespace tensorgate {

RemoteTree::RemoteTree(std::shared_ptr<Fetcher> fetcher, RemoteListing listing)
    : fetcher_(std::move(fetcher)), listing_(std::move(listing)) {
  for (RemoteFile& file : std::exchange(listing_.files, {}))
    Add(std::move(file));
}

const RemoteTree::File& RemoteTree::Add(RemoteFile file) {
  const auto [entry, is_new] = files_.try_emplace(file.path);
  if (is_new) {
    bytes_listed_ = (CheckedU64(bytes_listed_) + file.size).Saturated();
    entry->second.source = FetchedFile(fetcher_, file, listing_.is_local);
    entry->second.listed = std::move(file);
  }
  return entry->second;
}

uint64_t RemoteTree::bytes_listed() {
  const std::scoped_lock lock(mutex_);
  return bytes_listed_;
}

bool RemoteTree::IsFolder(std::string_view path) {
  const std::string prefix = JoinPath(path, "");
  const std::scoped_lock lock(mutex_);
  const auto first = files_.lower_bound(prefix);
  return path.empty() ||
         (first != files_.end() && first->first.starts_with(prefix));
}

std::vector<std::string> RemoteTree::NamesIn(std::string_view folder) {
  const std::string prefix = JoinPath(folder, "");
  std::vector<std::string> names;
  WithLock(mutex_, [&] {
    for (auto at = files_.lower_bound(prefix);
         at != files_.end() && at->first.starts_with(prefix);) {
      const std::string_view rest = DropPrefix(at->first, prefix.size());
      const std::string& name = names.emplace_back(Before(rest, '/'));
      // "0" follows the slash, so this steps over all that lies in a folder.
      at = name == rest ? std::next(at)
                        : files_.lower_bound(absl::StrCat(prefix, name, "0"));
    }
  });
  std::ranges::sort(names);
  return names;
}

const RemoteTree::File* RemoteTree::FindKnown(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second;
}

bool RemoteTree::MayBeUnlisted(std::string_view path) {
  if (listing_.is_complete || IsFolder(path)) return false;
  const std::scoped_lock lock(mutex_);
  for (std::string_view at = path; !at.empty(); at = ParentFolder(at)) {
    if (files_.contains(at)) return false;
  }
  return !absent_.contains(path);
}

absl::StatusOr<const RemoteTree::File*> RemoteTree::Find(
    const std::string& path) {
  if (!MayBeUnlisted(path)) return FindKnown(path);
  const absl::StatusOr<RemoteFile> found = fetcher_->transport().Find(path);
  if (!found.ok() && !absl::IsNotFound(found.status()))
    return TransportFault(found.status(), "cannot look for the file");
  if (found.ok() && found->size > INT64_MAX / 2)
    return Fault(rules::kBadListing, "the file has an impossible size");
  const File* file = nullptr;
  WithLock(mutex_, [&] {
    // The first answer stands, if two threads have asked.
    if (found.ok() && !absent_.contains(path)) {
      file = &Add({path, found->size, found->sha256, found->git_hash});
    } else if (const auto known = files_.find(path); known != files_.end()) {
      file = &known->second;
    } else {
      absent_.insert(path);
    }
  });
  return file;
}

}  // namespace tensorgate
