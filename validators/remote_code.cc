#include "validators/remote_code.h"

#include <optional>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "parsers/json/key_search.h"

namespace tensorgate {
namespace {

absl::Status CheckConfiguration(const Source& source, const Limits& limits,
                                Findings& findings) {
  Budget budget(limits);
  Arena arena;
  RETURN_IF_ERROR(budget.Check(&Limits::max_header_bytes, source.size(),
                               "the size of the configuration"));
  ASSIGN_OR_RETURN(
      const ByteSpan text,
      source.Fetch(0, source.size(), arena, budget, "the configuration"));
  for (const std::string_view key : {"auto_map", "custom_pipelines"}) {
    if (const std::optional<uint64_t> offset = FindJsonKey(Cursor(text), key)) {
      findings.Add(
          rules::kRemoteCode,
          absl::StrCat(
              "\"", key,
              "\" names remote code, which trust_remote_code=True would run"),
          {offset});
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view RemoteCodeFormat(std::string_view path) {
  const std::string_view name = BaseName(path);
  if (absl::EndsWithIgnoreCase(name, ".py") ||
      absl::EndsWithIgnoreCase(name, ".pyc"))
    return "python";
  return absl::EndsWithIgnoreCase(name, ".json") &&
                 absl::StrContainsIgnoreCase(name, "config")
             ? "config"
             : "";
}

void CheckRemoteCode(const OpenedFile& file, const Limits& limits,
                     Findings& findings) {
  const std::string_view format = RemoteCodeFormat(file.path);
  if (format == "config")
    findings.Add(CheckConfiguration(*file.source, limits, findings));
  if (format == "python" && file.source->size() > 0) {
    findings.Add(rules::kRemoteCode,
                 "Python code, which is not checked; read it before you trust "
                 "remote code");
  }
}

}  // namespace tensorgate
