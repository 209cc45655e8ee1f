#include "io/staged_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <atomic>
#include <chrono>
#include <cstdio>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/status_macros.h"
#include "io/system_calls.h"

namespace tensorgate {
namespace {

// Writes are whole, aligned blocks, which the page cache takes in large pages.
// That saves more than collecting them costs.
constexpr size_t kBlockBytes = 256 << 10;

std::string FolderOf(const std::string& path) {
  return absl::StrCat(FolderPrefix(path), ".");
}

// Calls `create(name)` with fresh sibling names until one is not taken.
template <typename CreateExclusively>
std::string TakeSiblingName(const std::string& path, CreateExclusively create) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::string name =
        absl::StrCat(FolderPrefix(path), ".", UniqueStem(), ".tmp");
    if (Retrying([&] { return create(name.c_str()); }) >= 0) return name;
    if (errno != EEXIST) break;
  }
  return "";
}

int Rename(const std::string& from, const std::string& to, unsigned flags) {
  return Retrying([&] {
    return System().renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(),
                              flags);
  });
}

int Link(const char* from, const char* to, int flags) {
  return Retrying(
      [&] { return System().linkat(AT_FDCWD, from, AT_FDCWD, to, flags); });
}

bool IsUnsupported(int error) {
  return error == EINVAL || error == ENOSYS || error == EOPNOTSUPP;
}

// Renames without replacing anything, by the best means that the file system
// has. A failure leaves its cause in errno.
bool RenameExclusively(const std::string& from, const std::string& to) {
  if (Rename(from, to, RENAME_NOREPLACE) == 0) return true;
  if (!IsUnsupported(errno)) return false;
  if (Link(from.c_str(), to.c_str(), 0) == 0) {
    unlink(from.c_str());
    return true;
  }
  // link(2) says EPERM where there are no hard links, as on some FUSE mounts.
  if (errno != EPERM && !IsUnsupported(errno)) return false;
  // An empty file reserves the name, and is then replaced.
  if (!Descriptor(Retrying([&] {
         return System().openat(AT_FDCWD, to.c_str(),
                                O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
       })).valid())
    return false;
  if (Rename(from, to, 0) == 0) return true;
  const int cause = errno;
  unlink(to.c_str());
  errno = cause;
  return false;
}

absl::Status AlreadyThere(const std::string& path) {
  return Located(path,
                 absl::AlreadyExistsError(
                     "already exists, and this write does not overwrite"));
}

}  // namespace

absl::Status CheckDestination(const std::string& path,
                              const WriteOptions& options) {
  if (BaseName(path).empty() || absl::StrContains(path, '\0')) {
    return Located(
        path, absl::InvalidArgumentError("the destination must name a file"));
  }
  struct stat facts;
  if (!options.overwrite && lstat(path.c_str(), &facts) == 0)
    return AlreadyThere(path);
  // Links are followed here so that one like /dev/stdout is never replaced.
  if (stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode)) {
    return Located(path,
                   absl::InvalidArgumentError(
                       "the destination exists and is not a regular file"));
  }
  return absl::OkStatus();
}

std::string UniqueStem() {
  static std::atomic<uint64_t> counter = 0;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return absl::StrCat("tensorgate-", getpid(), "-", absl::Hex(now), "-",
                      counter++);
}

absl::Status SyncFolderOf(const std::string& path) {
  const Descriptor folder(Retrying([&] {
    return System().openat(AT_FDCWD, FolderOf(path).c_str(),
                           O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
  }));
  // A folder that may be written but not listed cannot be synced by anyone.
  if (!folder.valid() && errno == EACCES) return absl::OkStatus();
  if (folder.valid() &&
      (Retrying([&] { return System().fsync(folder.get()); }) == 0 ||
       IsUnsupported(errno)))
    return absl::OkStatus();
  return Located(path, SystemFault(errno, "cannot sync its folder"));
}

absl::StatusOr<std::unique_ptr<StagedFile>> StagedFile::Create(
    const std::string& path, const WriteOptions& options) {
  RETURN_IF_ERROR(CheckDestination(path, options));
  auto staged = std::make_unique<StagedFile>(path, options);
  struct stat old;
  const bool replacing = lstat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode);
  RETURN_IF_ERROR(staged->Open(replacing ? 0600 : 0666));
  // File systems without modes refuse, and have none to keep.
  if (replacing) fchmod(staged->file_.get(), old.st_mode & 0777);
  return staged;
}

absl::Status StagedFile::Open(mode_t mode) {
  // A file without a name leaves nothing behind however the process ends.
  // Naming it later takes /proc.
  if (access("/proc/self/fd", X_OK) == 0) {
    file_ = Descriptor(System().openat(AT_FDCWD, FolderOf(path_).c_str(),
                                       O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  }
  if (file_.valid()) return absl::OkStatus();
  temporary_ = TakeSiblingName(path_, [&](const char* name) {
    file_ = Descriptor(System().openat(
        AT_FDCWD, name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    return file_.get();
  });
  return file_.valid() ? absl::OkStatus()
                       : Failure("cannot create a file in its folder");
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status StagedFile::Write(ByteSpan bytes) {
  while (pending_.size() + bytes.size() >= kBlockBytes) {
    const ByteSpan rest_of_block = bytes.first(kBlockBytes - pending_.size());
    if (!pending_.empty()) pending_ += AsText(rest_of_block);
    RETURN_IF_ERROR(
        WriteThrough(pending_.empty() ? rest_of_block : AsBytes(pending_)));
    pending_.clear();
    bytes = bytes.subspan(rest_of_block.size());
  }
  pending_ += AsText(bytes);
  return absl::OkStatus();
}

// ext4 otherwise reserves block by block. Elsewhere it can do harm: Btrfs stops
// compressing, and tmpfs clears every page. A failure shows when writing.
void StagedFile::Expect(uint64_t total_bytes) {
  struct statfs facts;
  if (total_bytes > kBlockBytes && fstatfs(file_.get(), &facts) == 0 &&
      facts.f_type == EXT4_SUPER_MAGIC)
    fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(total_bytes));
}

absl::Status StagedFile::WriteThrough(ByteSpan bytes) {
  RETURN_IF_ERROR(CheckNotCancelled());
  while (!bytes.empty()) {
    const ssize_t written = Retrying([&] {
      return System().write(file_.get(), bytes.data(), bytes.size());
    });
    if (written == 0) errno = ENOSPC;
    if (written <= 0) return Failure("cannot write");
    bytes = bytes.subspan(written);
    size_ += written;
  }
  return absl::OkStatus();
}

// fsync() cannot be interrupted, so a large file goes to the disk in steps
// first. Each is started while the one before it is waited for.
absl::Status StagedFile::Sync() {
  constexpr off_t kStepBytes = 32 << 20;
  for (off_t at = 0; at + kStepBytes < size_; at += kStepBytes) {
    RETURN_IF_ERROR(CheckNotCancelled());
    sync_file_range(file_.get(), at, 2 * kStepBytes, SYNC_FILE_RANGE_WRITE);
    if (sync_file_range(file_.get(), at, kStepBytes,
                        SYNC_FILE_RANGE_WAIT_AFTER) == 0)
      continue;
    // The kernel reports a failed write only once.
    if (!IsUnsupported(errno) && errno != EPERM && errno != ESPIPE)
      return Failure("cannot sync");
    break;
  }
  if (Retrying([&] { return System().fsync(file_.get()); }) != 0)
    return Failure("cannot sync");
  return absl::OkStatus();
}

absl::Status StagedFile::Finish() {
  RETURN_IF_ERROR(WriteThrough(AsBytes(std::exchange(pending_, {}))));
  pending_.shrink_to_fit();
  if (options_.sync) RETURN_IF_ERROR(Sync());
  if (temporary_.empty()) {
    const std::string unnamed = absl::StrCat("/proc/self/fd/", file_.get());
    temporary_ = TakeSiblingName(path_, [&](const char* name) {
      return Link(unnamed.c_str(), name, AT_SYMLINK_FOLLOW);
    });
    if (temporary_.empty()) return Failure("cannot name the new file");
  }
  // Linux has closed the descriptor even when the call is interrupted.
  if (System().close(file_.Release()) != 0 && errno != EINTR)
    return Failure("cannot close");
  return CheckNotCancelled();
}

absl::Status StagedFile::Publish() {
  RETURN_IF_ERROR(CheckNotCancelled());
  RETURN_IF_ERROR(CheckDestination(path_, options_));
  bool absent = true;
  if (options_.overwrite) {
    // Exchanging keeps the old file for Retract().
    if (Rename(temporary_, path_, RENAME_EXCHANGE) == 0)
      return absl::OkStatus();
    if (errno != ENOENT && !IsUnsupported(errno))
      return Failure("cannot rename");
    struct stat old;
    absent = lstat(path_.c_str(), &old) != 0;
    if (Rename(temporary_, path_, 0) != 0) return Failure("cannot rename");
  } else if (!RenameExclusively(temporary_, path_)) {
    return errno == EEXIST ? AlreadyThere(path_) : Failure("cannot rename");
  }
  temporary_.clear();
  created_destination_ = absent;
  return absl::OkStatus();
}

bool StagedFile::Retract() {
  if (created_destination_) return unlink(path_.c_str()) == 0;
  if (temporary_.empty() || Rename(temporary_, path_, 0) != 0) return false;
  temporary_.clear();
  return true;
}

void StagedFile::TakeModeOf(const StagedFile& other) {
  struct stat facts;
  if (fstat(other.file_.get(), &facts) == 0)
    fchmod(file_.get(), facts.st_mode & 0777);
}

absl::Status StagedFile::CheckNotCancelled() const {
  if ((options_.cancel == nullptr || !*options_.cancel) &&
      !CurrentAmbient().cancelled())
    return absl::OkStatus();
  return Located(path_, absl::CancelledError("the write was cancelled"));
}

absl::Status StagedFile::Failure(std::string_view action) const {
  return Located(path_, SystemFault(errno, action));
}

}  // namespace tensorgate
