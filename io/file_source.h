#ifndef TENSORGATE_IO_FILE_SOURCE_H_
#define TENSORGATE_IO_FILE_SOURCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/opened_file.h"

namespace tensorgate {

// Opens a regular file that the user named, following links. Never blocks on a
// pipe and never opens a device.
absl::StatusOr<OpenedFile> OpenFile(const std::string& path);

// Opens a path from RealPath() step by step, and fails if a step has become a
// link since, so that the file opened is the file that was judged.
absl::StatusOr<OpenedFile> OpenRealPath(const std::string& real_path);

// Fills `out` from a descriptor or fails, and charges the work.
absl::Status ReadFully(int file, uint64_t offset, MutableByteSpan out);

// Whether both read the same file on disk, whatever became of its names.
bool IsSameFile(const Source& a, const Source& b);

// Of the file that `path` leads to. Empty if there is none.
std::optional<FileStamp> StampAt(const std::string& path);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_FILE_SOURCE_H_
