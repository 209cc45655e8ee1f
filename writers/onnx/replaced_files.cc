// A save replaces the model's path and a data file whose name the user never
// gave. That file may be the source's, the old destination's, or something else
// altogether: in a Hugging Face folder, model.safetensors is the original.
#include "writers/onnx/replaced_files.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "io/file_source.h"
#include "io/staged_file.h"
#include "tensorgate/text.h"
#include "writers/source_guard.h"

namespace tensorgate::onnx {
namespace {

// Empty if the range cannot be read.
std::string ReadText(const Source& source, uint64_t offset, uint64_t length) {
  std::string text(length, '\0');
  const MutableByteSpan out(reinterpret_cast<uint8_t*>(text.data()), length);
  return source.ReadAt(offset, out).ok() ? text : "";
}

// Whether the new data file would equal the old one, as when a saved model is
// saved again in another encoding.
bool RewritesUnchanged(const Shard& shard, const ModelFile& file,
                       const std::string& path) {
  const absl::StatusOr<OpenedFile> old = OpenFile(path);
  const auto pinned = file.Pin();
  if (!old.ok() || !pinned.ok() || !IsSameFile(*old->source, **pinned))
    return false;
  const std::string header = shard.Header();
  const PlannedTensor& last = shard.tensors.back();
  return old->source->size() == last.offset + last.bytes &&
         ReadText(*old->source, 0, header.size()) == header &&
         std::ranges::all_of(shard.tensors, [&](const PlannedTensor& tensor) {
           return tensor.source.record().storage->file == &file &&
                  tensor.source.file_offset() == tensor.offset;
         });
}

bool Mentions(const std::string& path, std::string_view text) {
  const absl::StatusOr<OpenedFile> file = OpenFile(path);
  if (!file.ok()) return false;
  const Source& source = *file->source;
  EarnWork(2 * (source.size() - file->hole_bytes));
  for (uint64_t offset = 0; offset < source.size(); offset += kChunkBytes) {
    const uint64_t length =
        std::min(kChunkBytes + text.size(), source.size() - offset);
    if (absl::StrContains(ReadText(source, offset, length), text)) return true;
  }
  return false;
}

// Whether the model that is at `path` now keeps its data in the data file.
bool OldModelOwnsData(const Details& source, const std::string& path,
                      const Destination& destination) {
  const absl::StatusOr<Model> old = Open(
      path,
      {.roots = source.roots, .allow_hard_links = source.allow_hard_links});
  if (old.ok()) {
    return old->state().Find<Details>() != nullptr &&
           FindModelFile(*old, destination.PathOf(destination.data_name())) !=
               nullptr;
  }
  // We write the text encodings, but do not parse them.
  return RuleOf(old.status()) == &rules::kOnnxTextFormat &&
         Mentions(path, absl::StrCat("\"", destination.data_name(), "\""));
}

}  // namespace

absl::Status CheckReplacedFiles(const Model& source, const std::string& path,
                                const Destination& destination,
                                const SavePlan& plan,
                                const SaveSafetensorsOptions& options) {
  // A source that is replaced needs nothing any more.
  const bool keeps_source = options.keep_source && !ReplacesModel(source, path);
  if (keeps_source) RETURN_IF_ERROR(CheckNotPartOf(source, path));
  // Shards replace nothing.
  if (plan.shards().empty() || options.max_shard_size_bytes)
    return absl::OkStatus();

  const std::string data_path = destination.PathOf(destination.data_name());
  if (const ModelFile* file = FindModelFile(source, data_path)) {
    return keeps_source &&
                   !RewritesUnchanged(plan.shards()[0], *file, data_path)
               ? WouldBreakSource(data_path, *file)
               : absl::OkStatus();
  }
  if (options.replace_unrelated_data ||
      CheckDestination(data_path, {.overwrite = false}).ok() ||
      OldModelOwnsData(*source.state().Find<Details>(), path, destination))
    return absl::OkStatus();
  return Located(
      data_path,
      absl::AlreadyExistsError(absl::StrCat(
          "the weights of ", Quote(BaseName(path)),
          " would replace this file, which belongs to neither the source nor "
          "the destination; choose another name or folder, or pass --force")));
}

}  // namespace tensorgate::onnx
