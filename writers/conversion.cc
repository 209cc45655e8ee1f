#include "writers/conversion.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/model_state.h"
#include "writers/safetensors_plan.h"
#include "writers/text_metadata.h"

namespace tensorgate {
namespace {

// Loaders look for `format` in every shard, but a tokenizer takes megabytes.
constexpr uint64_t kRepeatedMetadataBytes = 64 << 10;

// A model that was not fully understood may hold tensors that are not listed.
absl::Status CheckUnderstood(const Model& model) {
  for (const Finding& finding : model.report().findings) {
    if (finding.severity == Severity::kError && MayHideTensors(*finding.rule))
      return Located(model.path(), finding);
  }
  return CheckListsEveryArray(model);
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

absl::Status WithSkipHint(const absl::Status& status) {
  return Reworded(
      status,
      absl::StrCat(status.message(), "; --skip-unreadable converts the rest"));
}

absl::Status CheckOptionsApply(const ConvertOptions& options, OwnOptions own) {
  if (own != kOfOnnx &&
      (options.size_threshold_bytes || options.convert_attributes)) {
    return absl::InvalidArgumentError(
        "a size threshold and converting attributes apply only to ONNX output");
  }
  if (own != kOfSafetensors &&
      (options.tied == Tied::kOnce || !options.strip_prefixes.empty())) {
    return absl::InvalidArgumentError(
        "writing tied tensors once and stripping a prefix apply only to "
        "safetensors output");
  }
  if (own != kOfGguf && !options.edits.empty()) {
    return absl::InvalidArgumentError(
        "metadata can be set and removed only in GGUF output");
  }
  if (own == kOfGguf && (options.dtype || options.skip_unreadable)) {
    return absl::InvalidArgumentError(
        "GGUF output has every tensor as it is stored, so none is converted or "
        "skipped; llama-quantize changes their types");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Tensor>> ChooseTensors(const Model& model,
                                                  const ConvertOptions& options,
                                                  CheckCarried check) {
  RETURN_IF_ERROR(CheckFloatDType(options.dtype));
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

absl::StatusOr<SafetensorsContent> ContentForSafetensors(
    const Model& model, const ConvertOptions& options, PrefixStripper& stripper,
    const LoaderTies* loader) {
  ASSIGN_OR_RETURN(std::vector<Tensor> tensors,
                   ChooseTensors(model, options, [&](const Tensor& tensor) {
                     return PlanTensor(tensor, options.dtype).status();
                   }));
  RETURN_IF_ERROR(Located(model.path(), stripper.Rename(tensors)));
  const Aliases aliases = DropAliases(options, loader, tensors);
  return SafetensorsContent{
      std::move(tensors),
      {.metadata = TextMetadata(model, aliases, options.on_warning),
       .float_dtype = options.dtype,
       .max_shard_size_bytes = options.max_shard_size_bytes,
       .progress = options.progress,
       .write = options.write,
       .max_repeated_metadata_bytes = kRepeatedMetadataBytes,
       .align_like_torch = loader != nullptr}};
}

}  // namespace tensorgate
