#include "io/file_source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "io/descriptor.h"
#include "io/real_path.h"
#include "io/remote/remote_call.h"
#include "io/system_calls.h"

namespace tensorgate {
namespace {

FileStamp ToStamp(const struct stat& facts) {
  return {.device = facts.st_dev,
          .inode = facts.st_ino,
          .size = facts.st_size,
          .modified = {facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec},
          .changed = {facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec}};
}

class FileSource final : public Source {
 public:
  FileSource(Descriptor file, uint64_t size)
      : file_(std::move(file)), size_(size) {}

  uint64_t size() const override { return size_; }

  std::optional<FileStamp> Stamp() const override {
    struct stat facts;
    if (!StatOf(file_.get(), facts)) return std::nullopt;
    return ToStamp(facts);
  }

  std::optional<Buffer> Map(uint64_t offset, uint64_t length) const override {
    // A file that has already shrunk is left to the copying read to report.
    struct stat facts;
    if (!StatOf(file_.get(), facts) ||
        offset + length > static_cast<uint64_t>(facts.st_size))
      return std::nullopt;
    const uint64_t lead = offset % static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    void* base = mmap(nullptr, lead + length, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_NORESERVE, file_.get(),
                      static_cast<off_t>(offset - lead));
    if (base == MAP_FAILED) return std::nullopt;
    const Buffer::Release release{
        [](void* memory, size_t size) { munmap(memory, size); }, lead + length};
    return Buffer(Buffer::Owner(base, release),
                  {static_cast<uint8_t*>(base) + lead, length},
                  /*mapped=*/true);
  }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    return ReadFully(file_.get(), offset, out);
  }

  Descriptor file_;
  uint64_t size_;
};

absl::Status CheckRegular(const struct stat& facts) {
  if (S_ISREG(facts.st_mode)) return absl::OkStatus();
  const std::string_view kind = S_ISDIR(facts.st_mode)    ? "a folder"
                                : S_ISFIFO(facts.st_mode) ? "a pipe"
                                : S_ISSOCK(facts.st_mode) ? "a socket"
                                : S_ISLNK(facts.st_mode)  ? "a link"
                                                          : "a device";
  return Fault(rules::kNotRegularFile,
               absl::StrCat("is ", kind, ", not a regular file"));
}

// A file system that compresses also uses few blocks, so they only give a hint.
uint64_t CountHoleBytes(int file, const struct stat& facts) {
  constexpr off_t kBlockBytes = 512;
  if (facts.st_blocks >= facts.st_size / kBlockBytes) return 0;
  off_t holes = 0;
  for (off_t at = 0; at < facts.st_size;) {
    const off_t hole = Retrying([&] { return lseek(file, at, SEEK_HOLE); });
    if (hole < at || hole >= facts.st_size) break;
    at = Retrying([&] { return lseek(file, hole, SEEK_DATA); });
    if (at < 0 && errno == ENXIO) at = facts.st_size;
    if (at <= hole) break;
    holes += std::min(at, facts.st_size) - hole;
  }
  return holes;
}

absl::StatusOr<OpenedFile> OpenRegular(int folder, const std::string& name,
                                       bool follow_links) {
  // Opening a device can have effects, so look first; then judge what was
  // opened.
  struct stat facts;
  if (!StatAt(folder, name.c_str(), follow_links ? 0 : AT_SYMLINK_NOFOLLOW,
              facts)) {
    return SystemFault(errno, "cannot open");
  }
  RETURN_IF_ERROR(CheckRegular(facts));
  const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
                    (follow_links ? 0 : O_NOFOLLOW);
  Descriptor file(Retrying(
      [&] { return System().openat(folder, name.c_str(), flags, 0); }));
  if (!file.valid() || !StatOf(file.get(), facts))
    return SystemFault(errno, "cannot open");
  RETURN_IF_ERROR(CheckRegular(facts));
  const uint64_t hole_bytes = CountHoleBytes(file.get(), facts);
  return OpenedFile{
      .source = std::make_shared<FileSource>(std::move(file), facts.st_size),
      .hard_links = facts.st_nlink,
      .stamp = ToStamp(facts),
      .hole_bytes = hole_bytes};
}

}  // namespace

absl::Status ReadFully(int file, uint64_t offset, MutableByteSpan out) {
  // Between reads of this size, a cancellation is noticed.
  constexpr size_t kLargestRead = 32 << 20;
  // The rest of a read that was cut short is not charged again: signals and
  // the file system must not decide whether a file is over the limit.
  size_t paid = 0;
  while (!out.empty()) {
    // On a network's file system, even small reads can take long.
    RETURN_IF_ERROR(CheckNotCancelled());
    if (paid == 0) {
      paid = std::min(out.size(), kLargestRead);
      RETURN_IF_ERROR(ChargeWork(paid + kWorkPerRead));
    }
    const ssize_t got =
        System().pread(file, out.data(), paid, static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return At(SystemFault(errno, "cannot read"), {offset});
    if (got == 0)
      return Fault(rules::kTruncated,
                   "the file was truncated after it was opened", {offset});
    offset += got;
    paid -= got;
    out = out.subspan(got);
  }
  return absl::OkStatus();
}

absl::StatusOr<OpenedFile> OpenFile(const std::string& path) {
  if (RemoteCall* remote = CurrentAmbient().remote) return remote->Open(path);
  if (absl::StrContains(path, '\0')) return SystemFault(EINVAL, "cannot open");
  ASSIGN_OR_RETURN(OpenedFile file,
                   OpenRegular(AT_FDCWD, path, /*follow_links=*/true));
  file.path = path;
  ASSIGN_OR_RETURN(file.real_path, RealPath(path));
  return file;
}

bool IsSameFile(const Source& a, const Source& b) {
  const std::optional<FileStamp> first = a.Stamp();
  const std::optional<FileStamp> second = b.Stamp();
  return first && second && first->identity() == second->identity();
}

std::optional<FileStamp> StampAt(const std::string& path) {
  if (RemoteCall* remote = CurrentAmbient().remote) {
    const absl::StatusOr<OpenedFile> file = remote->Open(path);
    return file.ok() ? file->stamp : std::nullopt;
  }
  struct stat facts;
  if (!Stat(QuickSpelling(path), Links::kFollow, facts)) return std::nullopt;
  return ToStamp(facts);
}

absl::StatusOr<OpenedFile> OpenRealPath(const std::string& real_path) {
  if (RemoteCall* remote = CurrentAmbient().remote)
    return remote->Open(real_path);
  const Descriptor folder = OpenRealFolder(FolderPrefix(real_path));
  if (!folder.valid()) return SystemFault(errno, "cannot open");
  ASSIGN_OR_RETURN(OpenedFile file,
                   OpenRegular(folder.get(), std::string(BaseName(real_path)),
                               /*follow_links=*/false));
  file.path = file.real_path = real_path;
  return file;
}

}  // namespace tensorgate
