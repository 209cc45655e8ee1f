#ifndef TENSORGATE_ONNX_H_
#define TENSORGATE_ONNX_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tensorgate/atomic_file.h"
#include "tensorgate/model.h"
#include "tensorgate/safetensors_writer.h"

namespace tensorgate {

struct SaveSafetensorsOptions {
  // "protobuf", "textproto" or "json". Empty goes by the path's extension, and
  // takes one that onnx does not know for protobuf.
  std::string format;
  // Initializers of at least this size go to the data files, and the others
  // into the model.
  uint64_t size_threshold_bytes = 256;
  // The most tensor bytes in a data file; a larger tensor gets one of its own.
  // No data file is overwritten when this is set.
  std::optional<uint64_t> max_shard_size_bytes;
  // Treat the tensors in node attributes as initializers are treated. Otherwise
  // one moves only if it is external and the saved model would not reach it.
  bool convert_attributes = false;
  // Called before each tensor is written to a data file.
  ProgressCallback callback;
  WriteOptions write;
  // Refuse a save under another name that would replace a file which the source
  // needs. By default it goes ahead, as in onnx_ir. Convert() always refuses.
  bool keep_source = false;
  // If false, an existing data file is replaced only if the source, or the
  // model that is being replaced, names it.
  bool replace_unrelated_data = true;
};

// Saves an ONNX model with its weights as external data in safetensors files:
// for "model.onnx", in "model.safetensors", or in shards with an index. All
// else survives, unknown fields included. `path` may be the model's own, and
// `model` keeps reading the old bytes.
//
// After a failure or a kill, `path` is the old model or the new one, with its
// weights. These errors come before anything is written:
//   PermissionDenied    a data file's path breaks the containment policy
//   FailedPrecondition  an initializer's name is missing, repeated or reserved
//   InvalidArgument     the shard size is zero, or the model would be its own
//                       data file (the rule `onnx-same-path`), or with
//                       keep_source the source would break
//                       (`destination-in-source`)
//   AlreadyExists       with a shard size, a shard or the index exists; without
//                       replace_unrelated_data, an unrelated data file does
//   Unimplemented       another format, or text that would lose a field
absl::Status SaveSafetensors(const Model& model, const std::string& path,
                             const SaveSafetensorsOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_ONNX_H_
