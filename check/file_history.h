// A check opens a file several times: to identify it, to load it, as another
// model's part and to hash it. It cannot hold every file open in between, so it
// remembers what each name led to, and says so if that changes.
#ifndef TENSORGATE_CHECK_FILE_HISTORY_H_
#define TENSORGATE_CHECK_FILE_HISTORY_H_

#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "base/opened_file.h"
#include "io/file_source.h"
#include "io/folder_walk.h"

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
  absl::flat_hash_map<std::string, Record> records_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_FILE_HISTORY_H_
