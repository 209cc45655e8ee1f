// Files that appear whole or not at all.
//
// The bytes go to a fresh, exclusively created sibling, which is synced, closed
// and renamed; then the folder is synced. After a failure the sibling is gone
// and the destination is as it was. A new file's mode follows the umask, and a
// replaced file keeps its mode. A symbolic link is replaced, never written
// through.
#ifndef TENSORGATE_ATOMIC_FILE_H_
#define TENSORGATE_ATOMIC_FILE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tensorgate/sink.h"

namespace tensorgate {

struct WriteOptions {
  // Without syncing, a power failure can still lose or damage the new file.
  bool sync = true;
  // If false, an existing destination fails with AlreadyExists, also one that
  // appears during the write.
  bool overwrite = true;
  // Once this is true the write fails with Cancelled. A signal handler may set
  // it.
  const std::atomic<bool>* cancel = nullptr;
};

// Produces a file's contents. An error abandons the file.
using WriteContents = absl::FunctionRef<absl::Status(Sink&)>;

absl::Status WriteAtomically(const std::string& path, WriteContents write,
                             const WriteOptions& options = {});

class StagedFile;

// Files that belong together. None gets its name until all are written, and the
// destructor removes those that were not published.
class FileSet {
 public:
  explicit FileSet(const WriteOptions& options = {});
  ~FileSet();

  absl::Status Stage(const std::string& path, WriteContents write);

  // Names the files in the order of staging, so stage an index last. After a
  // failure, those already named are taken back.
  absl::Status Publish();

 private:
  WriteOptions options_;
  std::vector<std::unique_ptr<StagedFile>> files_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_ATOMIC_FILE_H_
