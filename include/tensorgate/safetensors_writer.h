#ifndef TENSORGATE_SAFETENSORS_WRITER_H_
#define TENSORGATE_SAFETENSORS_WRITER_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tensorgate/atomic_file.h"
#include "tensorgate/sink.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

// The tensor that is about to be written.
struct Progress {
  const Tensor& tensor;
  size_t index;
  size_t total;
  std::string_view file_name;
  // Where its first byte goes in that file, counting the header.
  uint64_t offset;
  // Tensor bytes over all files.
  uint64_t bytes_written;
  uint64_t bytes_total;
};

// Returning false ends the write with Cancelled.
using ProgressCallback = std::function<bool(const Progress&)>;

struct SafetensorsOptions {
  // Keys are distinct, and all text is UTF-8. Every shard gets a copy.
  std::vector<std::pair<std::string, std::string>> metadata;
  // What floating-point and quantized tensors become. By default floats keep
  // their type and quantized tensors become F32.
  std::optional<DType> float_dtype;
  // Fills shards in the order given, with at most this many tensor bytes each;
  // a larger tensor gets a shard of its own. Nothing is overwritten when this
  // is set, and tensors that fit one shard are written as one plain file.
  std::optional<uint64_t> max_shard_size_bytes;
  // By default a file is ordered as the reference library orders it, which
  // aligns every payload.
  bool keep_order = false;
  ProgressCallback progress;
  WriteOptions write;
  // Limits the copy of the metadata in each shard after the first to its
  // smallest entries, of this many bytes in all.
  std::optional<uint64_t> max_repeated_metadata_bytes;
  // Starts the data at a multiple of 64 bytes and, unless the order is kept,
  // puts last the tensors that would shift others off one. A loader that maps
  // the file then rounds as it does with torch's own memory.
  bool align_like_torch = false;
};

// Writes tensors, from models or from Tensor::FromBytes, atomically and in
// bounded memory. The same input always gives the same bytes. For the path
// "model.safetensors", shards are "model-00001-of-00003.safetensors" and so on,
// beside "model.safetensors.index.json". A shard or data file that one of the
// tensors is read from is not replaced (the rule `destination-in-source`).
absl::Status WriteSafetensors(std::span<const Tensor> tensors,
                              const std::string& path,
                              const SafetensorsOptions& options = {});

// The same as one unsharded stream.
absl::Status WriteSafetensors(std::span<const Tensor> tensors, Sink& sink,
                              const SafetensorsOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_SAFETENSORS_WRITER_H_
