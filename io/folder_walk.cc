#include "io/folder_walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "io/descriptor.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "io/remote/remote_call.h"
#include "io/system_calls.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Whether the glob matches the path or a folder above it.
bool Matches(std::string_view glob, std::string_view path) {
  glob = absl::StripSuffix(glob, "/");
  const bool any_step = !absl::StrContains(glob, '/');
  if (absl::ConsumePrefix(&glob, "**/") &&
      Matches(absl::StrCat("*/", glob), path))
    return true;
  const std::string pattern(absl::StripPrefix(glob, "./"));
  for (; !path.empty(); path = ParentFolder(path)) {
    if (fnmatch(pattern.c_str(),
                std::string(any_step ? BaseName(path) : path).c_str(), 0) == 0)
      return true;
  }
  return false;
}

bool MatchesAny(std::span<const std::string> globs, std::string_view path) {
  return std::ranges::any_of(
      globs, [path](const std::string& glob) { return Matches(glob, path); });
}

absl::StatusOr<std::vector<std::string>> ListNames(
    const std::string& real_folder) {
  if (const RemoteCall* remote = CurrentAmbient().remote)
    return remote->NamesIn(real_folder);
  Descriptor descriptor(Retrying([&] {
    return open(real_folder.c_str(),
                O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  }));
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(
      descriptor.valid() ? fdopendir(descriptor.get()) : nullptr, closedir);
  if (stream == nullptr) return SystemFault(errno, "cannot list the folder");
  descriptor.Release();
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = System().readdir(stream.get());
    if (entry == nullptr && errno == EINTR) continue;
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) return SystemFault(errno, "cannot list the folder");
  std::ranges::sort(names);
  return names;
}

class Walk {
 public:
  Walk(const std::string& folder, const LinkCheck& check_link,
       const Globs& globs)
      : prefix_(JoinPath(folder, "")), globs_(globs), check_link_(check_link) {
    const absl::StatusOr<std::string> real = RealPath(folder);
    if (!real.ok()) {
      found_.push_back(
          {.path = folder, .location = folder, .fault = real.status()});
      return;
    }
    pending_.push_back({.path = folder, .location = *real, .real_path = *real});
  }

  WalkedFolder Run(Proceed proceed) && {
    std::vector<FolderAlias> aliases;
    while (!pending_.empty()) {
      FoundFile folder = std::move(pending_.front());
      pending_.pop_front();
      const auto [first, is_new] =
          listed_.try_emplace(folder.real_path, folder.path);
      if (!is_new) {
        aliases.push_back({folder.path, first->second});
        continue;
      }
      folder.fault = proceed(folder.location);
      if (folder.fault.ok()) folder.fault = List(folder, proceed);
      if (!folder.fault.ok()) found_.push_back(std::move(folder));
    }
    std::ranges::sort(found_, {}, &FoundFile::path);
    return {std::move(found_), std::move(aliases)};
  }

  FoundFile Find(const std::string& path, const std::string& location) const {
    FoundFile file{.path = path, .location = location, .real_path = location};
    struct stat facts = {};
    // A folder on the way may be a link.
    file.fault = check_link_(location);
    if (file.fault.ok()) file.fault = Examine(file, facts);
    if (file.fault.ok() && S_ISREG(facts.st_mode)) file.size = facts.st_size;
    return file;
  }

 private:
  absl::Status List(const FoundFile& folder, Proceed proceed) {
    ASSIGN_OR_RETURN(const std::vector<std::string> names,
                     ListNames(folder.real_path));
    for (const std::string& name : names) {
      const std::string location = JoinPath(folder.real_path, name);
      RETURN_IF_ERROR(proceed(location));
      Visit({.path = JoinPath(folder.path, name),
             .location = location,
             .real_path = location});
    }
    return absl::OkStatus();
  }

  void Visit(FoundFile file) {
    const std::string relative = file.path.substr(prefix_.size());
    struct stat facts = {};
    file.fault = Examine(file, facts);
    if (!file.fault.ok() || !S_ISDIR(facts.st_mode)) {
      file.size = file.fault.ok() && S_ISREG(facts.st_mode) ? facts.st_size : 0;
      file.selected = globs_.Selects(relative);
      found_.push_back(std::move(file));
    } else if (globs_.Excludes(relative) &&
               CacheRepositoryOf(file.location + "/").empty()) {
      // Snapshots are walked all the same, to learn which blobs are kept out.
      found_.push_back({.path = file.path + "/",
                        .location = file.location,
                        .selected = false});
    } else if (file.real_path == file.location) {
      pending_.push_front(std::move(file));
    } else {
      // Links wait, so that a folder is found under its own name if it has one.
      pending_.push_back(std::move(file));
    }
  }

  absl::Status Examine(FoundFile& file, struct stat& facts) const {
    if (!Stat(file.location, Links::kKeep, facts))
      return SystemFault(errno, "cannot open");
    if (!S_ISLNK(facts.st_mode)) return absl::OkStatus();
    const absl::StatusOr<std::string> target = RealPath(file.location);
    if (!target.ok())
      return Fault(rules::kNotRegularFile,
                   absl::StrCat("is a link that leads nowhere (",
                                target.status().message(), ")"));
    if (!IsCacheLink(file.location, *target))
      RETURN_IF_ERROR(check_link_(*target));
    file.real_path = *target;
    if (Stat(*target, Links::kKeep, facts)) return absl::OkStatus();
    if (errno != ENOENT && errno != ENOTDIR)
      return SystemFault(errno, "cannot open");
    return Fault(rules::kMissingFile,
                 absl::StrCat("this symbolic link leads to ", Quote(*target),
                              ", which is missing"));
  }

  std::string prefix_;
  const Globs& globs_;
  const LinkCheck& check_link_;
  std::deque<FoundFile> pending_;
  // The path that each real folder was listed under.
  absl::flat_hash_map<std::string, std::string> listed_;
  std::vector<FoundFile> found_;
};

}  // namespace

bool Globs::Excludes(std::string_view relative_path) const {
  return MatchesAny(exclude, relative_path);
}

bool Globs::Selects(std::string_view relative_path) const {
  return !Excludes(relative_path) &&
         (include.empty() || MatchesAny(include, relative_path));
}

bool IsFolder(const std::string& path) {
  struct stat facts;
  return !absl::StrContains(path, '\0') && Stat(path, Links::kFollow, facts) &&
         S_ISDIR(facts.st_mode);
}

bool Exists(const std::string& path) {
  struct stat facts;
  return Stat(path, Links::kKeep, facts);
}

FoundFile FindFile(const std::string& path) {
  struct stat facts = {};
  Stat(path, Links::kFollow, facts);  // Opening it will say what is wrong.
  return {.path = path,
          .location = LocationOf(path),
          .real_path = RealPath(path).value_or(path),
          .size = static_cast<uint64_t>(facts.st_size),
          .named = true};
}

FoundFile FindInFolder(const std::string& folder, const LinkCheck& check_link,
                       const std::string& path) {
  const Globs everything;
  return Walk(folder, check_link, everything).Find(path, LocationOf(path));
}

WalkedFolder WalkFolder(const std::string& folder, const LinkCheck& check_link,
                        const Globs& globs, Proceed proceed) {
  return Walk(folder, check_link, globs).Run(proceed);
}

}  // namespace tensorgate
