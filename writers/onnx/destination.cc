#include "writers/onnx/destination.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/utf8.h"
#include "io/file_source.h"
#include "tensorgate/text.h"

namespace tensorgate::onnx {
namespace {

std::string DataNameFor(std::string_view path) {
  const std::string_view name = BaseName(path);
  const size_t dot = name.rfind('.');
  return absl::StrCat(dot == 0 ? name : name.substr(0, dot), ".safetensors");
}

bool AreSame(const OpenedFile& a, const OpenedFile& b) {
  return a.source != nullptr && b.source != nullptr &&
         IsSameFile(*a.source, *b.source);
}

}  // namespace

Destination::Destination(const Details& model, const std::string& path,
                         bool replaces_data)
    : model_(model),
      path_(path),
      data_name_(DataNameFor(path)),
      replaces_data_(replaces_data),
      old_model_(OpenIfPresent(path)),
      old_data_(OpenIfPresent(PathOf(data_name_))),
      resolver_({.path = path}, model.roots) {}

std::string Destination::PathOf(std::string_view file_name) const {
  return absl::StrCat(FolderPrefix(path_), file_name);
}

OpenedFile Destination::OpenIfPresent(const std::string& path) {
  absl::StatusOr<OpenedFile> file = OpenFile(path);
  surveyed_ &= file.ok() || absl::IsNotFound(file.status());
  return std::move(file).value_or(OpenedFile{.path = path});
}

absl::Status Destination::CheckModelIsNotData() const {
  // Some file systems ignore letter case.
  if (!absl::EqualsIgnoreCase(BaseName(path_), data_name_) &&
      !AreSame(old_model_, old_data_))
    return absl::OkStatus();
  return Fault(rules::kOnnxSamePath,
               absl::StrCat("the model and its data file ", Quote(data_name_),
                            " must be different files"));
}

absl::Status Destination::CheckContained(std::string_view file_name) const {
  if (!IsUtf8(file_name))
    return absl::InvalidArgumentError(
        "a model can only name a data file whose name is UTF-8");
  // Links are replaced, not followed, so those that the old model may use are
  // no obstacle.
  const absl::Status status =
      OpenLocation(FolderResolver(old_model_, model_.roots), file_name,
                   model_.allow_hard_links)
          .status();
  const Rule* rule = RuleOf(status);
  return rule != nullptr && rule->verdict == Verdict::kUnsafe
             ? Within("cannot write the data file", status)
             : absl::OkStatus();
}

Reference Destination::Judge(std::string_view location, const DataFile& file) {
  const auto [entry, added] = judged_.try_emplace(location);
  if (added) entry->second = JudgeAnew(location, file);
  return entry->second;
}

// Compares open files, not paths: the model's own may have been replaced since
// it was opened.
Reference Destination::JudgeAnew(std::string_view location,
                                 const DataFile& file) const {
  const OpenedFile mine{.source = model_.FileOf(file).Pin().value_or(nullptr)};
  const absl::StatusOr<OpenedFile> there =
      OpenLocation(resolver_, location, model_.allow_hard_links);
  if (!surveyed_ || !there.ok() || !AreSame(*there, mine) ||
      AreSame(*there, old_model_))
    return Reference::kBreaks;
  return replaces_data_ && AreSame(*there, old_data_)
             ? Reference::kHoldsUntilDataIsWritten
             : Reference::kHolds;
}

}  // namespace tensorgate::onnx
