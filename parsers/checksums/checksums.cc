// Parses a list of SHA-256 checksums, in the two forms that sha256sum writes:
//
//   HEX  name             "HEX *name" in binary mode
//   SHA256 (name) = HEX   with --tag
//
// A line that starts with a backslash has escapes in its name. People also edit
// these files and make them on Windows, so we accept more than sha256sum does.
// Where the two readings of a name differ, both are kept.
#include "parsers/checksums/checksums.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for checksums";

std::optional<ChecksumLine> ParseTagged(std::string_view line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  const size_t close = line.rfind(')');
  if (!line.starts_with('(') || close == std::string_view::npos)
    return std::nullopt;
  std::string_view digest =
      absl::StripAsciiWhitespace(DropPrefix(line, close + 1));
  if (!absl::ConsumePrefix(&digest, "=")) return std::nullopt;
  const std::string name(DropPrefix(Prefix(line, close), 1));
  return ChecksumLine{name, std::string(absl::StripAsciiWhitespace(digest)),
                      name};
}

std::optional<ChecksumLine> ParsePlain(std::string_view line) {
  Cursor in(AsBytes(line));
  const std::string_view digest = in.TakeWhile(absl::ascii_isxdigit);
  // sha256sum writes one space, one character for the mode, and then the name.
  Cursor exact = in;
  const std::string_view exact_name = exact.Consume("  ") || exact.Consume(" *")
                                          ? AsText(exact.PeekRest())
                                          : "";
  if (in.TakeWhile(absl::ascii_isblank).empty()) return std::nullopt;
  in.Consume('*');
  const std::string_view name =
      absl::StripTrailingAsciiWhitespace(AsText(in.PeekRest()));
  return ChecksumLine{std::string(name.empty() ? exact_name : name),
                      std::string(digest), std::string(exact_name)};
}

std::optional<ChecksumLine> ParseLine(std::string_view line) {
  const bool escaped = absl::ConsumePrefix(&line, "\\");
  // The second spelling is OpenSSL 3's.
  const bool tagged = absl::ConsumePrefix(&line, "SHA256") ||
                      absl::ConsumePrefix(&line, "SHA2-256");
  std::optional<ChecksumLine> parsed =
      tagged ? ParseTagged(line) : ParsePlain(line);
  if (!parsed || !IsSha256(parsed->sha256) || parsed->name.empty() ||
      absl::StrContains(parsed->name, '\0'))
    return std::nullopt;
  absl::AsciiStrToLower(&parsed->sha256);
  if (escaped) {
    for (std::string* name : {&parsed->name, &parsed->exact_name})
      absl::StrReplaceAll({{"\\\\", "\\"}, {"\\n", "\n"}, {"\\r", "\r"}}, name);
  } else {
    // sha256sum escapes a backslash unless it runs with --zero, so a bare one
    // is most likely a Windows path separator.
    std::ranges::replace(parsed->name, '\\', '/');
  }
  if (parsed->exact_name == parsed->name) parsed->exact_name.clear();
  return parsed;
}

absl::Status AddLine(uint64_t number, std::string_view text, Budget& budget,
                     std::vector<ChecksumLine>& lines) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (text.empty() || text.starts_with('#')) return absl::OkStatus();
  RETURN_IF_ERROR(budget.Charge(CheckedU64(text.size()) * 2, kMemory));
  std::optional<ChecksumLine> line = ParseLine(text);
  if (line) return budget.Append(lines, *std::move(line), kMemory);
  return Fault(rules::kChecksumsSyntax,
               absl::StrCat("line ", number,
                            ": expected 64 hex digits and a file name, found ",
                            Quote(text, 80)));
}

}  // namespace

bool IsSha256(std::string_view text) {
  return text.size() == 64 && std::ranges::all_of(text, absl::ascii_isxdigit);
}

absl::StatusOr<std::vector<ChecksumLine>> ParseChecksums(ByteSpan bytes,
                                                         Budget& budget) {
  // For the copy that decoding may make.
  RETURN_IF_ERROR(budget.Charge(CheckedU64(bytes.size()) * 2, kMemory));
  std::vector<ChecksumLine> lines;
  absl::Status read =
      ForEachLine(AsText(bytes), [&](uint64_t number, std::string_view text) {
        return AddLine(number, text, budget, lines);
      });
  if (RuleOf(read) != nullptr) return read;
  if (!read.ok()) return Fault(rules::kChecksumsSyntax, read.message());
  if (lines.empty())
    return Fault(rules::kChecksumsSyntax, "the file lists no checksum");
  return lines;
}

}  // namespace tensorgate
