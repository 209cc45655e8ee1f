#include "tensorgate/atomic_file.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/opened_file.h"
#include "base/status_macros.h"
#include "io/staged_file.h"

namespace tensorgate {
namespace {

using StagedFiles = std::span<const std::unique_ptr<StagedFile>>;

absl::Status SyncFolders(StagedFiles files) {
  for (size_t i = 0; i < files.size(); ++i) {
    if (i > 0 &&
        FolderPrefix(files[i]->path()) == FolderPrefix(files[i - 1]->path()))
      continue;
    RETURN_IF_ERROR(SyncFolderOf(files[i]->path()));
  }
  return absl::OkStatus();
}

absl::Status PublishInOrder(StagedFiles files, bool sync, size_t& published) {
  for (; published < files.size(); ++published) {
    // After a power failure, the last file must not exist without the others.
    if (sync && published + 1 == files.size())
      RETURN_IF_ERROR(SyncFolders(files.first(published)));
    RETURN_IF_ERROR(files[published]->Publish());
  }
  return sync && !files.empty() ? SyncFolders(files.last(1)) : absl::OkStatus();
}

}  // namespace

FileSet::FileSet(const WriteOptions& options) : options_(options) {}

FileSet::~FileSet() = default;

absl::Status FileSet::Stage(const std::string& path, WriteContents write) {
  ASSIGN_OR_RETURN(std::unique_ptr<StagedFile> file,
                   StagedFile::Create(path, options_));
  RETURN_IF_ERROR(write(*file));
  RETURN_IF_ERROR(file->Finish());
  files_.push_back(std::move(file));
  return absl::OkStatus();
}

absl::Status FileSet::Publish() {
  size_t published = 0;
  absl::Status status = PublishInOrder(files_, options_.sync, published);
  while (!status.ok() && published > 0) files_[--published]->Retract();
  files_.clear();
  return status;
}

absl::Status WriteAtomically(const std::string& path, WriteContents write,
                             const WriteOptions& options) {
  FileSet files(options);
  RETURN_IF_ERROR(files.Stage(path, write));
  return files.Publish();
}

}  // namespace tensorgate
