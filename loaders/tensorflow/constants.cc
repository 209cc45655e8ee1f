// A frozen graph keeps each weight in the `value` of a Const node, and any
// graph can. The constant takes its node's name, which is unique only in one
// function, so that of a function is FUNCTION/NODE.
#include "loaders/tensorflow/constants.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/tensorflow.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "validators/tensorflow/tensors.h"

namespace tensorgate::tensorflow {
namespace {

// One text, such as a message or a key, is part of the program. So are the
// lists of what a saver saves.
bool IsArrayOfStrings(std::string_view name, const Shape& shape) {
  return !Product(shape).AtMost(1) && !name.ends_with("/tensor_names") &&
         !name.ends_with("/shape_and_slices") &&
         !name.ends_with("/shapes_and_slices");
}

// The tensor may outlive the model, so `tensor` shares the parsed message.
absl::Status AddConstant(LoadContext& context, const Input& input,
                         std::shared_ptr<const Field> tensor,
                         std::string_view name, Details& details) {
  std::optional<Shape> shape = ParseShape(Child(*tensor, TensorProto::kShape));
  if (!shape) {
    return Fault(rules::kTensorFlowGraph, "its shape is not fully known",
                 {tensor->offset, name});
  }
  const DataType& type = FindDataType(tensor->Integer(TensorProto::kType));
  if (type.dtype == DType::kString) {
    if (!IsArrayOfStrings(name, *shape)) return absl::OkStatus();
    return details.AddStrings(name, *shape, context.scan());
  }
  ModelBuilder& model = context.model();
  const absl::StatusOr<ConstantData> data = ValidateConstant(*tensor, *shape);
  TensorClaim claim{.layout = {.dtype = type.dtype, .shape = *std::move(shape)},
                    .declared_at = tensor->offset,
                    .unreadable = data.status()};
  ASSIGN_OR_RETURN(claim.name, model.arena().Copy(name, context.budget()));
  if (data.ok()) {
    ASSIGN_OR_RETURN(Storage* const storage,
                     model.AddStorage(input, data->offset, data->length));
    if (data->is_listed) {
      storage->decoder = [tensor = std::move(tensor),
                          &type](const Source& source) {
        return StreamListedValues(source, *tensor, type);
      };
    }
    claim.storage = storage;
  }
  return model.AddTensor(std::move(claim), OnDuplicate::kRename);
}

}  // namespace

absl::Status AddConstants(
    LoadContext& context, const Input& input,
    const std::shared_ptr<const protobuf::ParsedMessage>& message,
    const Graph& graph, std::string_view prefix, Details& details) {
  for (const Body& body : graph.bodies) {
    for (const Field* node : body.nodes) {
      for (const Field& entry : node->All(NodeDef::kAttributes)) {
        const Field* tensor =
            Child(entry, MapEntry::kValue).Find(AttrValue::kTensor);
        if (tensor == nullptr) continue;
        std::string name =
            absl::StrCat(prefix, body.name, body.name.empty() ? "" : "/",
                         node->Text(NodeDef::kName));
        if (const std::string_view key = entry.Text(MapEntry::kKey);
            key != "value")
          absl::StrAppend(&name, "/", key);
        RETURN_IF_ERROR(ChargeWork(name.size()));
        RETURN_IF_ERROR(
            AddConstant(context, input, {message, tensor}, name, details));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::tensorflow
