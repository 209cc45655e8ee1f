// Decides every byte of a saved model and its data, without touching a folder.
#ifndef TENSORGATE_WRITERS_ONNX_SAVE_PLAN_H_
#define TENSORGATE_WRITERS_ONNX_SAVE_PLAN_H_

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "loaders/onnx/details.h"
#include "tensorgate/onnx.h"
#include "writers/onnx/edited_model.h"
#include "writers/onnx/selection.h"
#include "writers/safetensors_plan.h"

namespace tensorgate::onnx {

enum class Encoding { kProtobuf, kTextproto, kJson };

// onnx's name for the format that the extension of `path` stands for, or empty.
std::string_view FormatOfPath(std::string_view path);

// Unimplemented for a format that we do not write.
absl::StatusOr<Encoding> ChooseEncoding(std::string_view format,
                                        std::string_view path);

class SavePlan {
 public:
  // `data_name` is that of an unsharded data file. `model` must outlive the
  // plan.
  static absl::StatusOr<SavePlan> Make(const Details& model, Encoding encoding,
                                       std::string_view data_name,
                                       const SaveSafetensorsOptions& options,
                                       JudgeReference judge);

  // Empty if no tensor goes to a data file.
  const std::vector<Shard>& shards() const { return shards_; }

  // With `data_name`, the model points at a copy of its only shard under that
  // name.
  absl::Status WriteModel(
      Sink& sink,
      std::optional<std::string_view> data_name = std::nullopt) const;

 private:
  SavePlan(const Details& model, Encoding encoding)
      : model_(model), encoding_(encoding) {}

  absl::StatusOr<EditedModel> Edit(
      std::optional<std::string_view> data_name) const;
  absl::Status CheckEncodable() const;

  const Details& model_;
  Encoding encoding_;
  std::shared_ptr<const Source> source_;
  // Its `stored` has moved to shards_, in the same order.
  Selection selection_;
  std::vector<Shard> shards_;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_SAVE_PLAN_H_
