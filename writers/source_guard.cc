#include "writers/source_guard.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "io/file_source.h"
#include "io/real_path.h"
#include "model/model_state.h"
#include "tensorgate/convert.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Either the file that is open, or the one that has taken its name since.
bool Is(const ModelFile& file, const FileStamp& destination) {
  const auto is_destination = [&](const std::optional<FileStamp>& stamp) {
    return stamp && stamp->device == destination.device &&
           stamp->inode == destination.inode;
  };
  const absl::StatusOr<std::shared_ptr<const Source>> source = file.Pin();
  return (source.ok() && is_destination((*source)->Stamp())) ||
         is_destination(StampAt(file.path()));
}

}  // namespace

const ModelFile* FindModelFile(const Model& model, const std::string& path) {
  const std::optional<FileStamp> destination = StampAt(path);
  if (!destination) return nullptr;
  for (const ModelFile& file : model.state().store->files) {
    if (Is(file, *destination)) return &file;
  }
  return nullptr;
}

bool ReplacesModel(const Model& model, const std::string& path) {
  // By name: replacing another link to the model's file leaves the model there.
  return std::ranges::count(LinkChain(LocationOf(model.path())),
                            LocationOf(path)) > 0;
}

absl::Status WouldBreakSource(const std::string& path, const ModelFile& file) {
  return Located(
      path, Fault(rules::kDestinationInSource,
                  absl::StrCat("writing here would break the source, which "
                               "needs the file ",
                               Quote(file.path()),
                               "; choose another name or folder")));
}

absl::Status CheckNotPartOf(const Model& model, const std::string& path) {
  const ModelFile* file = FindModelFile(model, path);
  return file != nullptr && file->is_part() ? WouldBreakSource(path, *file)
                                            : absl::OkStatus();
}

absl::Status CheckNotPartOf(std::span<const Tensor> tensors,
                            const std::string& path) {
  const std::optional<FileStamp> destination = StampAt(path);
  if (!destination) return absl::OkStatus();
  absl::flat_hash_set<const ModelFile*> seen;
  for (const Tensor& tensor : tensors) {
    const ModelFile& file = *tensor.record().storage->file;
    if (file.is_part() && seen.insert(&file).second && Is(file, *destination))
      return WouldBreakSource(path, file);
  }
  return absl::OkStatus();
}

absl::Status CheckOutsideModel(const Model& model, const std::string& path) {
  const ModelFile* file = FindModelFile(model, path);
  return file != nullptr ? WouldBreakSource(path, *file) : absl::OkStatus();
}

}  // namespace tensorgate
