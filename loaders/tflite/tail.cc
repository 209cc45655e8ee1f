// TFLite's metadata writers append labels and vocabularies as a ZIP archive.
// Its readers use zipfile or minizip, and its manual says to run unzip on the
// model, so the members are checked like those of any archive. The archive's
// offsets count from the start of the file or from its own.

#include "loaders/tflite/tail.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "containers/zip_archive.h"
#include "loaders/archive.h"
#include "loaders/format_table.h"
#include "loaders/magics.h"
#include "loaders/members.h"
#include "parsers/zip/directory.h"
#include "tensorgate/text.h"

namespace tensorgate::tflite {
namespace {

struct Archive {
  // What its offsets count from.
  uint64_t base = 0;
  // Where its first record is.
  uint64_t start = 0;
  std::vector<std::string> paths;
};

// Weights can hold the four bytes of an end record by chance, so there must be
// a directory where zipfile or minizip would look for it.
std::optional<Archive> FindArchive(const Source& source) {
  const absl::StatusOr<ZipEnd> end = ReadZipEnd(source);
  if (RuleOf(end.status()) == &rules::kTruncated) return std::nullopt;
  if (!end.ok()) return Archive{};
  const ZipDirectoryClaim& directory = end->directory();
  const uint64_t start =
      directory.declared_at - std::min(directory.declared_at, directory.size);
  constexpr std::string_view kCentralHeader = "PK\1\2";
  if (directory.size != 0 && !HasAt(source, start, kCentralHeader) &&
      !HasAt(source, directory.offset, kCentralHeader))
    return std::nullopt;
  return Archive{.base = start - std::min(start, directory.offset),
                 .start = start};
}

absl::Status LoadMembers(LoadContext& context, const Input& input,
                         Archive& archive) {
  context.NoteDetected(kZipFormat);
  ASSIGN_OR_RETURN(ZipArchive zip,
                   ZipArchive::Open(*input.source, context.model().arena(),
                                    context.budget(), context.findings()));
  RETURN_IF_ERROR(zip.CheckNames(ZipNames::kExact));
  for (const ZipMember& member : zip.members()) {
    archive.start =
        std::min(archive.start,
                 (CheckedU64(archive.base) + member.header_offset).Saturated());
    archive.paths.emplace_back(member.name);
  }
  return LoadArchive(context, input, zip);
}

// TFLite's tools read a list of labels as text. Only torch.hub would unpickle
// it, and only out of a file that is named like a checkpoint.
bool MayUnpickleLabels(std::string_view model_path) {
  return HasPicklesName(model_path) || HasExtension(model_path, ".bin");
}

// The model can be read whatever is wrong with its labels.
void CheckArchive(LoadContext& context, const Input& input, Archive& archive) {
  OpenedFile file{
      .path = input.path,
      .source = std::make_shared<SliceSource>(
          input.source, archive.base, input.source->size() - archive.base)};
  const FileReport report =
      LoadNested(context.scan(), std::move(file),
                 {.verify_payloads = context.mode().verify_payloads},
                 MemoryResolver(),
                 [&](LoadContext& nested, const Input& zip) {
                   return LoadMembers(nested, zip, archive);
                 })
          .report;
  const Origin origin{"the appended ZIP archive"};
  for (Finding finding : report.findings) {
    const bool is_the_model = finding.rule == &rules::kUnaccountedBytes &&
                              finding.offset == 0 && finding.member.empty();
    const bool has_only_labels =
        finding.rule == &rules::kUnknownArchive && finding.member.empty();
    const bool is_only_text = finding.rule == &rules::kResemblesPickle &&
                              !MayUnpickleLabels(input.path);
    if (is_the_model || has_only_labels || is_only_text) continue;
    if (finding.rule->verdict == Verdict::kInvalid)
      finding.rule = &rules::kUnscannedBytes;
    if (finding.offset) *finding.offset += archive.base;
    origin.Report(std::move(finding), context.findings());
  }
  if (report.tensor_count > 0) {
    origin.Report(rules::kUnnamedArray,
                  "holds a model of its own, whose tensors are not listed",
                  archive.start, context.findings());
  }
}

}  // namespace

std::vector<std::string> CheckTail(LoadContext& context, const Input& input,
                                   uint64_t model_end) {
  const Source& source = *input.source;
  std::optional<Archive> archive = FindArchive(source);
  if (archive) CheckArchive(context, input, *archive);
  const uint64_t end = archive ? archive->start : source.size();
  // Writers pad to a page, and TOCO, the first converter, ends a file with
  // operator codes that nothing refers to.
  constexpr uint64_t kLongestLeftover = 16 << 10;
  if (end > model_end + kLongestLeftover) {
    context.findings().Add(
        rules::kUnaccountedBytes,
        absl::StrCat("nothing refers to the ", Count(end - model_end, "byte"),
                     " after the model"),
        {model_end});
  }
  return archive ? std::move(archive->paths) : std::vector<std::string>();
}

}  // namespace tensorgate::tflite
