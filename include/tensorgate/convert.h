#ifndef TENSORGATE_CONVERT_H_
#define TENSORGATE_CONVERT_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/atomic_file.h"
#include "tensorgate/model.h"
#include "tensorgate/safetensors_writer.h"

namespace tensorgate {

// A change to the metadata of a GGUF model.
struct MetadataEdit {
  // In a removal, a `*` at the end stands for any rest.
  std::string key;
  // A string's text, or any other value as JSON. nullopt removes the key.
  std::optional<std::string> value;
  // As Name(GgufType) gives it, with "[]" after it for an array. By default the
  // type that loaders expect of the key, or else the one that it has, or else
  // the one that the value looks like.
  std::string type;
};

// How to write tensors that are the same view of the same stored bytes.
enum class Tied : uint8_t {
  // Under every name.
  kAll,
  // Under one name. The metadata maps each other name to that one.
  kOnce,
};

struct ConvertOptions {
  // "safetensors" or "torchlean"; for a GGUF source also "gguf", and for an
  // ONNX source "protobuf" (or "onnx"), "textproto" or "json". Empty goes by
  // the destination's extension.
  std::string to;
  // What floating-point and quantized tensors become. Others keep their type.
  std::optional<DType> dtype;
  // As in SafetensorsOptions.
  std::optional<uint64_t> max_shard_size_bytes;
  // Leave out tensors that cannot be read or carried, instead of failing.
  bool skip_unreadable = false;
  // Told of each tensor that is left out, and why.
  std::function<void(const Tensor&, const absl::Status&)> on_skip;
  // For ONNX output: smaller tensors stay in the model file.
  std::optional<uint64_t> size_threshold_bytes;
  // For ONNX output: also move the tensors in node attributes out.
  bool convert_attributes = false;
  ProgressCallback progress;
  WriteOptions write;
  // For ONNX output: as in SaveSafetensorsOptions.
  bool replace_unrelated_data = true;
  // Told of what the output holds only in part, and of an option that may not
  // do what was meant.
  std::function<void(const Finding&)> on_warning;
  // For safetensors output. The default is kAll, but in a folder the names that
  // transformers will tie again are left out.
  std::optional<Tied> tied;
  // For safetensors output: each is taken off the names that start with it,
  // once and in any order. "module" stands for "module.".
  std::vector<std::string> strip_prefixes;
  // For GGUF output. They are made in this order.
  std::vector<MetadataEdit> edits;
  // For GGUF output and folders: told of each error and warning that remains in
  // the metadata or the configurations of the file written at `path`.
  std::function<void(std::string_view path, const Finding&)> on_output_finding;
};

// Writes a model in another format, with its metadata, verifying checksums on
// the way. A failure leaves no file behind. The destination may be the source,
// but not one of its shards or data files (the rule `destination-in-source`).
absl::Status Convert(const Model& model, const std::string& destination,
                     const ConvertOptions& options = {});

// What became of a folder's files. Paths go from the folder down, unescaped.
struct FolderConversion {
  struct Written {
    std::string path;
    uint64_t size = 0;
    // The file or the index that it was converted from. Empty for a copy.
    std::string source;
    // That file's. A pickle that is `unsafe` still gives its weights.
    Verdict source_verdict = Verdict::kOk;
  };
  struct LeftOut {
    // That of a whole folder ends in a slash.
    std::string path;
    // The message is safe to print, and does not repeat the path. It has a rule
    // if the file failed its check.
    absl::Status reason;
  };

  std::vector<Written> written;
  std::vector<LeftOut> left_out;
};

// Whether these arguments ask for ConvertFolder(). A folder that is one model,
// such as a SavedModel, can also be converted to a file.
bool IsFolderConversion(const std::string& source,
                        const std::string& destination,
                        const ConvertOptions& options);

// Writes a repository for `from_pretrained` that holds no pickle and no code:
// the weights as safetensors, and copies of the configurations, tokenizers and
// texts that pass their check. `new_folder` must be absent or empty, and
// appears whole or not at all. If the weights or the configuration that a
// loader needs fail, so does this, unless it may skip what is unreadable.
absl::StatusOr<FolderConversion> ConvertFolder(
    const std::string& folder, const std::string& new_folder,
    const ConvertOptions& options = {}, const OpenOptions& open = {});

// Fails with `destination-in-source` if `path` is, or links to, any file of the
// model. Call it before writing something there that is not the whole model.
absl::Status CheckOutsideModel(const Model& model, const std::string& path);

// Whether a model with an error under this rule may hold more tensors than it
// lists. Convert() then fails, unless it may skip what is unreadable.
bool MayHideTensors(const Rule& rule);

// The warning `scales-not-applied`, if reading `tensors` as `dtype` casts FP8
// weights for which the model has a tensor of scales.
std::optional<Finding> FindUnappliedScales(const Model& model,
                                           std::span<const Tensor> tensors,
                                           DType dtype);

// Writes one tensor, as `dtype`, in NumPy's .npy format.
absl::Status WriteNpy(const Tensor& tensor, DType dtype, Sink& sink);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_CONVERT_H_
