#include "validators/companion.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "validators/chat_template.h"
#include "validators/configuration.h"

namespace tensorgate {
namespace {

absl::Status CheckText(const OpenedFile& file, std::string_view format,
                       const Limits& limits, Findings& findings) {
  const Source& source = *file.source;
  Budget budget(limits);
  Arena arena;
  RETURN_IF_ERROR(budget.Check(&Limits::max_header_bytes, source.size(),
                               "the size of the configuration"));
  ASSIGN_OR_RETURN(
      const ByteSpan text,
      source.Fetch(0, source.size(), arena, budget, "the configuration"));
  if (format == "config") {
    CheckConfiguration(file.path, text, findings);
  } else {
    NoteChatTemplate(AsText(text), "the file", {}, findings);
    LintChatTemplate(AsText(text), "the file", {}, findings);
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
  const std::string_view name = BaseName(path);
  const auto has = [name](std::string_view extension) {
    return absl::EndsWithIgnoreCase(name, extension);
  };
  if (has(".py") || has(".pyc")) return "python";
  if (has(".so") || has(".pyd")) return "native";
  if (has(".jinja")) return "template";
  return IsConfiguration(path) ? "config" : "";
}

void CheckCompanion(const OpenedFile& file, const Limits& limits,
                    Findings& findings) {
  const std::string_view format = CompanionFormat(file.path);
  if (format.empty() || file.source->size() == 0) return;
  if (format == "python") {
    findings.Add(rules::kRemoteCode,
                 "Python code, which is not checked; read it before you trust "
                 "remote code");
  } else if (format == "native") {
    findings.Add(rules::kRemoteCode,
                 "native code that Python can import, which is not checked");
  } else {
    findings.Add(CheckText(file, format, limits, findings));
  }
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
