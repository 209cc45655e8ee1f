#ifndef TENSORGATE_LOADERS_ONNX_DETAILS_H_
#define TENSORGATE_LOADERS_ONNX_DETAILS_H_

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/checked.h"
#include "model/model_state.h"
#include "parsers/onnx/model.h"
#include "validators/onnx/model.h"

namespace tensorgate::onnx {

// An open ONNX model beyond its list of tensors: all that saving it needs.
class Details final : public FormatDetails {
 public:
  Value::Map Metadata(size_t max_list_items) const override;
  Value::Map Operators() const override;

  // Reads each data file for which the model gives a checksum.
  absl::Status VerifyChecksums() const override;

  const ModelFile& FileOf(const DataFile& file) const {
    return *model_files[file.index];
  }

  std::shared_ptr<const ModelClaims> claims;
  std::vector<ValidTensor> tensors;
  // What each TensorProto reads as. A sparse tensor has two.
  absl::flat_hash_map<const Field*, Tensor> contents;
  std::vector<NodeFile> node_files;

  const ModelFile* own_file = nullptr;
  std::deque<DataFile> data_files;
  std::vector<const ModelFile*> model_files;

  // The containment policy that it was opened under.
  std::vector<std::string> roots;
  bool allow_hard_links = false;
};

// The memory that Details::Metadata() needs, beyond a small multiple of what
// the parsed model takes.
CheckedU64 DescriptionBytes(const ModelClaims& claims);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_LOADERS_ONNX_DETAILS_H_
