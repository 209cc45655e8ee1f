#include "io/staged_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/status_macros.h"
#include "io/real_path.h"
#include "io/staged_file.h"
#include "io/system_calls.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

std::string WithoutLastSlashes(std::string_view path) {
  return std::string(path.substr(0, path.find_last_not_of('/') + 1));
}

absl::Status Taken(const std::string& path) {
  return Located(path, absl::AlreadyExistsError(
                           "already exists, and is not an empty folder"));
}

}  // namespace

absl::Status StagedFolder::CheckFree(const std::string& path) {
  const std::string bare = WithoutLastSlashes(path);
  const std::string_view name = BaseName(bare);
  if (name.empty() || name == "." || name == ".." ||
      absl::StrContains(path, '\0')) {
    return Located(path, absl::InvalidArgumentError(
                             "the destination must name a new folder"));
  }
  struct stat facts;
  if (lstat(bare.c_str(), &facts) != 0) return absl::OkStatus();
  std::error_code unreadable;
  const bool is_free =
      S_ISDIR(facts.st_mode) && std::filesystem::is_empty(bare, unreadable);
  return is_free ? absl::OkStatus() : Taken(path);
}

StagedFolder::StagedFolder(std::string_view path, const WriteOptions& options)
    : path_(WithoutLastSlashes(path)),
      temporary_(absl::StrCat(FolderPrefix(path_), ".", UniqueStem(), ".tmp")),
      options_(options) {
  options_.overwrite = false;
}

absl::StatusOr<std::unique_ptr<StagedFolder>> StagedFolder::Create(
    std::string_view path, const WriteOptions& options) {
  auto staged = std::make_unique<StagedFolder>(path, options);
  RETURN_IF_ERROR(staged->UnderOwnName(staged->MakeFolder(staged->temporary_)));
  return staged;
}

StagedFolder::~StagedFolder() {
  for (const std::string& file : files_) unlink(file.c_str());
  for (const std::string& folder : folders_)
    unlinkat(AT_FDCWD, folder.c_str(), AT_REMOVEDIR);
}

absl::Status StagedFolder::MakeFolder(const std::string& path) {
  if (folders_.contains(path)) return absl::OkStatus();
  if (mkdirat(AT_FDCWD, path.c_str(), 0777) != 0)
    return Located(path, SystemFault(errno, "cannot make the folder"));
  folders_.insert(path);
  return options_.sync ? SyncFolderOf(path) : absl::OkStatus();
}

absl::Status StagedFolder::Write(std::string_view name, WriteContents write) {
  for (size_t slash = name.find('/'); slash != std::string_view::npos;
       slash = name.find('/', slash + 1))
    RETURN_IF_ERROR(
        UnderOwnName(MakeFolder(JoinPath(temporary_, name.substr(0, slash)))));
  files_.push_back(JoinPath(temporary_, name));
  return UnderOwnName(WriteAtomically(files_.back(), write, options_));
}

absl::Status StagedFolder::Publish() {
  if (options_.cancel != nullptr && *options_.cancel)
    return Located(path_, absl::CancelledError("the write was cancelled"));
  // An empty folder that is replaced may have been made private.
  if (struct stat old; lstat(path_.c_str(), &old) == 0 && S_ISDIR(old.st_mode))
    fchmod(Descriptor(open(temporary_.c_str(), O_RDONLY | O_CLOEXEC)).get(),
           (old.st_mode & 07777) | S_IRWXU);
  // The kernel lets a folder replace nothing but an empty folder.
  if (Retrying([&] {
        return System().renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD,
                                  path_.c_str(), 0);
      }) != 0) {
    if (errno == EEXIST || errno == ENOTEMPTY || errno == ENOTDIR)
      return Taken(path_);
    return Located(path_, SystemFault(errno, "cannot rename"));
  }
  files_.clear();
  folders_.clear();
  return options_.sync ? SyncFolderOf(path_) : absl::OkStatus();
}

absl::Status StagedFolder::UnderOwnName(const absl::Status& status) const {
  if (status.ok()) return status;
  return Reworded(status,
                  absl::StrReplaceAll(status.message(),
                                      {{Escape(temporary_), Escape(path_)}}));
}

}  // namespace tensorgate
