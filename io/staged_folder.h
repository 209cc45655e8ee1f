#ifndef TENSORGATE_IO_STAGED_FOLDER_H_
#define TENSORGATE_IO_STAGED_FOLDER_H_

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/atomic_file.h"

namespace tensorgate {

// A folder that is filled under a hidden name beside its own, and then renamed.
// The destructor removes one that was not published.
class StagedFolder {
 public:
  // Fails unless `path` is free, or an empty folder.
  static absl::Status CheckFree(const std::string& path);
  static absl::StatusOr<std::unique_ptr<StagedFolder>> Create(
      std::string_view path, const WriteOptions& options);

  StagedFolder(std::string_view path, const WriteOptions& options);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  // Where the files are until Publish().
  const std::string& temporary() const { return temporary_; }

  // `name` goes from the folder down, and has no step "." or "..".
  absl::Status Write(std::string_view name, WriteContents write);
  absl::Status Publish();

  // Puts the folder's own name in the place of the temporary one.
  absl::Status UnderOwnName(const absl::Status& status) const;

 private:
  absl::Status MakeFolder(const std::string& path);

  const std::string path_;
  const std::string temporary_;
  WriteOptions options_;
  // What we made. A folder sorts after those in it.
  std::set<std::string, std::greater<>> folders_;
  std::vector<std::string> files_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_IO_STAGED_FOLDER_H_
