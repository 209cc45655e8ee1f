#include "io/real_path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/status_macros.h"
#include "io/path_cache.h"
#include "io/remote/remote_call.h"
#include "io/system_calls.h"

namespace tensorgate {
namespace {

Descriptor OpenFolder(int parent, const std::string& name) {
  constexpr int kFlags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  return Descriptor(
      Retrying([&] { return openat(parent, name.c_str(), kFlags); }));
}

absl::StatusOr<PathCache::Resolved> Resolve(std::string_view path) {
  if (path.size() >= PATH_MAX) return SystemFault(ENAMETOOLONG, "cannot open");
  if (const RemoteCall* remote = CurrentAmbient().remote) {
    ASSIGN_OR_RETURN(std::string real_path, remote->RealPath(path));
    return PathCache::Resolved{std::move(real_path)};
  }
  char folder[PATH_MAX] = "";
  if (!path.starts_with('/') && getcwd(folder, sizeof folder) == nullptr)
    return SystemFault(errno, "cannot find the working folder");
  const std::string absolute = absl::StrCat(folder, "/", path);
  PathCache* const cache = CurrentAmbient().paths;
  return cache != nullptr ? cache->Resolve(absolute)
                          : PathCache().Resolve(absolute);
}

// Where the link at `location` points, without following it further.
std::optional<std::string> NextLocation(const std::string& location) {
  if (CurrentAmbient().remote != nullptr) return std::nullopt;
  PathCache* const cache = CurrentAmbient().paths;
  if (cache != nullptr) {
    if (std::optional<std::string> known = cache->NextLocation(location))
      return known;
  }
  char buffer[PATH_MAX];
  const ssize_t length = ReadLink(location.c_str(), buffer);
  if (length <= 0) return std::nullopt;
  const std::string_view target(buffer, length);
  std::string next = LocationOf(absl::StrCat(
      target.starts_with('/') ? "" : FolderPrefix(location), target));
  if (cache != nullptr) cache->SetNextLocation(location, next);
  return next;
}

std::optional<FileStamp::Identity> IdentityOf(const Descriptor& folder) {
  struct stat facts;
  if (!StatOf(folder.get(), facts)) return std::nullopt;
  return FileStamp::Identity(facts.st_dev, facts.st_ino);
}

// Opens a folder in one call, if that gives what its steps gave before.
Descriptor Reopen(std::string_view real_path, PathCache& cache) {
  const std::optional<FileStamp::Identity> known = cache.Folder(real_path);
  if (!known) return Descriptor();
  Descriptor folder = OpenFolder(AT_FDCWD, std::string(real_path));
  return IdentityOf(folder) == known ? std::move(folder) : Descriptor();
}

}  // namespace

void WithPathCache(absl::FunctionRef<void()> work) {
  PathCache cache;
  Ambient ambient = CurrentAmbient();
  ambient.paths = &cache;
  RunIn(ambient, work);
}

absl::StatusOr<std::string> RealPath(std::string_view path) {
  ASSIGN_OR_RETURN(PathCache::Resolved resolved, Resolve(path));
  return std::move(resolved.real_path);
}

bool Stat(const std::string& path, Links links, struct stat& facts) {
  if (RemoteCall* remote = CurrentAmbient().remote)
    return remote->Stat(path, facts);
  return StatAt(AT_FDCWD, path.c_str(),
                links == Links::kFollow ? 0 : AT_SYMLINK_NOFOLLOW, facts);
}

std::string QuickSpelling(const std::string& path) {
  if (CurrentAmbient().paths == nullptr) return path;
  const absl::StatusOr<PathCache::Resolved> resolved = Resolve(path);
  return resolved.ok() && resolved->link_bytes > PATH_MAX ? resolved->real_path
                                                          : path;
}

Descriptor OpenRealFolder(std::string_view real_path) {
  // Of a deep path, every so many steps lead to a folder that is remembered.
  constexpr size_t kStride = 32;
  PathCache* const cache = CurrentAmbient().paths;
  const std::vector<std::string_view> steps =
      absl::StrSplit(real_path, '/', absl::SkipEmpty());
  const auto path_of = [&](size_t count) {
    return std::string_view(real_path.begin(), steps[count - 1].end());
  };

  Descriptor folder;
  size_t done = cache != nullptr ? steps.size() / kStride * kStride : 0;
  for (; done > 0; done -= kStride) {
    folder = Reopen(path_of(done), *cache);
    if (folder.valid()) break;
  }
  if (done == 0) folder = OpenFolder(AT_FDCWD, "/");
  while (folder.valid() && done < steps.size()) {
    folder = OpenFolder(folder.get(), std::string(steps[done++]));
    if (cache == nullptr || done % kStride != 0 || !folder.valid()) continue;
    if (const std::optional<FileStamp::Identity> identity = IdentityOf(folder))
      cache->SetFolder(path_of(done), *identity);
  }
  return folder;
}

std::string LocationOf(std::string_view path) {
  const absl::StatusOr<std::string> folder = RealPath(FolderPrefix(path));
  return folder.ok() ? JoinPath(*folder, BaseName(path)) : std::string(path);
}

std::vector<std::string> LinkChain(const std::string& location) {
  std::vector<std::string> chain = {location};
  while (chain.size() <= kMostLinks) {
    std::optional<std::string> next = NextLocation(chain.back());
    if (!next) break;
    chain.push_back(*std::move(next));
  }
  return chain;
}

std::string_view ParentFolder(std::string_view path) {
  return absl::StripSuffix(FolderPrefix(path), "/");
}

std::string JoinPath(std::string_view folder, std::string_view name) {
  return absl::StrCat(folder,
                      folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

}  // namespace tensorgate
