#include "io/path_cache.h"

#include <algorithm>
#include <cerrno>
#include <climits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "io/system_calls.h"

namespace tensorgate {

absl::StatusOr<PathCache::Resolved> PathCache::Resolve(std::string_view path) {
  return ResultWithLock(mutex_, [&]() -> absl::StatusOr<Resolved> {
    Walk walk{&root_};
    if (const int error = Advance(walk, path, kMostLinks); error != 0)
      return SystemFault(error, "cannot open");
    std::string real = PathOf(*walk.node) + walk.missing;
    return Resolved{real.empty() ? "/" : std::move(real), walk.link_bytes};
  });
}

int PathCache::Advance(Walk& walk, std::string_view path, size_t most_links) {
  // The kernel stops at the first missing step. We go on, to say where a
  // dangling link points, but each of them takes a system call.
  constexpr int kMostMissing = 16;
  int missed = 0;
  for (const std::string_view step :
       absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (step == ".") continue;
    if (step == "..") {
      if (!walk.missing.empty()) {
        walk.missing.resize(walk.missing.rfind('/'));
      } else if (walk.node->parent != nullptr) {
        walk.node = walk.node->parent;
      }
      continue;
    }
    Node* const child =
        walk.missing.empty() ? Child(*walk.node, step) : nullptr;
    if (child == nullptr) {
      if (walk.missing.empty() && ++missed > kMostMissing) return ENOENT;
      absl::StrAppend(&walk.missing, "/", step);
    } else if (child->target.empty()) {
      walk.node = child;
    } else if (const int error = Follow(walk, *child, most_links); error != 0) {
      return error;
    }
    if (walk.node->path_length + walk.missing.size() >= PATH_MAX)
      return ENAMETOOLONG;
  }
  return 0;
}

int PathCache::Follow(Walk& walk, Node& link, size_t most_links) {
  const size_t links_left = most_links - walk.links;
  if (links_left <= link.too_few_links) return ELOOP;
  if (link.error != 0) return link.error;
  if (!link.followed) {
    Walk own{.node = link.target.starts_with('/') ? &root_ : link.parent,
             .links = 1,
             .link_bytes = link.target.size()};
    const int error = Advance(own, link.target, links_left);
    if (error == ELOOP) {
      link.too_few_links = links_left;
    } else {
      link.error = error;
    }
    if (error != 0) return error;
    link.followed = std::move(own);
  }
  const Walk& own = *link.followed;
  if (own.links > links_left) return ELOOP;
  walk = {own.node, own.missing, walk.links + own.links,
          walk.link_bytes + own.link_bytes};
  return 0;
}

PathCache::Node* PathCache::Child(Node& folder, std::string_view name) {
  if (const auto known = children_.find({&folder, name});
      known != children_.end())
    return known->second;
  const std::string path = absl::StrCat(PathOf(folder), "/", name);
  char target[PATH_MAX];
  const ssize_t length = ReadLink(path.c_str(), target);
  if (length < 0 && errno != EINVAL) return nullptr;
  Node& child = nodes_.emplace_back(
      Node{.parent = &folder,
           .name = std::string(name),
           .path_length = path.size(),
           .target = std::string(target, std::max<ssize_t>(length, 0))});
  children_[{&folder, child.name}] = &child;
  return &child;
}

std::string PathCache::PathOf(const Node& node) {
  std::string path(node.path_length, '/');
  for (const Node* at = &node; at->parent != nullptr; at = at->parent)
    at->name.copy(&path[at->parent->path_length + 1], at->name.size());
  return path;
}

std::optional<std::string> PathCache::NextLocation(const std::string& link) {
  return ResultWithLock(mutex_, [&] {
    const auto found = next_locations_.find(link);
    return found != next_locations_.end() ? std::optional(found->second)
                                          : std::nullopt;
  });
}

void PathCache::SetNextLocation(const std::string& link,
                                const std::string& next) {
  WithLock(mutex_, [&] { next_locations_[link] = next; });
}

std::optional<FileStamp::Identity> PathCache::Folder(
    std::string_view real_path) {
  const std::string key(real_path);
  const std::scoped_lock lock(mutex_);
  const auto found = folders_.find(key);
  return found != folders_.end() ? std::optional(found->second) : std::nullopt;
}

void PathCache::SetFolder(std::string_view real_path,
                          FileStamp::Identity identity) {
  WithLock(mutex_, [&] { folders_[std::string(real_path)] = identity; });
}

}  // namespace tensorgate
