#ifndef TENSORGATE_IO_STAGED_FILE_H_
#define TENSORGATE_IO_STAGED_FILE_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/descriptor.h"
#include "tensorgate/atomic_file.h"

namespace tensorgate {

// One file on its way to its name: Create, Write, Finish, Publish. Errors name
// the destination. The destructor removes whatever is not under that name.
class StagedFile final : public Sink {
 public:
  static absl::StatusOr<std::unique_ptr<StagedFile>> Create(
      const std::string& path, const WriteOptions& options);
  StagedFile(std::string path, const WriteOptions& options)
      : path_(std::move(path)), options_(options) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() override;

  const std::string& path() const { return path_; }

  absl::Status Write(ByteSpan bytes) override;
  void Expect(uint64_t total_bytes) override;
  // Syncs and closes the file, which then waits under a temporary name.
  absl::Status Finish();
  absl::Status Publish();
  // Undoes Publish() if the file system can, and says whether it did.
  bool Retract();
  // For a file that stands in for `other`. Neither is finished yet.
  void TakeModeOf(const StagedFile& other);

 private:
  absl::Status Open(mode_t mode);
  absl::Status WriteThrough(ByteSpan bytes);
  absl::Status Sync();
  absl::Status CheckNotCancelled() const;
  absl::Status Failure(std::string_view action) const;

  const std::string path_;
  const WriteOptions options_;
  Descriptor file_;
  // Empty while the file has no name. After Publish(), the replaced file's.
  std::string temporary_;
  std::string pending_;
  off_t size_ = 0;
  bool created_destination_ = false;
};

// Fails if `path` may not be written under `options`, before any work is done.
absl::Status CheckDestination(const std::string& path,
                              const WriteOptions& options);

// A file name, without an extension, that no other write chooses.
std::string UniqueStem();

// Makes the names in the folder of `path` durable.
absl::Status SyncFolderOf(const std::string& path);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_STAGED_FILE_H_
