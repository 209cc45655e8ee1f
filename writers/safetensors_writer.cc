#include "tensorgate/safetensors_writer.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "io/staged_file.h"
#include "model/model_reads.h"
#include "model/tensor_record.h"
#include "validators/containment.h"
#include "writers/safetensors_plan.h"
#include "writers/source_guard.h"

namespace tensorgate {
namespace {

absl::Status WriteFiles(std::span<const Tensor> tensors,
                        const std::string& path,
                        const SafetensorsOptions& options) {
  WriteOptions write = options.write;
  if (options.max_shard_size_bytes) write.overwrite = false;
  RETURN_IF_ERROR(CheckDestination(path, {}));
  if (write.overwrite) RETURN_IF_ERROR(CheckNotPartOf(tensors, path));
  ASSIGN_OR_RETURN(const std::vector<Shard> shards,
                   PlanFiles(tensors, BaseName(path), options));
  const auto path_of = [&](const Shard& shard) {
    return absl::StrCat(FolderPrefix(path), shard.file_name);
  };
  if (shards.size() > 1 && (!IsUtf8(shards[0].file_name) ||
                            !CheckRelativePath(shards[0].file_name).ok())) {
    return absl::InvalidArgumentError(
        "an index could not name shards of this name; choose a plain one");
  }
  // Publishing refuses too, without a race. This only saves the wasted work.
  if (options.max_shard_size_bytes)
    RETURN_IF_ERROR(CheckDestination(IndexFileName(path), write));
  for (const Shard& shard : shards)
    RETURN_IF_ERROR(CheckDestination(path_of(shard), write));

  FileSet files(write);
  TensorOutput output = OutputFor(shards, options.progress);
  for (const Shard& shard : shards) {
    RETURN_IF_ERROR(files.Stage(path_of(shard), [&](Sink& sink) {
      return WriteShard(shard, output, sink);
    }));
  }
  if (shards.size() > 1) {
    RETURN_IF_ERROR(files.Stage(IndexFileName(path), [&](Sink& sink) {
      return sink.Write(AsBytes(IndexJson(shards)));
    }));
  }
  return files.Publish();
}

const ModelReads& ReadsOf(std::span<const Tensor> tensors) {
  return tensors.empty() ? *ModelReads::Default()
                         : tensors.front().record().storage->file->reads();
}

}  // namespace

absl::Status WriteSafetensors(std::span<const Tensor> tensors,
                              const std::string& path,
                              const SafetensorsOptions& options) {
  return Located(path, RunReads(ReadsOf(tensors), options.write.cancel, [&] {
                   return WriteFiles(tensors, path, options);
                 }));
}

absl::Status WriteSafetensors(std::span<const Tensor> tensors, Sink& sink,
                              const SafetensorsOptions& options) {
  if (options.max_shard_size_bytes)
    return absl::InvalidArgumentError("one stream cannot be sharded");
  return RunReads(ReadsOf(tensors), options.write.cancel,
                  [&]() -> absl::Status {
                    ASSIGN_OR_RETURN(const std::vector<Shard> shards,
                                     PlanFiles(tensors, "<stream>", options));
                    TensorOutput output = OutputFor(shards, options.progress);
                    return WriteShard(shards[0], output, sink);
                  });
}

}  // namespace tensorgate
