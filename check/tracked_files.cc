#include "check/tracked_files.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/ambient.h"
#include "base/budget.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "io/file_source.h"
#include "io/real_path.h"

namespace tensorgate {
namespace {

constexpr size_t kPooledFiles = 3;

class CountedSource final : public WrappedSource {
 public:
  CountedSource(std::shared_ptr<const Source> source, ProgressCounter& progress,
                ProgressCounter::Share& share)
      : WrappedSource(std::move(source)), progress_(progress), share_(share) {}

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    RETURN_IF_ERROR(inner().ReadAt(offset, out));
    return progress_.Advance(share_, out.size());
  }

  ProgressCounter& progress_;
  ProgressCounter::Share& share_;
};

}  // namespace

void FileHistory::NoteOpened(const OpenedFile& file) {
  if (!file.stamp) return;
  WithLock(mutex_, [&] {
    for (const std::string* name : {&file.path, &file.real_path}) {
      Record& record =
          records_.try_emplace(*name, Record{*file.stamp}).first->second;
      record.changed |= record.first != *file.stamp;
    }
  });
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

ProgressCounter::Share& FileShares::Of(const std::string& real_path,
                                       uint64_t bytes) {
  return *ResultWithLock(mutex_, [&] {
    const auto [share, is_new] = shares_.try_emplace(real_path);
    if (is_new) share->second = progress_.Expect(bytes);
    return &share->second;
  });
}

absl::StatusOr<OpenedFile> OpenFound(const FoundFile& file) {
  RETURN_IF_ERROR(file.fault);
  ASSIGN_OR_RETURN(OpenedFile opened, file.named
                                          ? OpenFile(file.path)
                                          : OpenRealPath(file.real_path));
  opened.path = file.path;
  return opened;
}

OpenedFile Tracked(OpenedFile file, FileShares& shares) {
  shares.history().NoteOpened(file);
  ProgressCounter::Share& share =
      shares.Of(file.real_path, file.source->size());
  file.source = std::make_shared<CountedSource>(std::move(file.source),
                                                shares.progress(), share);
  file.source = shares.running().Feeding(file);
  return file;
}

absl::Status MeteredFor(const OpenedFile& file, const Limits& limits,
                        absl::FunctionRef<void()> work) {
  return Metered([&] {
    Admit(&file, limits.max_work_bytes, limits.max_work_bytes);
    Budget(limits).AddInput(file.source->size(), file.hole_bytes);
    work();
    return CheckWork();
  });
}

class PoolingResolver::PooledSource final : public Source {
 public:
  PooledSource(const PoolingResolver& pool, const OpenedFile& file)
      : pool_(pool), real_path_(file.real_path), size_(file.source->size()) {}

  uint64_t size() const override { return size_; }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Source> source,
                     pool_.Pin(real_path_));
    return source->ReadAt(offset, out);
  }

  const PoolingResolver& pool_;
  std::string real_path_;
  uint64_t size_;
};

std::vector<FoundFile> PoolingResolver::opened() const {
  std::vector<FoundFile> files;
  files.reserve(by_location_.size());
  for (const auto& [location, file] : by_location_) files.push_back(file);
  return files;
}

absl::StatusOr<OpenedFile> PoolingResolver::OpenChecked(
    std::string_view relative_path) const {
  return ResultWithLock(mutex_, [&] { return OpenLocked(relative_path); });
}

absl::StatusOr<OpenedFile> PoolingResolver::OpenLocked(
    std::string_view relative_path) const {
  was_asked_ = true;
  const std::string_view name = NameOnDisk(relative_path);
  ASSIGN_OR_RETURN(OpenedFile file, folder_.Open(name));
  const std::string location = LocationOf(file.path);
  by_location_.try_emplace(
      location,
      FoundFile{file.path, location, file.real_path, file.source->size()});
  AddToPool(file);
  // A remote file takes no descriptor.
  if (!file.source->is_remote())
    file.source = std::make_shared<PooledSource>(*this, file);
  file = Tracked(std::move(file), shares_);
  // Loaders go by the name that the model gave.
  if (name != relative_path)
    file.path = absl::StrCat(FolderPrefix(file.path), relative_path);
  return file;
}

std::string_view PoolingResolver::NameOnDisk(
    std::string_view relative_path) const {
  if (!stored_ || stored_->siblings == nullptr) return relative_path;
  const auto blob = stored_->siblings->find(absl::StrCat(
      FolderPrefix(stored_->path), absl::StripPrefix(relative_path, "./")));
  if (blob == stored_->siblings->end()) return relative_path;
  return blob->second;
}

absl::StatusOr<std::shared_ptr<const Source>> PoolingResolver::Pin(
    const std::string& real_path) const {
  return ResultWithLock(
      mutex_, [&]() -> absl::StatusOr<std::shared_ptr<const Source>> {
        const auto kept =
            std::ranges::find(pool_, real_path, &OpenedFile::real_path);
        if (kept != pool_.end()) return kept->source;
        ASSIGN_OR_RETURN(OpenedFile file, OpenRealPath(real_path));
        AddToPool(std::move(file));
        return pool_.back().source;
      });
}

void PoolingResolver::AddToPool(OpenedFile file) const {
  shares_.history().NoteOpened(file);
  if (pool_.size() == kPooledFiles) pool_.pop_front();
  pool_.push_back(std::move(file));
}

}  // namespace tensorgate
