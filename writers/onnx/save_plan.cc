#include "writers/onnx/save_plan.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "writers/onnx/binary_encoder.h"
#include "writers/onnx/text_encoder.h"

namespace tensorgate::onnx {

std::string_view FormatOfPath(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> kExtensions[] = {
      {".onnx", "protobuf"},      {".pb", "protobuf"},
      {".txtpb", "textproto"},    {".textproto", "textproto"},
      {".prototxt", "textproto"}, {".pbtxt", "textproto"},
      {".json", "json"},          {".onnxjson", "json"},
      {".onnxtxt", "onnxtxt"},    {".onnxtext", "onnxtxt"},
  };
  for (const auto& [extension, format] : kExtensions) {
    if (absl::EndsWithIgnoreCase(path, extension)) return format;
  }
  return "";
}

absl::StatusOr<Encoding> ChooseEncoding(std::string_view format,
                                        std::string_view path) {
  if (format.empty()) format = FormatOfPath(path);
  if (format.empty() || format == "protobuf") return Encoding::kProtobuf;
  if (format == "textproto") return Encoding::kTextproto;
  if (format == "json") return Encoding::kJson;
  return absl::UnimplementedError(
      absl::StrCat("cannot save an ONNX model in the format ", Quote(format),
                   "; use protobuf, textproto or json"));
}

absl::StatusOr<SavePlan> SavePlan::Make(const Details& model, Encoding encoding,
                                        std::string_view data_name,
                                        const SaveSafetensorsOptions& options,
                                        JudgeReference judge) {
  SavePlan plan(model, encoding);
  ASSIGN_OR_RETURN(plan.source_, model.own_file->Pin());
  ASSIGN_OR_RETURN(
      plan.selection_,
      Select(model, {options.size_threshold_bytes, options.convert_attributes},
             judge));
  if (!plan.selection_.stored.empty()) {
    ASSIGN_OR_RETURN(
        plan.shards_,
        PlanShards(std::move(plan.selection_.stored), data_name,
                   {.max_shard_size_bytes = options.max_shard_size_bytes,
                    .keep_order = true}));
  }
  RETURN_IF_ERROR(plan.CheckEncodable());
  return plan;
}

absl::StatusOr<EditedModel> SavePlan::Edit(
    std::optional<std::string_view> data_name) const {
  EditedModel edited(*model_.claims->message.root, *source_);
  size_t index = 0;
  for (const Shard& shard : shards_) {
    for (const PlannedTensor& tensor : shard.tensors) {
      RETURN_IF_ERROR(edited.PointAt(*selection_.stored_protos[index++],
                                     data_name.value_or(shard.file_name),
                                     tensor.offset, tensor.bytes));
    }
  }
  for (const Field* proto : selection_.embedded)
    RETURN_IF_ERROR(edited.Embed(*proto, model_.contents.at(proto)));
  for (const Field* proto : selection_.stale)
    RETURN_IF_ERROR(edited.DropExternalData(*proto));
  return edited;
}

absl::Status SavePlan::CheckEncodable() const {
  ASSIGN_OR_RETURN(const EditedModel edited, Edit(std::nullopt));
  if (encoding_ != Encoding::kProtobuf) return CheckFitsText(edited);
  const uint64_t size = BinarySize(edited);
  if (size <= protobuf::kMaxMessageBytes) return absl::OkStatus();
  return Fault(rules::kOverLimit,
               absl::StrCat("the saved model would take ", HumanBytes(size),
                            ", and protobuf refuses 2 GB or more; lower "
                            "--size-threshold or pass --convert-attributes"));
}

absl::Status SavePlan::WriteModel(
    Sink& sink, std::optional<std::string_view> data_name) const {
  ASSIGN_OR_RETURN(const EditedModel edited, Edit(data_name));
  if (encoding_ == Encoding::kProtobuf) return WriteBinary(edited, sink);
  return WriteText(
      edited, encoding_ == Encoding::kJson ? Syntax::kJson : Syntax::kTextproto,
      sink);
}

}  // namespace tensorgate::onnx
