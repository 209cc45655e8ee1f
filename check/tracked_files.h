// How a check opens and reads files. Every read counts towards the progress and
// can be cancelled, and a model with any number of parts holds only a few
// descriptors.
//
// A file is opened several times: to identify it, to load it, as another
// model's part and to hash it. We cannot hold every file open in between, so we
// remember what each name led to, and report it if that changes.

#ifndef TENSORGATE_CHECK_TRACKED_FILES_H_
#define TENSORGATE_CHECK_TRACKED_FILES_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/opened_file.h"
#include "base/shared_map.h"
#include "check/entry.h"
#include "check/progress.h"
#include "check/running_digests.h"
#include "containers/folder.h"
#include "io/file_source.h"
#include "io/folder_walk.h"
#include "tensorgate/options.h"
#include "validators/resolver.h"

namespace tensorgate {

// Any number of threads may use one.
class FileHistory {
 public:
  // Call it with every file that is opened, before reading it.
  void NoteOpened(const OpenedFile& file);

  // Whether `file` has been more than one file, or was written to, between its
  // first opening and now. False if it was never opened.
  bool HasChanged(const FoundFile& file);

 private:
  struct Record {
    FileStamp first;
    bool changed = false;
  };

  std::mutex mutex_;
  // Under both the path as given and the real path, since a link can change as
  // well as its target.
  SharedMap<std::string, Record> records_;
};

// The share of the progress that each file stands for, by its real path.
class FileShares {
 public:
  FileShares(ProgressCounter& progress, FileHistory& history,
             RunningDigests& running)
      : progress_(progress), history_(history), running_(running) {}

  ProgressCounter& progress() { return progress_; }
  FileHistory& history() { return history_; }
  RunningDigests& running() { return running_; }
  // The first call for a file sets the size of its share.
  ProgressCounter::Share& Of(const std::string& real_path, uint64_t bytes);

 private:
  ProgressCounter& progress_;
  FileHistory& history_;
  RunningDigests& running_;
  std::mutex mutex_;
  std::map<std::string, ProgressCounter::Share> shares_;
};

// Opens a file by the real path that it was found at.
absl::StatusOr<OpenedFile> OpenFound(const FoundFile& file);

// The same file, with its reads counted and hashed, and its opening noted in
// the history. `shares` must outlive it.
OpenedFile Tracked(OpenedFile file, FileShares& shares);

// Runs `work` with the allowance that a model of this one file has.
absl::Status MeteredFor(const OpenedFile& file, const Limits& limits,
                        absl::FunctionRef<void()> work);

// Opens the files beside a model and lists them. It keeps only the last few
// open, and opens the others again when they are read; it must outlive them.
class PoolingResolver final : public Resolver {
 public:
  // If the model is a blob, `stored` says which other blobs its names mean.
  PoolingResolver(const OpenedFile& model, std::span<const std::string> roots,
                  FileShares& shares,
                  const std::optional<Entry::Stored>& stored)
      : folder_(model, roots), shares_(shares), stored_(stored) {}

  // Whether the model named any file, even one that could not be opened.
  bool was_asked() const { return was_asked_; }
  std::vector<FoundFile> opened() const;

 private:
  class PooledSource;

  absl::StatusOr<OpenedFile> OpenChecked(
      std::string_view relative_path) const override;
  absl::StatusOr<OpenedFile> OpenLocked(std::string_view relative_path) const;
  absl::StatusOr<std::shared_ptr<const Source>> Pin(
      const std::string& real_path) const;
  void AddToPool(OpenedFile file) const;
  std::string_view NameOnDisk(std::string_view relative_path) const;

  FolderResolver folder_;
  FileShares& shares_;
  const std::optional<Entry::Stored>& stored_;
  mutable std::mutex mutex_;
  mutable bool was_asked_ = false;
  mutable std::map<std::string, FoundFile> by_location_;
  mutable std::deque<OpenedFile> pool_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_TRACKED_FILES_H_
