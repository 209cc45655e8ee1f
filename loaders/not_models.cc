#include "loaders/not_models.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "absl/strings/match.h"
#include "base/rules/common.h"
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

bool HasOnly(const FileReport& report,
             std::initializer_list<const Rule*> allowed) {
  return std::ranges::all_of(
      report.findings, [allowed](const Finding& finding) {
        return std::ranges::count(allowed, finding.rule) > 0;
      });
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
bool HasNoReading(const OpenedFile& file, const Probe& probe,
                  const OpenOptions& options) {
  Findings findings;
  FollowOtherReadings(file, probe, /*content=*/nullptr, options, findings);
  return findings.list().empty();
}

// The ".bin" files that transformers, diffusers, peft and accelerate unpickle.
bool HasLoadersName(std::string_view path) {
  return FormatClaimedBy(path) != nullptr || HasPicklesName(path) ||
         HasExtension(path,
                      "pytorch_model*.bin adapter_model*.bin lora_weights*.bin "
                      "learned_embeds*.bin training_args.bin optimizer*.bin "
                      "scheduler*.bin");
}

}  // namespace

bool FoundNoModel(const FileReport& report) {
  return report.format == "unknown" &&
         HasOnly(report, {&rules::kUnknownFormat, &rules::kEmptyFile,
                          &rules::kLfsPointer, &rules::kHtmlPage,
                          &rules::kErrorText, &rules::kZeroFilled,
                          &rules::kNotRegularFile, &rules::kMissingFile});
}

bool IsRawData(const OpenedFile& file, const FileReport& report,
               const OpenOptions& options) {
  if (HasLoadersName(file.path)) return false;
  if (FoundNoModel(report)) return true;
  const bool lacks_magic = report.format == "safetensors" ||
                           report.format == "pickle" || report.format == "onnx";
  const bool is_broken = report.verdict == Verdict::kInvalid ||
                         report.verdict == Verdict::kUnchecked;
  if (!lacks_magic || !is_broken || report.tensor_count > 0 ||
      std::ranges::count(report.findings, &rules::kOverLimit, &Finding::rule) >
          0)
    return false;
  const std::optional<std::string> head =
      ReadStart(*file.source, Probe::kHeadBytes);
  return head && HasNoReading(file, {AsBytes(*head), *file.source}, options);
}

bool IsAppleDouble(const OpenedFile& file, const OpenOptions& options) {
  if (!BaseName(file.path).starts_with("._")) return false;
  const std::optional<std::string> head =
      ReadStart(*file.source, Probe::kHeadBytes);
  if (!head || !head->starts_with(std::string_view("\0\5\26\7", 4)))
    return false;
  const Probe probe{AsBytes(*head), *file.source};
  return DetectFormat(probe, "") == nullptr && !MayEndInZip(*file.source) &&
         HasNoReading(file, probe, options);
}

std::optional<pickle::Reach> AsPlainText(const OpenedFile& file,
                                         const FileReport& report,
                                         const OpenOptions& options) {
  if (report.format != "unknown" && report.format != "pickle")
    return std::nullopt;
  const std::optional<std::string> head =
      ReadStart(*file.source, Probe::kHeadBytes);
  if (!head || !IsText(*head) || HasTarChecksum(AsBytes(*head)) ||
      FindCodec(AsBytes(*head)) != nullptr)
    return std::nullopt;
  Budget budget(options.limits);
  budget.AddInput(file.source->size());
  Findings reported;
  const absl::StatusOr<torch::Trial> trial = torch::TryAsPickle(
      {options, budget, reported}, {file.source.get(), 0, file.source->size()});
  if (!trial.ok() || !trial->is_word_list) return std::nullopt;
  return trial->reach;
}

std::optional<std::string> AsPythonPathFile(const OpenedFile& file,
                                            const FileReport& report,
                                            const OpenOptions& options) {
  constexpr uint64_t kLongest = 1 << 20;
  if (report.verdict == Verdict::kOk || file.source->size() > kLongest ||
      !absl::EndsWithIgnoreCase(file.path, ".pth") ||
      AsPlainText(file, report, options) != pickle::Reach::kNothing)
    return std::nullopt;
  std::optional<std::string> text = ReadStart(*file.source, kLongest);
  if (!text || !IsPythonPathFile(file.path, *text)) return std::nullopt;
  return text;
}

}  // namespace tensorgate
