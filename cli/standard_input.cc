#include "cli/standard_input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// The descriptor stays open until the process ends.
class DescriptorTransport final : public Transport {
 public:
  DescriptorTransport(int file, uint64_t start, uint64_t size)
      : file_(file), start_(start), size_(size) {}

  absl::StatusOr<RemoteListing> List() override {
    return RemoteListing{
        .start = "-", .files = {{"-", size_}}, .is_local = true};
  }

  absl::Status Read(const std::string& /*path*/, uint64_t offset,
                    MutableByteSpan out) override {
    while (!out.empty()) {
      const ssize_t got = pread(file_, out.data(), out.size(),
                                static_cast<off_t>(start_ + offset));
      if (got < 0) return absl::UnavailableError(std::strerror(errno));
      if (got == 0) return absl::AbortedError("the file has become shorter");
      offset += got;
      out = out.subspan(got);
    }
    return absl::OkStatus();
  }

 private:
  const int file_;
  const uint64_t start_;
  const uint64_t size_;
};

absl::StatusOr<std::shared_ptr<Transport>> CopyOfStandardInput() {
  std::error_code ignored;
  const std::string folder = std::filesystem::temp_directory_path(ignored);
  const auto cannot_copy = [&] {
    return absl::ErrnoToStatus(
        errno, absl::StrCat("cannot copy standard input to ", Quote(folder),
                            "; TMPDIR chooses that folder"));
  };
  const int file =
      open(folder.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  std::FILE* const copy = file < 0 ? nullptr : fdopen(file, "w");
  if (copy == nullptr) return cannot_copy();
  std::vector<char> buffer(1 << 20);
  uint64_t size = 0;
  while (const ssize_t got = read(STDIN_FILENO, buffer.data(), buffer.size())) {
    if (got < 0)
      return absl::ErrnoToStatus(errno, "cannot read standard input");
    if (std::fwrite(buffer.data(), got, 1, copy) != 1) return cannot_copy();
    size += got;
  }
  if (std::fflush(copy) != 0) return cannot_copy();
  return std::make_shared<DescriptorTransport>(file, 0, size);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Transport>> StandardInput() {
  if (isatty(STDIN_FILENO) != 0) {
    return absl::InvalidArgumentError(
        "-: standard input is a terminal; pipe or redirect a file to it");
  }
  struct stat facts;
  const off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (start < 0 || fstat(STDIN_FILENO, &facts) != 0 || !S_ISREG(facts.st_mode))
    return CopyOfStandardInput();
  return std::make_shared<DescriptorTransport>(
      STDIN_FILENO, start, std::max(facts.st_size, start) - start);
}

}  // namespace tensorgate::cli
