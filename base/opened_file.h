#ifndef TENSORGATE_BASE_OPENED_FILE_H_
#define TENSORGATE_BASE_OPENED_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/source.h"

namespace tensorgate {

// An open regular file, and the facts about it that validators may use.
struct OpenedFile {
  // As the user would name it: the model's folder as given, then the name.
  std::string path;
  std::shared_ptr<const Source> source;
  // Absolute and free of links. Empty in memory.
  std::string real_path;
  uint64_t hard_links = 1;
  // For an archive's member, whose `path` is its name there: the outermost
  // file.
  std::string archive_path;
  // Where the bytes start in the outermost file. Empty if they were unpacked.
  std::optional<uint64_t> offset = 0;
  // When it was opened. Empty unless it is a file on disk.
  std::optional<FileStamp> stamp;
  // The zeros of a sparse file, which cost its maker nothing.
  uint64_t hole_bytes = 0;

  const std::string& outermost_path() const {
    return archive_path.empty() ? path : archive_path;
  }
};

// The last step of a path, and everything before it, with the slash.
std::string_view BaseName(std::string_view path);
std::string_view FolderPrefix(std::string_view path);

// Whether `path` is `folder` or lies below it. Both are real paths.
bool IsBeneath(std::string_view path, std::string_view folder);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_OPENED_FILE_H_
