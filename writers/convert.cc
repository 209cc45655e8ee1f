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
#include "base/rules/archive.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/model_reads.h"
#include "model/model_state.h"
#include "tensorgate/onnx.h"
#include "tensorgate/text.h"
#include "writers/onnx/save_plan.h"
#include "writers/safetensors_plan.h"
#include "writers/source_guard.h"
#include "writers/text_metadata.h"
#include "writers/torchlean_writer.h"

namespace tensorgate {
namespace {

// Loaders look for `format` in every shard, but a tokenizer takes megabytes.
constexpr uint64_t kRepeatedMetadataBytes = 64 << 10;

// Fails for a tensor that the output format cannot hold.
using CheckCarried = absl::FunctionRef<absl::Status(const Tensor&)>;

absl::Status WithSkipHint(const absl::Status& status) {
  return Reworded(
      status,
      absl::StrCat(status.message(), "; --skip-unreadable converts the rest"));
}

// A model that was not fully understood may hold tensors that are not listed.
absl::Status CheckUnderstood(const Model& model) {
  for (const Finding& finding : model.report().findings) {
    if (finding.severity == Severity::kError && MayHideTensors(*finding.rule))
      return Located(model.path(), finding);
  }
  return CheckListsEveryArray(model);
}

absl::StatusOr<std::vector<Tensor>> ChooseTensors(const Model& model,
                                                  const ConvertOptions& options,
                                                  CheckCarried check) {
  RETURN_IF_ERROR(CheckFloatDType(options.dtype));
  if (options.size_threshold_bytes || options.convert_attributes) {
    return absl::InvalidArgumentError(
        "a size threshold and converting attributes apply only to ONNX output");
  }
  for (const auto& details : model.state().details)
    RETURN_IF_ERROR(Located(model.path(), details->VerifyChecksums()));
  std::vector<Tensor> chosen;
  for (const Tensor& tensor : model.tensors()) {
    RETURN_IF_ERROR(CheckNotCancelled());
    absl::Status status = check(tensor);
    // Damage has to be known before the header is written, at a second pass's
    // cost.
    if (status.ok() && options.skip_unreadable) {
      status = tensor.VerifyStorage();
      if (!status.ok() && !absl::IsDataLoss(status) &&
          !absl::IsOutOfRange(status))
        return status;
    }
    if (status.ok()) {
      chosen.push_back(tensor);
    } else if (!options.skip_unreadable) {
      return WithSkipHint(status);
    } else if (options.on_skip) {
      options.on_skip(tensor, status);
    }
  }
  if (const absl::Status understood = CheckUnderstood(model);
      !understood.ok() && !options.skip_unreadable) {
    return WithSkipHint(understood);
  }
  if (options.dtype && options.on_warning) {
    if (const std::optional<Finding> warning =
            FindUnappliedScales(model, chosen, *options.dtype))
      options.on_warning(*warning);
  }
  return chosen;
}

// Naming the index asks for the set that it would belong to.
std::string_view NameOfSet(std::string_view destination,
                           const ConvertOptions& options) {
  return options.max_shard_size_bytes
             ? absl::StripSuffix(destination, ".index.json")
             : destination;
}

absl::Status ToSafetensors(const Model& model, const std::string& destination,
                           const ConvertOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<Tensor> tensors,
                   ChooseTensors(model, options, [&](const Tensor& tensor) {
                     return PlanTensor(tensor, options.dtype).status();
                   }));
  // Shards replace nothing.
  if (!options.max_shard_size_bytes)
    RETURN_IF_ERROR(CheckNotPartOf(model, destination));
  return WriteSafetensors(
      tensors, std::string(NameOfSet(destination, options)),
      {.metadata = TextMetadata(model, options.on_warning),
       .float_dtype = options.dtype,
       .max_shard_size_bytes = options.max_shard_size_bytes,
       .progress = options.progress,
       .write = options.write,
       .max_repeated_metadata_bytes = kRepeatedMetadataBytes});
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
  // Set if its writer knows further names and extensions for such a source.
  bool (*is_format_of)(const Model& model) = nullptr;
};

constexpr OutputFormat kOutputFormats[] = {
    {"safetensors", ".safetensors .sft", ToSafetensors},
    {"torchlean", ".tlf32", ToTorchLean},
    {"onnx", ".onnx", ToOnnx, IsOnnx},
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

absl::Status Dispatch(const Model& model, const std::string& destination,
                      const ConvertOptions& options) {
  for (const OutputFormat& format : kOutputFormats) {
    if (IsAskedFor(format, destination, options))
      return format.write(model, destination, options);
  }
  for (const OutputFormat& format : kOutputFormats) {
    if (format.is_format_of != nullptr && format.is_format_of(model))
      return format.write(model, destination, options);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      options.to.empty()
          ? "the extension names no format that can be written"
          : absl::StrCat("cannot write the format ", Quote(options.to)),
      "; end the name in .safetensors, or use --to safetensors or --to "
      "torchlean"));
}

}  // namespace

bool MayHideTensors(const Rule& rule) {
  // These leave open what a loader would do, and not what the file holds.
  constexpr const Rule* kHideNothing[] = {
      &rules::kUncheckedConfiguration, &rules::kTarFirstName,
      &rules::kJoblibAsPickle, &rules::kUncheckedState};
  // An `unsafe` pickle is read in full.
  return rule.verdict != Verdict::kUnsafe &&
         std::ranges::count(kHideNothing, &rule) == 0;
}

absl::Status Convert(const Model& model, const std::string& destination,
                     const ConvertOptions& options) {
  return Located(destination,
                 RunReads(model.state().reads(), options.write.cancel, [&] {
                   return Dispatch(model, destination, options);
                 }));
}

}  // namespace tensorgate
