// Oracle: that of every model, and no location anywhere in a model that opens
// breaks the path rule. A blind walk of the tree finds them.
#include <cstdint>
#include <optional>

#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "loaders/onnx/details.h"
#include "parsers/onnx/schema.h"

namespace tensorgate::fuzz {
namespace {

void CheckEveryTensorWasSeen(const protobuf::Field& message,
                             const onnx::Details& details) {
  for (const protobuf::Field& field : message.fields()) {
    if (field.spec->message == nullptr) continue;
    if (field.spec->message->name == "TensorProto")
      FUZZ_CHECK(details.contents.contains(&field));
    if (field.spec->name == "external_data" &&
        field.Text(onnx::StringStringEntryProto::kKey) == "location") {
      FUZZ_CHECK(
          onnx::CheckLocation(field.Text(onnx::StringStringEntryProto::kValue))
              .ok());
    }
    CheckEveryTensorWasSeen(field, details);
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::optional<tensorgate::Model> model =
      tensorgate::fuzz::ExerciseModel({data, size}, "model.onnx");
  const auto* details =
      model ? model->state().Find<tensorgate::onnx::Details>() : nullptr;
  if (details != nullptr)
    tensorgate::fuzz::CheckEveryTensorWasSeen(*details->claims->message.root,
                                              *details);
  return 0;
}
