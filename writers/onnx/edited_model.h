#ifndef TENSORGATE_WRITERS_ONNX_EDITED_MODEL_H_
#define TENSORGATE_WRITERS_ONNX_EDITED_MODEL_H_

#include <cstdint>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/protobuf/document.h"
#include "tensorgate/sink.h"
#include "tensorgate/tensor.h"

namespace tensorgate::onnx {

// A model's tree with the data of some tensors moved. The tree itself is never
// changed, and everything that is not edited is taken from it.
class EditedModel {
 public:
  using Field = protobuf::Field;

  // `root` was parsed from `source`. Both must outlive this object.
  EditedModel(const Field& root, const Source& source)
      : root_(root), source_(source) {}

  // Each of these takes a TensorProto of the tree, and replaces an earlier edit
  // of it.
  absl::Status PointAt(const Field& tensor, std::string_view location,
                       uint64_t offset, uint64_t length);
  absl::Status Embed(const Field& tensor, const Tensor& content);
  absl::Status DropExternalData(const Field& tensor);

  const Field& root() const { return root_; }
  const Source& source() const { return source_; }
  // The fields of a message, after the edits.
  protobuf::FieldRange FieldsOf(const Field& message) const;

  // The value of a single `bytes` payload.
  absl::Status WriteBytes(const Field& payload, Sink& sink) const;
  absl::Status CopyFromSource(uint64_t offset, uint64_t length,
                              Sink& sink) const;

 private:
  // A copy of `tensor` that says nothing of external data, and without its
  // values unless `keep_values`.
  absl::StatusOr<Field*> Replace(const Field& tensor, bool keep_values);
  absl::StatusOr<Field*> Add(Field& message, uint32_t number);
  absl::Status AddEntry(Field& tensor, std::string_view key,
                        std::string_view value);

  const Field& root_;
  const Source& source_;
  // The edits cost no more than the tensors did when the model was opened.
  Budget budget_{Limits{.max_memory_bytes = UINT64_MAX}};
  protobuf::Document document_;
  absl::flat_hash_map<const Field*, const Field*> replacements_;
  absl::flat_hash_map<const Field*, Tensor> embedded_;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_EDITED_MODEL_H_
