#include "check/file_history.h"

#include <optional>

namespace tensorgate {

void FileHistory::NoteOpened(const OpenedFile& file) {
  const std::optional<FileStamp> stamp = file.source->Stamp();
  if (!stamp) return;
  const std::scoped_lock lock(mutex_);
  for (const std::string* name : {&file.path, &file.real_path}) {
    Record& record = records_.try_emplace(*name, Record{*stamp}).first->second;
    record.changed |= record.first != *stamp;
  }
}

bool FileHistory::HasChanged(const FoundFile& file) {
  if (!file.fault.ok()) return false;
  // By the name that a loader will use, and so through its links.
  const std::optional<FileStamp> stamp = StampAt(file.path);
  const std::scoped_lock lock(mutex_);
  for (const std::string* name : {&file.path, &file.real_path}) {
    const auto found = records_.find(*name);
    if (found != records_.end() &&
        (found->second.changed || found->second.first != stamp))
      return true;
  }
  return false;
}

}  // namespace tensorgate
