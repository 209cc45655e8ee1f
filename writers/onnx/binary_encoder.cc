#include "writers/onnx/binary_encoder.h"

#include <string>
#include <vector>

#include "base/checked.h"
#include "base/status_macros.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::onnx {
namespace {

using protobuf::Field;
using protobuf::FieldHead;
using protobuf::Type;

// Stretches of repeated payloads are copied with their tags.
bool IsCopiedWhole(const Field& field) {
  return field.spec->is(protobuf::kPayload) &&
         field.spec->is(protobuf::kRepeated);
}

FieldHead HeadOf(const Field& field, uint64_t value) {
  return {field.spec->number, field.spec->wire(), value};
}

// A length precedes its message, so one pass measures and a second writes.
class Encoder {
 public:
  explicit Encoder(const EditedModel& model) : model_(model) {
    Measure(model.root());
  }

  uint64_t size() const { return sizes_.front(); }

  absl::Status WriteFields(const Field& message, Sink& sink) {
    for (const Field& field : model_.FieldsOf(message))
      RETURN_IF_ERROR(WriteField(field, sink));
    return absl::OkStatus();
  }

 private:
  uint64_t Measure(const Field& message) {
    const size_t slot = sizes_.size();
    sizes_.push_back(0);
    CheckedU64 size;
    for (const Field& field : model_.FieldsOf(message)) {
      if (IsCopiedWhole(field)) {
        size += field.end - field.offset;
        continue;
      }
      const FieldHead head =
          HeadOf(field, field.spec->type == Type::kMessage ? Measure(field)
                                                           : field.value);
      size += CheckedU64(protobuf::FieldHeadBytes(head)) + head.body_bytes();
    }
    return sizes_[slot] = size.Saturated();
  }

  absl::Status WriteField(const Field& field, Sink& sink) {
    if (IsCopiedWhole(field))
      return model_.CopyFromSource(field.offset, field.end - field.offset,
                                   sink);
    const bool nested = field.spec->type == Type::kMessage;
    const FieldHead head =
        HeadOf(field, nested ? sizes_[++last_begun_] : field.value);
    head_bytes_.clear();
    protobuf::AppendFieldHead(head, head_bytes_);
    RETURN_IF_ERROR(sink.Write(AsBytes(head_bytes_)));
    if (nested) return WriteFields(field, sink);
    if (head.body_bytes() == 0) return absl::OkStatus();
    return field.spec->is(protobuf::kPayload)
               ? model_.WriteBytes(field, sink)
               : sink.Write(AsBytes(field.text()));
  }

  const EditedModel& model_;
  // Of each message, in the order in which they begin.
  std::vector<uint64_t> sizes_;
  size_t last_begun_ = 0;
  std::string head_bytes_;
};

}  // namespace

uint64_t BinarySize(const EditedModel& model) { return Encoder(model).size(); }

absl::Status WriteBinary(const EditedModel& model, Sink& sink) {
  return Encoder(model).WriteFields(model.root(), sink);
}

}  // namespace tensorgate::onnx
