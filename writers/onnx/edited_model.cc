#include "writers/onnx/edited_model.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "model/storage.h"
#include "parsers/onnx/schema.h"

namespace tensorgate::onnx {

using protobuf::Field;

absl::StatusOr<Field*> EditedModel::Replace(const Field& tensor,
                                            bool keep_values) {
  ASSIGN_OR_RETURN(Field * copy, document_.New(*tensor.spec, budget_));
  for (const Field& field : tensor.fields()) {
    const uint32_t number = field.spec->number;
    if (number == TensorProto::kExternalData ||
        number == TensorProto::kDataLocation)
      continue;
    if (!keep_values &&
        std::ranges::count(TensorProto::kDataFields, number) > 0)
      continue;
    RETURN_IF_ERROR(document_.AddCopy(*copy, field, budget_));
  }
  replacements_[&tensor] = copy;
  return copy;
}

absl::StatusOr<Field*> EditedModel::Add(Field& message, uint32_t number) {
  return document_.Add(message, *message.spec->message->Find(number), budget_);
}

absl::Status EditedModel::AddEntry(Field& tensor, std::string_view key,
                                   std::string_view value) {
  ASSIGN_OR_RETURN(Field * entry, Add(tensor, TensorProto::kExternalData));
  ASSIGN_OR_RETURN(Field * key_field,
                   Add(*entry, StringStringEntryProto::kKey));
  ASSIGN_OR_RETURN(Field * value_field,
                   Add(*entry, StringStringEntryProto::kValue));
  RETURN_IF_ERROR(document_.SetText(*key_field, key, budget_));
  return document_.SetText(*value_field, value, budget_);
}

absl::Status EditedModel::PointAt(const Field& tensor,
                                  std::string_view location, uint64_t offset,
                                  uint64_t length) {
  ASSIGN_OR_RETURN(Field * copy, Replace(tensor, /*keep_values=*/false));
  RETURN_IF_ERROR(AddEntry(*copy, "location", location));
  RETURN_IF_ERROR(AddEntry(*copy, "offset", absl::StrCat(offset)));
  RETURN_IF_ERROR(AddEntry(*copy, "length", absl::StrCat(length)));
  ASSIGN_OR_RETURN(Field * data_location,
                   Add(*copy, TensorProto::kDataLocation));
  data_location->value = TensorProto::kExternal;
  return absl::OkStatus();
}

absl::Status EditedModel::Embed(const Field& tensor, const Tensor& content) {
  ASSIGN_OR_RETURN(Field * copy, Replace(tensor, /*keep_values=*/false));
  ASSIGN_OR_RETURN(Field * raw_data, Add(*copy, TensorProto::kRawData));
  raw_data->value = content.byte_length();
  embedded_.emplace(raw_data, content);
  return absl::OkStatus();
}

absl::Status EditedModel::DropExternalData(const Field& tensor) {
  return Replace(tensor, /*keep_values=*/true).status();
}

protobuf::FieldRange EditedModel::FieldsOf(const Field& message) const {
  const auto replaced = replacements_.find(&message);
  return (replaced != replacements_.end() ? *replaced->second : message)
      .fields();
}

absl::Status EditedModel::WriteBytes(const Field& payload, Sink& sink) const {
  const auto embedded = embedded_.find(&payload);
  if (embedded == embedded_.end())
    return CopyFromSource(payload.body_offset(), payload.value, sink);
  return embedded->second.WriteTo(sink, embedded->second.dtype());
}

absl::Status EditedModel::CopyFromSource(uint64_t offset, uint64_t length,
                                         Sink& sink) const {
  ASSIGN_OR_RETURN(Buffer buffer,
                   Buffer::Allocate(std::min(length, kChunkBytes)));
  for (uint64_t done = 0; done < length; done += kChunkBytes) {
    const MutableByteSpan chunk =
        buffer.bytes().first(std::min(kChunkBytes, length - done));
    RETURN_IF_ERROR(source_.ReadAt(offset + done, chunk));
    RETURN_IF_ERROR(sink.Write(chunk));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::onnx
