#include "loaders/not_models.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/match.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/utf8.h"
#include "loaders/format_table.h"
#include "loaders/readings.h"
#include "objects/trial.h"
#include "parsers/codecs/codecs.h"
#include "parsers/tar/header.h"
#include "parsers/zip/directory.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

bool FoundNoModel(const Outcome& result) {
  return result.format == nullptr &&
         std::ranges::all_of(
             result.report.findings,
             [](const Finding& finding) { return SaysNoModel(*finding.rule); });
}

bool IsUnknownArchive(std::string_view path, const FileReport& report) {
  return IsNamedLikeArchive(path) &&
         std::ranges::count(report.findings, &rules::kUnknownFormat,
                            &Finding::rule) > 0;
}

// Empty if it cannot be read.
std::optional<std::string> ReadStart(const Source& source, uint64_t most) {
  std::string start(std::min(most, source.size()), '\0');
  const MutableByteSpan bytes(reinterpret_cast<uint8_t*>(start.data()),
                              start.size());
  if (!source.ReadAt(0, bytes).ok()) return std::nullopt;
  return start;
}

// Whether every loader that goes by content stops without doing anything.
bool HasNoReading(const ScanContext& scan, const OpenedFile& file,
                  const Probe& probe) {
  Findings findings;
  FollowOtherReadings(scan.Into(findings), file, probe, /*content=*/nullptr);
  return findings.list().empty();
}

// The ".bin" files that transformers, diffusers, peft and accelerate unpickle.
bool HasLoadersName(std::string_view path) {
  const Format* claimed = FormatClaimedBy(path);
  return (claimed != nullptr && !claimed->is_raw_data) ||
         HasPicklesName(path) ||
         HasExtension(path,
                      "pytorch_model*.bin adapter_model*.bin lora_weights*.bin "
                      "learned_embeds*.bin training_args.bin optimizer*.bin "
                      "scheduler*.bin");
}

// huggingface_hub keeps a commit, a hash and a time for each file of a download
// into a folder, and one commit in 16 starts with "c".
bool IsDownloadRecord(std::string_view path) {
  return absl::StrContains(path, "/huggingface/download/") &&
         path.ends_with(".metadata");
}

// A list of labels that starts "cat\ndog\n" is an import to an unpickler. If
// the file is text and no more than that, says how far an unpickler gets.
std::optional<pickle::Reach> AsPlainText(const ScanContext& scan,
                                         const OpenedFile& file,
                                         const FileReport& report) {
  if (report.format != "unknown" && report.format != "pickle")
    return std::nullopt;
  const std::optional<std::string> head =
      ReadStart(*file.source, Probe::kHeadBytes);
  if (!head || !IsText(*head) || HasTarChecksum(AsBytes(*head)) ||
      FindCodec(AsBytes(*head)) != nullptr)
    return std::nullopt;
  const Budget::Loan loan(scan.budget);
  Findings reported;
  const absl::StatusOr<objects::Trial> trial =
      objects::TryAsPickle(scan.Into(reported), scan.Whole(*file.source));
  if (!trial.ok() || !trial->is_word_list) return std::nullopt;
  return trial->reach;
}

// The text of a ".pth" file that is Python's, and not PyTorch's.
std::optional<std::string> AsPythonPathFile(const ScanContext& scan,
                                            const OpenedFile& file,
                                            const FileReport& report) {
  constexpr uint64_t kLongest = 1 << 20;
  if (file.source->size() > kLongest ||
      !absl::EndsWithIgnoreCase(file.path, ".pth") ||
      AsPlainText(scan, file, report) != pickle::Reach::kNothing)
    return std::nullopt;
  std::optional<std::string> text = ReadStart(*file.source, kLongest);
  if (!text || !IsPythonPathFile(file.path, *text)) return std::nullopt;
  return text;
}

}  // namespace

bool SaysNoModel(const Rule& rule) {
  constexpr std::array kRules = {&rules::kUnknownFormat,  &rules::kEmptyFile,
                                 &rules::kLfsPointer,     &rules::kHtmlPage,
                                 &rules::kErrorText,      &rules::kZeroFilled,
                                 &rules::kNotRegularFile, &rules::kMissingFile};
  return std::ranges::count(kRules, &rule) > 0;
}

bool IsPlainlyNoModel(std::string_view path, const Outcome& result) {
  if (!result.holds_no_model) {
    return !HasModelExtension(path) && FoundNoModel(result) &&
           !IsUnknownArchive(path, result.report);
  }
  return !IsNamedLikeModel(path) &&
         std::ranges::none_of(result.report.findings,
                              [](const Finding& finding) {
                                return finding.severity == Severity::kError &&
                                       finding.rule != &rules::kUnknownArchive;
                              });
}

std::optional<NoModel> AsNoModel(const ScanContext& scan,
                                 const OpenedFile& file,
                                 const FileReport& report) {
  NoModel result;
  if (const std::optional<std::string> text =
          AsPythonPathFile(scan, file, report)) {
    CheckPythonPathFile(*text, result.findings);
    if (result.findings.Has(rules::kRemoteCode)) result.format = "python";
    return result;
  }
  if (IsAppleDouble(scan, file)) return result;
  if (IsNamedLikeModel(file.path) || IsUnknownArchive(file.path, report))
    return std::nullopt;
  const std::optional<pickle::Reach> reach = AsPlainText(scan, file, report);
  if (!reach) return std::nullopt;
  if (reach == pickle::Reach::kName &&
      !IsDownloadRecord(file.real_path.empty() ? file.path : file.real_path)) {
    result.findings.Add(rules::kResemblesPickle,
                        "not a model, but its first lines would read as an "
                        "import if it were unpickled");
  }
  return result;
}

bool IsAppleDouble(const ScanContext& scan, const OpenedFile& file) {
  if (!BaseName(file.path).starts_with("._")) return false;
  const std::optional<std::string> head =
      ReadStart(*file.source, Probe::kHeadBytes);
  if (!head || !head->starts_with(std::string_view("\0\5\26\7", 4)))
    return false;
  const Probe probe{AsBytes(*head), *file.source};
  return DetectFormat(probe, "") == nullptr && !MayEndInZip(*file.source) &&
         HasNoReading(scan, file, probe);
}

bool IsRawData(const ScanContext& scan, const OpenedFile& file,
               const Outcome& result) {
  if (HasLoadersName(file.path)) return false;
  if (FoundNoModel(result)) return true;
  const FileReport& report = result.report;
  const bool lacks_magic = result.format != nullptr &&
                           !result.format->has_magic &&
                           report.format == result.format->name;
  const bool is_broken = report.verdict == Verdict::kInvalid ||
                         report.verdict == Verdict::kUnchecked;
  if (!lacks_magic || !is_broken || report.tensor_count > 0 ||
      std::ranges::count(report.findings, &rules::kOverLimit, &Finding::rule) >
          0)
    return false;
  const std::optional<std::string> head =
      ReadStart(*file.source, Probe::kHeadBytes);
  return head && HasNoReading(scan, file, {AsBytes(*head), *file.source});
}

bool IsOfAnotherLoader(const Rule& rule) {
  constexpr std::array kRules = {
      &rules::kTwoModels,         &rules::kOtherReading,
      &rules::kUnscannedBytes,    &rules::kNestedArchive,
      &rules::kUnsupportedFormat, &rules::kOverLimit};
  return rule.verdict == Verdict::kUnsafe ||
         std::ranges::count(kRules, &rule) > 0;
}

}  // namespace tensorgate
