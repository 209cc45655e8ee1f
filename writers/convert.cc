#include "tensorgate/convert.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/status_macros.h"
#include "io/folder_walk.h"
#include "model/model_reads.h"
#include "model/model_state.h"
#include "tensorgate/onnx.h"
#include "tensorgate/text.h"
#include "writers/conversion.h"
#include "writers/gguf/writer.h"
#include "writers/onnx/save_plan.h"
#include "writers/source_guard.h"
#include "writers/torchlean_writer.h"

namespace tensorgate {
namespace {

// Naming the index asks for the set that it would belong to.
std::string_view NameOfSet(std::string_view destination,
                           const ConvertOptions& options) {
  return options.max_shard_size_bytes
             ? absl::StripSuffix(destination, ".index.json")
             : destination;
}

absl::Status ToSafetensors(const Model& model, const std::string& destination,
                           const ConvertOptions& options) {
  PrefixStripper stripper(options.strip_prefixes);
  ASSIGN_OR_RETURN(const SafetensorsContent content,
                   ContentForSafetensors(model, options, stripper, nullptr));
  stripper.WarnOfUnused(options.on_warning);
  // Shards replace nothing.
  if (!options.max_shard_size_bytes)
    RETURN_IF_ERROR(CheckNotPartOf(model, destination));
  return WriteSafetensors(content.tensors,
                          std::string(NameOfSet(destination, options)),
                          content.options);
}

absl::Status ToTorchLean(const Model& model, const std::string& destination,
                         const ConvertOptions& options) {
  if (options.max_shard_size_bytes)
    return absl::InvalidArgumentError(
        "a TorchLean checkpoint cannot be sharded");
  RETURN_IF_ERROR(CheckNotPartOf(model, destination));
  ASSIGN_OR_RETURN(const std::vector<Tensor> tensors,
                   ChooseTensors(model, options, [&](const Tensor& tensor) {
                     return CheckTorchLeanCarries(tensor, options.dtype);
                   }));
  return WriteAtomically(
      destination,
      [&](Sink& sink) {
        return WriteTorchLean(tensors, sink, BaseName(destination),
                              options.progress);
      },
      options.write);
}

bool IsOnnx(const Model& model) {
  return model.state().Find<onnx::Details>() != nullptr;
}

absl::Status ToOnnx(const Model& model, const std::string& destination,
                    const ConvertOptions& options) {
  // Here, unlike in onnx, a name that says nothing does not mean protobuf.
  const std::string_view format =
      options.to.empty() ? onnx::FormatOfPath(NameOfSet(destination, options))
                         : options.to;
  if (format.empty()) {
    return absl::InvalidArgumentError(
        "the extension names no format that can be written; end the name in "
        ".onnx or .safetensors, or use --to");
  }
  if (options.dtype) {
    return absl::InvalidArgumentError(
        "ONNX output keeps every tensor's type, because the graph depends on "
        "it");
  }
  SaveSafetensorsOptions save{
      .format = std::string(format == "onnx" ? "protobuf" : format),
      .max_shard_size_bytes = options.max_shard_size_bytes,
      .convert_attributes = options.convert_attributes,
      .callback = options.progress,
      .write = options.write,
      .keep_source = true,
      .replace_unrelated_data = options.replace_unrelated_data};
  save.size_threshold_bytes =
      options.size_threshold_bytes.value_or(save.size_threshold_bytes);
  return SaveSafetensors(model, destination, save);
}

struct OutputFormat {
  // As --to gives it.
  std::string_view name;
  // Separated by spaces.
  std::string_view extensions;
  absl::Status (*write)(const Model& model, const std::string& destination,
                        const ConvertOptions& options);
  OwnOptions own_options;
  // Set if its writer knows further names and extensions for such a source.
  bool (*is_format_of)(const Model& model) = nullptr;
};

constexpr OutputFormat kOutputFormats[] = {
    {"safetensors", ".safetensors .sft", ToSafetensors, kOfSafetensors},
    {"torchlean", ".tlf32", ToTorchLean, kNoOwnOptions},
    {"gguf", ".gguf", gguf::Write, kOfGguf},
    {"onnx", ".onnx", ToOnnx, kOfOnnx, IsOnnx},
};

bool IsAskedFor(const OutputFormat& format, std::string_view destination,
                const ConvertOptions& options) {
  if (!options.to.empty()) return options.to == format.name;
  const std::vector<std::string_view> extensions =
      absl::StrSplit(format.extensions, ' ');
  return std::ranges::any_of(extensions, [&](std::string_view extension) {
    return absl::EndsWithIgnoreCase(NameOfSet(destination, options), extension);
  });
}

const OutputFormat* FormatFor(const Model& model, std::string_view destination,
                              const ConvertOptions& options) {
  for (const OutputFormat& format : kOutputFormats) {
    if (IsAskedFor(format, destination, options)) return &format;
  }
  for (const OutputFormat& format : kOutputFormats) {
    if (format.is_format_of != nullptr && format.is_format_of(model))
      return &format;
  }
  return nullptr;
}

absl::Status Dispatch(const Model& model, const std::string& destination,
                      const ConvertOptions& options) {
  if (const OutputFormat* format = FormatFor(model, destination, options)) {
    RETURN_IF_ERROR(CheckOptionsApply(options, format->own_options));
    return format->write(model, destination, options);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      options.to.empty()
          ? "the extension names no format that can be written"
          : absl::StrCat("cannot write the format ", Quote(options.to)),
      "; end the name in .safetensors, or use --to safetensors or --to "
      "torchlean"));
}

}  // namespace

bool IsFolderConversion(const std::string& source,
                        const std::string& destination,
                        const ConvertOptions& options) {
  const auto names_file = [&](const OutputFormat& format) {
    return IsAskedFor(format, destination, options);
  };
  return options.to.empty() && IsFolder(source) &&
         std::ranges::none_of(kOutputFormats, names_file);
}

absl::Status Convert(const Model& model, const std::string& destination,
                     const ConvertOptions& options) {
  return Located(destination,
                 RunReads(model.state().reads(), options.write.cancel, [&] {
                   return Dispatch(model, destination, options);
                 }));
}

}  // namespace tensorgate
