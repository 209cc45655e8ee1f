#include "validators/companion.h"

#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/rules/folder.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/json/python_json.h"
#include "validators/chat_template.h"
#include "validators/code_files.h"
#include "validators/configuration.h"
#include "validators/download.h"
#include "validators/keras/configuration.h"
#include "validators/vocabulary_files.h"

namespace tensorgate {
namespace {

// Other ".jinja" files may be templates of web pages.
bool IsChatTemplate(std::string_view path) {
  return absl::EqualsIgnoreCase(BaseName(path), "chat_template.jinja") ||
         FolderPrefix(path).ends_with("additional_chat_templates/");
}

// Only a name that a loader asks for can be that of a failed download.
absl::Status CheckDownloaded(const OpenedFile& file, ByteSpan head) {
  const uint64_t size = file.source->size();
  if (IsLoadedAsJson(file.path) || IsTokenizerModel(file.path))
    return CheckNotFailedDownload(head, size);
  if (IsWordList(file.path)) return CheckWordList(file.path, head, size);
  if (IsChatTemplate(file.path) && size > 0)
    return CheckNotFailedTextDownload(head, size);
  return absl::OkStatus();
}

absl::Status CheckJson(ByteSpan json, Budget& budget) {
  absl::Status scanned = ScanPythonJson(json, budget);
  // Text without any bracket was never a configuration.
  if (!scanned.ok() && AsText(json).find_first_of("{[") == std::string::npos) {
    RETURN_IF_ERROR(
        CheckNotErrorText(Prefix(json, kDownloadHeadBytes), json.size()));
  }
  return scanned;
}

absl::Status CheckContent(const OpenedFile& file, std::string_view format,
                          const OpenOptions& options, Findings& findings) {
  const Source& source = *file.source;
  const std::string what =
      format == "tokenizer" ? "the tokenizer" : "the configuration";
  Budget budget(options.limits);
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan bytes, source.FetchText(arena, budget, what));
  if (format == "tokenizer") {
    CheckTokenizerModel(bytes, budget, findings);
  } else if (format == "config") {
    // Its strings are searched even if it is malformed, since another reader
    // may forgive more.
    CheckConfiguration(file.path, bytes, findings);
    if (IsNamedLikeKerasConfiguration(file.path))
      CheckKerasSideFile(file.path, bytes, {options, budget, findings});
    if (IsLoadedAsJson(file.path)) return CheckJson(bytes, budget);
  } else {
    NoteChatTemplate(AsText(bytes), "the file", {}, findings);
    LintChatTemplate(AsText(bytes), "the file", {}, findings);
  }
  return absl::OkStatus();
}

auto LinesOf(std::string_view text, std::string_view ends) {
  return absl::StrSplit(WithoutByteOrderMark(text), absl::ByAnyChar(ends),
                        absl::SkipWhitespace());
}

bool IsImport(std::string_view line) {
  return line.starts_with("import ") || line.starts_with("import\t");
}

bool IsPathLine(std::string_view line) {
  const bool is_relative =
      line.find_first_of("/\\") != std::string_view::npos &&
      line.find_first_of(" :<{") == std::string_view::npos;
  const bool has_drive = line.size() > 2 && line[1] == ':';
  return IsImport(line) || line.find_first_of("#/.") == 0 || has_drive ||
         is_relative;
}

}  // namespace

std::string_view CompanionFormat(std::string_view path) {
  if (const std::string_view code = CodeFormatByName(path); !code.empty())
    return code;
  if (absl::EndsWithIgnoreCase(path, ".jinja")) return "template";
  if (IsConfiguration(path) || IsLoadedAsJson(path) ||
      IsNamedLikeKerasConfiguration(path))
    return "config";
  return IsTokenizerModel(path) || IsWordList(path) ? "tokenizer" : "";
}

std::string_view CheckCompanion(const OpenedFile& file, const Limits& limits,
                                Findings& findings,
                                std::span<const std::string> allow_globals) {
  std::string_view format = CompanionFormat(file.path);
  const bool is_empty = file.source->size() == 0;
  if (!CodeFormatByName(file.path).empty()) {
    if (!is_empty) ReportCode(format, findings);
    return format;
  }
  std::array<uint8_t, kDownloadHeadBytes> buffer;
  const absl::StatusOr<ByteSpan> head = file.source->ReadUpTo(0, buffer);
  if (!head.ok()) {
    // For any other file, the attempt to load it has said so.
    if (!format.empty()) findings.Add(head.status());
    return format;
  }
  const std::string_view code = CodeFormatByMagic(file, *head);
  if (!code.empty()) ReportCode(code, findings);
  if (IsRenamedTokenizerModel(file.path, *head)) format = "tokenizer";
  if (format.empty()) return code;

  const absl::Status downloaded = CheckDownloaded(file, *head);
  findings.Add(downloaded);
  // A template renders whatever it starts with, so it is always read.
  const bool has_content =
      format == "template" || (downloaded.ok() && !IsWordList(file.path));
  if (!has_content || is_empty) return format;
  const OpenOptions options{
      .limits = limits,
      .allow_globals = {allow_globals.begin(), allow_globals.end()}};
  findings.Add(CheckContent(file, format, options, findings));
  return format;
}

bool IsPythonPathFile(std::string_view path, std::string_view text) {
  if (!absl::EndsWithIgnoreCase(path, ".pth") || !IsText(text)) return false;
  return FolderPrefix(path).ends_with("-packages/") ||
         (!absl::StripAsciiWhitespace(text).empty() &&
          absl::c_all_of(LinesOf(text, "\n\r"), IsPathLine));
}

void CheckPythonPathFile(std::string_view text, Findings& findings) {
  // Python also ends a line at U+0085, U+2028 and U+2029, which end in these.
  if (!absl::c_any_of(LinesOf(text, "\n\r\v\f\x85\xA8\xA9"), IsImport)) return;
  findings.Add(rules::kRemoteCode,
               "a path file with an import line, which Python runs at every "
               "start if the file lies in site-packages");
}

}  // namespace tensorgate
