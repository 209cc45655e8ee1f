// Parses a .mlmodel file: one protobuf Model (mlmodel/format/Model.proto in
// coremltools). It has a version, a description of its inputs and outputs, and
// one of some forty kinds. These three matter most:
//
//   mlProgram       functions > blocks > operations, which may hold blocks. A
//                   constant is a Value, whose numbers are in the message or in
//                   a weight file (blob_file.cc).
//   neuralNetwork   layers, which may hold networks. A layer's WeightParams
//                   have their numbers in the message, and no shape.
//   pipeline        further Models.
//
// The whole schema is known, so a field that it lacks can be reported.
#include "parsers/coreml/model.h"

#include "base/record_reader.h"
#include "parsers/protobuf/schema.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::coreml {
namespace {

using protobuf::FieldSpec;
using protobuf::kOneOf;
using protobuf::kOptional;
using protobuf::kPayload;
using protobuf::kRepeated;
using protobuf::MessageSpec;
using enum protobuf::Type;

#include "parsers/coreml/messages.inc"

constexpr FieldSpec kModelFile = {0, "the model", kMessage, kOptional, &kModel};

}  // namespace

const Field* Message::Choice() const {
  if (field_ == nullptr) return nullptr;
  for (const Field& field : field_->fields()) {
    if (field.spec->is(kOneOf)) return &field;
  }
  return nullptr;
}

std::string_view Message::ChoiceName() const {
  const Field* choice = Choice();
  return choice == nullptr ? std::string_view() : choice->spec->name;
}

absl::Status ParseModel(const Source& source, Budget& budget,
                        protobuf::ParsedMessage& out) {
  return protobuf::Parse(source, kModelFile, budget, out);
}

// ONNX and TensorFlow start with the same two tags, but have no field with the
// number of a kind.
bool LooksLikeModel(const Source& source) {
  // The version, the description, isUpdatable and the kind.
  constexpr int kMostFields = 4;
  Budget budget{Limits()};
  RecordReader in(source, 0, source.size(), budget);
  for (int fields = 0; fields < kMostFields; ++fields) {
    const absl::StatusOr<protobuf::FieldHead> head =
        in.Next(protobuf::ReadFieldHead);
    const FieldSpec* spec = head.ok() ? kModel.Find(head->number) : nullptr;
    if (spec == nullptr || !spec->Accepts(*head)) break;
    if (spec->is(kOneOf)) return fields > 0 && head->value >= in.remaining();
    if (!in.Skip(head->body_bytes(), spec->name).ok()) break;
  }
  return false;
}

}  // namespace tensorgate::coreml
