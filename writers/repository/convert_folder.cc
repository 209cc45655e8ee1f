// Writes a clean copy of a repository, in four steps:
//
//   1. Check the source in full (survey.cc), and sort its files (selection.cc).
//   2. Convert or copy each set of weights, and copy the files beside them.
//   3. Check the result, since the source could have changed after step 1.
//   4. Give the folder its name.
#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "containers/folder.h"
#include "io/real_path.h"
#include "io/staged_folder.h"
#include "loaders/load.h"
#include "model/model_reads.h"
#include "model/model_state.h"
#include "tensorgate/check.h"
#include "tensorgate/convert.h"
#include "tensorgate/text.h"
#include "writers/conversion.h"
#include "writers/repository/cautions.h"
#include "writers/repository/completeness.h"
#include "writers/repository/selection.h"
#include "writers/repository/settings.h"
#include "writers/safetensors_plan.h"

namespace tensorgate {
namespace repository {
namespace {

absl::Status CopyBytes(const OpenedFile& file, Sink& sink) {
  const Source& source = *file.source;
  sink.Expect(source.size());
  std::vector<uint8_t> buffer(std::min(source.size(), kChunkBytes));
  for (uint64_t offset = 0; offset < source.size(); offset += buffer.size()) {
    const absl::StatusOr<ByteSpan> chunk = source.ReadUpTo(offset, buffer);
    RETURN_IF_ERROR(Located(file.path, chunk.status()));
    RETURN_IF_ERROR(sink.Write(*chunk));
  }
  return absl::OkStatus();
}

bool IsSafetensors(const SourceFile& file) {
  const absl::StatusOr<OpenedFile> opened = file.Open();
  const Format* format = opened.ok() ? DetectFormatOf(*opened) : nullptr;
  return format != nullptr && format->name == "safetensors";
}

// Links give one file any number of names, and each model may expand by itself.
uint64_t MostBytesFor(const Survey& survey, const Limits& limits) {
  std::set<std::string_view> seen;
  CheckedU64 bytes;
  for (const auto& [path, file] : survey) {
    if (seen.insert(file.found.real_path).second) bytes += file.found.size;
  }
  return (bytes * kFreeExpansion + limits.max_expanded_bytes).Saturated();
}

// Weights that are ready to be written. Without a model, they are copied.
struct Prepared {
  std::optional<Model> model;
  std::vector<Shard> shards;
};

class Cleaner {
 public:
  Cleaner(const std::string& folder, const Survey& survey, StagedFolder& staged,
          const ConvertOptions& options, const OpenOptions& open)
      : folder_(folder),
        survey_(survey),
        staged_(staged),
        options_(options),
        open_(open) {}

  absl::StatusOr<FolderConversion> Run() && {
    for (const auto& [output, candidates] : selection_.weights)
      RETURN_IF_ERROR(WriteFirstUsable(candidates));
    RETURN_IF_ERROR(
        CheckComplete({folder_, survey_, selection_, chosen_, result_.written},
                      open_.limits, options_.skip_unreadable));
    for (const std::string& path : selection_.copies)
      RETURN_IF_ERROR(Copy(path));
    stripper_.WarnOfUnused(options_.on_warning);
    for (const auto& [path, why] : selection_.left_out) {
      if (RuleOf(why) != nullptr) Warn(path, FindMissedSettings(path));
    }
    std::ranges::sort(result_.written, {}, &FolderConversion::Written::path);
    ListLeftOut();
    return std::move(result_);
  }

 private:
  absl::Status WriteFirstUsable(std::span<const Weights> candidates) {
    const Weights* chosen = nullptr;
    for (const Weights& weights : candidates) {
      if (chosen != nullptr) {
        selection_.left_out[weights.path] = NotWanted(absl::StrCat(
            Escape(BaseName(chosen->path)), " is used in its place"));
        continue;
      }
      if (weights.name.is_standard != candidates.front().name.is_standard) {
        selection_.left_out[weights.path] =
            NotWanted("would pass for the weights that failed");
        continue;
      }
      const absl::StatusOr<Prepared> prepared = Prepare(weights);
      if (absl::IsCancelled(prepared.status())) return prepared.status();
      if (!prepared.ok()) {
        selection_.left_out[weights.path] = prepared.status();
        continue;
      }
      RETURN_IF_ERROR(prepared->model ? WriteConverted(weights, *prepared)
                                      : CopyWithShards(weights));
      chosen = &weights;
      chosen_.push_back(weights);
    }
    return absl::OkStatus();
  }

  void Warn(const std::string& path, std::optional<Finding> warning) const {
    if (!warning || !options_.on_warning) return;
    warning->file = path;
    options_.on_warning(*warning);
  }

  // A copy keeps the publisher's hashes and shards.
  bool CanBeCopied(const Weights& weights, const ConvertOptions& own) const {
    const SourceFile& file = survey_.at(weights.path);
    if (own.dtype || own.max_shard_size_bytes || !own.strip_prefixes.empty() ||
        file.report.verdict != Verdict::kOk)
      return false;
    const std::string_view name = BaseName(weights.path);
    if (file.parts.empty())
      return name == weights.name.File() && IsSafetensors(file);
    return name == weights.name.Index() &&
           std::ranges::all_of(file.parts, [&](const std::string& path) {
             const auto part = survey_.find(path);
             return part != survey_.end() && path.ends_with(".safetensors") &&
                    IsSafetensors(part->second);
           });
  }

  absl::StatusOr<Prepared> Prepare(const Weights& weights) {
    const SourceFile& source = survey_.at(weights.path);
    RETURN_IF_ERROR(CheckUsable(source, options_.skip_unreadable));
    Settings settings =
        SettingsIn(FolderPrefix(weights.path), survey_, open_.limits);
    if (weights.name.stem != "model") settings.ties = {};
    const bool is_of_transformers = !settings.ties.model_type.empty();
    const bool is_of_diffusers = settings.is_of_diffusers &&
                                 weights.name.stem == "diffusion_pytorch_model";
    ConvertOptions own = options_;
    // peft, timm and sentence-transformers' own modules read no index.
    if (!(is_of_transformers || is_of_diffusers) ||
        !settings.weights_file.empty())
      own.max_shard_size_bytes.reset();
    own.on_warning = [&](const Finding& found) { Warn(weights.path, found); };
    Prepared prepared;
    if (CanBeCopied(weights, own)) return prepared;
    ASSIGN_OR_RETURN(const OpenedFile file, source.Open());
    ASSIGN_OR_RETURN(
        prepared.model,
        Load(file, FolderResolver(file, open_.roots), open_).model);
    const Model& model = *prepared.model;
    for (const Finding& finding : model.report().findings) {
      if (finding.severity == Severity::kWarning) Warn(weights.path, finding);
    }
    RETURN_IF_ERROR(RunReads(
        model.state().reads(), own.write.cancel, [&]() -> absl::Status {
          ASSIGN_OR_RETURN(
              const SafetensorsContent content,
              ContentForSafetensors(model, own, stripper_, &settings.ties));
          if (weights.name.stem == "model" || weights.name.is_standard)
            Warn(weights.path, FindWrapperPrefix(content.tensors));
          if (is_of_transformers && !settings.names_dtype && !own.dtype)
            Warn(weights.path, FindOtherFirstFloat(content.tensors));
          ASSIGN_OR_RETURN(
              prepared.shards,
              PlanFiles(content.tensors, weights.name.File(), content.options));
          return absl::OkStatus();
        }));
    return prepared;
  }

  absl::Status WriteConverted(const Weights& weights,
                              const Prepared& prepared) {
    const auto write = [&](std::string_view name, uint64_t size,
                           WriteContents contents) {
      return Write({absl::StrCat(FolderPrefix(weights.path), name), size,
                    weights.path, survey_.at(weights.path).report.verdict},
                   contents);
    };
    TensorOutput output = OutputFor(prepared.shards, options_.progress);
    RETURN_IF_ERROR(
        RunReads(prepared.model->state().reads(), options_.write.cancel, [&] {
          for (const Shard& shard : prepared.shards) {
            RETURN_IF_ERROR(write(
                shard.file_name, shard.size(),
                [&](Sink& sink) { return WriteShard(shard, output, sink); }));
          }
          return absl::OkStatus();
        }));
    if (prepared.shards.size() == 1) return absl::OkStatus();
    const std::string index = IndexJson(prepared.shards);
    return write(weights.name.Index(), index.size(),
                 [&](Sink& sink) { return sink.Write(AsBytes(index)); });
  }

  absl::Status CopyWithShards(const Weights& weights) {
    for (const std::string& part : survey_.at(weights.path).parts)
      RETURN_IF_ERROR(Copy(part));
    return Copy(weights.path);
  }

  absl::Status Copy(const std::string& path) {
    // Two indexes may name one shard.
    if (!copied_.insert(path).second) return absl::OkStatus();
    ASSIGN_OR_RETURN(const OpenedFile file, survey_.at(path).Open());
    return Write({path, file.source->size()},
                 [&](Sink& sink) { return CopyBytes(file, sink); });
  }

  absl::Status Write(FolderConversion::Written file, WriteContents contents) {
    if (file.size > bytes_left_) {
      return Located(folder_,
                     OverLimit(open_.limits, &Limits::max_expanded_bytes,
                               "the new folder"));
    }
    bytes_left_ -= file.size;
    RETURN_IF_ERROR(staged_.Write(file.path, contents));
    result_.written.push_back(std::move(file));
    return absl::OkStatus();
  }

  void ListLeftOut() {
    std::set<std::string_view> used(copied_.begin(), copied_.end());
    for (const Weights& weights : chosen_) used.insert(weights.path);
    for (const auto& [path, file] : survey_) {
      if (used.contains(path)) continue;
      if (selection_.left_out.contains(path)) {
        result_.left_out.push_back({path, Reason(path)});
      } else if (!used.contains(file.owner)) {
        result_.left_out.push_back(
            {path, NotWanted("part of " + Escape(BaseName(file.owner)))});
      }
    }
  }

  absl::Status Reason(const std::string& path) const {
    const absl::Status& why = selection_.left_out.at(path);
    const std::string prefix = Escape(survey_.at(path).found.path) + ": ";
    const absl::Status located = Located(survey_.at(path).found.path, why);
    return Reworded(located, absl::StripPrefix(located.message(), prefix));
  }

  const std::string& folder_;
  const Survey& survey_;
  StagedFolder& staged_;
  const ConvertOptions& options_;
  const OpenOptions& open_;
  Selection selection_ = Select(survey_);
  PrefixStripper stripper_{options_.strip_prefixes};
  uint64_t bytes_left_ = MostBytesFor(survey_, open_.limits);
  std::vector<Weights> chosen_;
  std::set<std::string> copied_;
  FolderConversion result_;
};

// Returns the report, if it passes and every model in it is safetensors.
absl::StatusOr<Report> CheckResult(const StagedFolder& staged,
                                   const ConvertOptions& options,
                                   const Limits& limits) {
  Report report = Check(staged.temporary(), {.open = {.limits = limits},
                                             .quick = true,
                                             .cancel = options.write.cancel});
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings) {
      if (finding.severity == Severity::kError)
        return staged.UnderOwnName(Located(file.path, finding));
    }
    if (file.format != "safetensors" && !IsNoModel(file.format)) {
      return staged.UnderOwnName(Located(
          file.path, Fault(rules::kFileChanged,
                           absl::StrCat("its source has become ", file.format,
                                        " since it was checked"))));
    }
  }
  return report;
}

absl::Status CheckArguments(const std::string& folder,
                            const ConvertOptions& options,
                            const OpenOptions& open) {
  if (!IsFolder(folder)) return absl::InvalidArgumentError("is not a folder");
  if (open.key) {
    return absl::InvalidArgumentError(
        "a key selects from one checkpoint; in a folder, strip it as a prefix");
  }
  if (!options.to.empty() && options.to != "safetensors")
    return absl::InvalidArgumentError("a repository holds only safetensors");
  if (options.max_shard_size_bytes == 0)
    return absl::InvalidArgumentError(
        "the largest shard size must be positive");
  RETURN_IF_ERROR(CheckFloatDType(options.dtype));
  return CheckOptionsApply(options, kOfSafetensors);
}

}  // namespace
}  // namespace repository

absl::StatusOr<FolderConversion> ConvertFolder(const std::string& folder,
                                               const std::string& new_folder,
                                               const ConvertOptions& options,
                                               const OpenOptions& open) {
  RETURN_IF_ERROR(
      Located(folder, repository::CheckArguments(folder, options, open)));
  RETURN_IF_ERROR(StagedFolder::CheckFree(new_folder));
  ASSIGN_OR_RETURN(
      const repository::Survey survey,
      repository::SurveyFolder(folder, open, options.write.cancel));
  ASSIGN_OR_RETURN(const std::unique_ptr<StagedFolder> staged,
                   StagedFolder::Create(new_folder, options.write));
  ASSIGN_OR_RETURN(
      FolderConversion result,
      repository::Cleaner(folder, survey, *staged, options, open).Run());
  ASSIGN_OR_RETURN(const Report report,
                   repository::CheckResult(*staged, options, open.limits));
  RETURN_IF_ERROR(staged->Publish());
  for (const FileReport& file : report.files) {
    const std::string path = JoinPath(
        new_folder, absl::StripPrefix(file.path, staged->temporary() + "/"));
    for (const Finding& finding : file.findings) {
      if (finding.severity == Severity::kWarning && options.on_output_finding)
        options.on_output_finding(path, finding);
    }
  }
  return result;
}

}  // namespace tensorgate
