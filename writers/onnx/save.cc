// Publishes a saved model so that after every single rename, the model's path
// holds the old model or the new one, and that model's data is in place.
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/status_macros.h"
#include "io/staged_file.h"
#include "model/model_reads.h"
#include "parsers/protobuf/parser.h"
#include "tensorgate/onnx.h"
#include "writers/onnx/destination.h"
#include "writers/onnx/replaced_files.h"
#include "writers/onnx/save_plan.h"

namespace tensorgate {
namespace {

class TeeSink final : public Sink {
 public:
  TeeSink(Sink& first, Sink& second) : first_(first), second_(second) {}

  absl::Status Write(ByteSpan bytes) override {
    RETURN_IF_ERROR(first_.Write(bytes));
    return second_.Write(bytes);
  }
  void Expect(uint64_t total_bytes) override {
    first_.Expect(total_bytes);
    second_.Expect(total_bytes);
  }

 private:
  Sink& first_;
  Sink& second_;
};

class Saver {
 public:
  Saver(const onnx::SavePlan& plan, const onnx::Destination& destination,
        const std::string& path, const SaveSafetensorsOptions& options)
      : plan_(plan),
        destination_(destination),
        path_(path),
        write_(options.write),
        exclusive_(options.write),
        sharded_(options.max_shard_size_bytes.has_value()),
        output_(OutputFor(plan.shards(), options.callback)) {
    exclusive_.overwrite = false;
  }

  absl::Status CheckPaths() const {
    std::vector<std::string> names;
    for (const Shard& shard : plan_.shards()) names.push_back(shard.file_name);
    if (sharded_ && !names.empty())
      names.push_back(IndexFileName(destination_.data_name()));
    for (const std::string& name : names) {
      RETURN_IF_ERROR(destination_.CheckContained(name));
      RETURN_IF_ERROR(CheckDestination(destination_.PathOf(name),
                                       sharded_ ? exclusive_ : write_));
    }
    return absl::OkStatus();
  }

  absl::Status Save() {
    const bool data_exists =
        !CheckDestination(destination_.PathOf(destination_.data_name()),
                          exclusive_)
             .ok();
    return data_exists && !sharded_ && write_.overwrite &&
                   !plan_.shards().empty()
               ? SaveThroughSpare()
               : SaveBesideNothing();
  }

 private:
  // No model can be using data files that do not exist yet.
  absl::Status SaveBesideNothing() {
    for (const Shard& shard : plan_.shards()) {
      RETURN_IF_ERROR(
          Stage(destination_.PathOf(shard.file_name), exclusive_,
                [&](Sink& sink) { return WriteShard(shard, output_, sink); }));
    }
    if (plan_.shards().size() > 1) {
      RETURN_IF_ERROR(
          Stage(destination_.PathOf(IndexFileName(destination_.data_name())),
                exclusive_, [&](Sink& sink) {
                  return sink.Write(AsBytes(IndexJson(plan_.shards())));
                }));
    }
    RETURN_IF_ERROR(Stage(path_, write_,
                          [&](Sink& sink) { return plan_.WriteModel(sink); }));
    return Publish();
  }

  // The old model may need the old data file, so that is replaced while an
  // interim model points at a spare copy of the new one.
  absl::Status SaveThroughSpare() {
    const std::string spare_name = absl::StrCat(UniqueStem(), ".safetensors");
    ASSIGN_OR_RETURN(
        std::unique_ptr<StagedFile> data,
        StagedFile::Create(destination_.PathOf(destination_.data_name()),
                           write_));
    RETURN_IF_ERROR(Stage(destination_.PathOf(spare_name), exclusive_,
                          [&](StagedFile& spare) {
                            spare.TakeModeOf(*data);
                            TeeSink both(spare, *data);
                            return WriteShard(plan_.shards()[0], output_, both);
                          }));
    RETURN_IF_ERROR(data->Finish());
    RETURN_IF_ERROR(Stage(path_, write_, [&](Sink& sink) {
      return plan_.WriteModel(sink, spare_name);
    }));
    steps_.push_back(std::move(data));
    RETURN_IF_ERROR(Stage(path_, write_,
                          [&](Sink& sink) { return plan_.WriteModel(sink); }));
    RETURN_IF_ERROR(Publish());
    steps_.front()->Retract();  // If the spare stays, it only wastes space.
    return absl::OkStatus();
  }

  absl::Status Stage(const std::string& path, const WriteOptions& options,
                     absl::FunctionRef<absl::Status(StagedFile&)> write) {
    ASSIGN_OR_RETURN(std::unique_ptr<StagedFile> file,
                     StagedFile::Create(path, options));
    RETURN_IF_ERROR(write(*file));
    RETURN_IF_ERROR(file->Finish());
    steps_.push_back(std::move(file));
    return absl::OkStatus();
  }

  // Keeps the order of the steps through a power failure.
  absl::Status Sync() const {
    return write_.sync ? SyncFolderOf(path_) : absl::OkStatus();
  }

  absl::Status Publish() {
    for (size_t step = 0; step < steps_.size(); ++step) {
      if (absl::Status published = steps_[step]->Publish(); !published.ok())
        return Undo(step, published);
      const bool is_model = steps_[step]->path() == path_;
      if (!is_model && steps_[step + 1]->path() != path_) continue;
      if (absl::Status synced = Sync(); !synced.ok())
        return Undo(step + 1, synced);
    }
    return absl::OkStatus();
  }

  // Going backwards passes through the same states, and so may stop at any of
  // them.
  absl::Status Undo(size_t published, const absl::Status& cause) {
    for (; published > 0 && steps_[published - 1]->Retract(); --published)
      Sync().IgnoreError();
    return cause;
  }

  const onnx::SavePlan& plan_;
  const onnx::Destination& destination_;
  const std::string& path_;
  const WriteOptions write_;
  WriteOptions exclusive_;
  const bool sharded_;
  TensorOutput output_;
  // Complete files, in the order in which they get their names. The last is the
  // model.
  std::vector<std::unique_ptr<StagedFile>> steps_;
};

absl::Status Save(const Model& model, const onnx::Details& details,
                  const std::string& path,
                  const SaveSafetensorsOptions& options) {
  if (options.max_shard_size_bytes == 0)
    return absl::InvalidArgumentError(
        "the largest shard size must be positive");
  ASSIGN_OR_RETURN(const onnx::Encoding encoding,
                   onnx::ChooseEncoding(options.format, path));
  RETURN_IF_ERROR(CheckDestination(path, options.write));
  onnx::Destination destination(
      details, path, /*replaces_data=*/!options.max_shard_size_bytes);
  RETURN_IF_ERROR(destination.CheckModelIsNotData());

  const absl::StatusOr<onnx::SavePlan> plan = onnx::SavePlan::Make(
      details, encoding, destination.data_name(), options,
      [&](std::string_view location, const onnx::DataFile& file) {
        return destination.Judge(location, file);
      });
  if (!plan.ok()) return Located(model.path(), plan.status());
  Saver saver(*plan, destination, path, options);
  RETURN_IF_ERROR(saver.CheckPaths());
  RETURN_IF_ERROR(
      onnx::CheckReplacedFiles(model, path, destination, *plan, options));
  RETURN_IF_ERROR(Located(model.path(), details.VerifyChecksums()));
  return saver.Save();
}

}  // namespace

absl::Status SaveSafetensors(const Model& model, const std::string& path,
                             const SaveSafetensorsOptions& options) {
  const auto* details = model.state().Find<onnx::Details>();
  if (details == nullptr) {
    return Located(
        path, absl::InvalidArgumentError(absl::StrCat(
                  "only an ONNX model can be saved as ONNX, and the source is ",
                  model.format())));
  }
  return Located(
      path, RunReads(model.state().reads(), options.write.cancel, [&] {
        return protobuf::WithStackFor(details->claims->message.depth, [&] {
          return Save(model, *details, path, options);
        });
      }));
}

}  // namespace tensorgate
