#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace tensorgate::cli {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Our output is UTF-8 whatever the user's locale.
size_t ColumnsOfUtf8(std::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  size_t columns = 0;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const size_t length =
        std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool decoded = length >= 1 && length <= text.size();
    columns += decoded && wcwidth(character) >= 0 ? wcwidth(character) : 1;
    text.remove_prefix(decoded ? length : 1);
  }
  uselocale(before);
  return columns;
}

std::string Padding(std::string_view text, size_t columns) {
  return std::string(columns - std::min(columns, Columns(text)), ' ');
}

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

std::string_view FirstColumns(std::string_view text, size_t columns) {
  size_t end = 0;
  while (end < text.size()) {
    size_t next = end + 1;
    while (next < text.size() && !StartsCharacter(text[next])) ++next;
    const size_t taken = Columns(text.substr(end, next - end));
    if (taken > columns) break;
    columns -= taken;
    end = next;
  }
  return text.substr(0, end);
}

std::string_view LastColumns(std::string_view text, size_t columns) {
  size_t start = text.size();
  while (start > 0) {
    size_t next = start - 1;
    while (next > 0 && !StartsCharacter(text[next])) --next;
    const size_t taken = Columns(text.substr(next, start - next));
    if (taken > columns) break;
    columns -= taken;
    start = next;
  }
  return text.substr(start);
}

}  // namespace

Terminal::Terminal(std::FILE* stream)
    : stream_(stream),
      is_terminal_(isatty(fileno(stream)) != 0),
      interactive_(is_terminal_ && Variable("TERM") != "dumb"),
      colour_(interactive_ && Variable("NO_COLOR").empty()) {
  if (winsize size; interactive_ &&
                    ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 &&
                    size.ws_col >= 20) {
    width_ = size.ws_col;
    if (size.ws_row > 0) height_ = size.ws_row;
  }
}

const Terminal& Terminal::Out() {
  static const Terminal out(stdout);
  return out;
}

const Terminal& Terminal::Err() {
  static const Terminal err(stderr);
  return err;
}

std::string Terminal::Styled(Style style, std::string_view text) const {
  constexpr std::string_view kCodes[] = {"1", "2", "1;32", "1;33", "1;31"};
  if (!colour_) return std::string(text);
  return absl::StrCat("\x1b[", kCodes[static_cast<int>(style)], "m", text,
                      "\x1b[0m");
}

void Terminal::Print(std::string_view text) const {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stream_);
}

void Terminal::PrintLine(std::string_view line) const {
  Print(absl::StrCat(line, "\n"));
}

size_t Terminal::PrintWrapped(std::string_view line, size_t indent) const {
  const std::string text =
      interactive_ ? Wrap(line, width_, indent) : std::string(line);
  PrintLine(text);
  return 1 + std::ranges::count(text, '\n');
}

size_t Columns(std::string_view text) {
  if (const size_t code = text.find('\x1b'); code != std::string_view::npos) {
    const size_t end = std::min(text.find('m', code), text.size() - 1);
    return Columns(text.substr(0, code)) + Columns(text.substr(end + 1));
  }
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })
             ? text.size()
             : ColumnsOfUtf8(text);
}

std::string PadRight(std::string_view text, size_t columns) {
  return absl::StrCat(text, Padding(text, columns));
}

std::string PadLeft(std::string_view text, size_t columns) {
  return absl::StrCat(Padding(text, columns), text);
}

std::string CutEnd(std::string_view text, size_t columns) {
  if (Columns(text) <= columns) return std::string(text);
  if (columns == 0) return "";
  return absl::StrCat(FirstColumns(text, columns - 1), "…");
}

std::string CutMiddle(std::string_view text, size_t columns) {
  if (columns == 0 || Columns(text) <= columns) return CutEnd(text, columns);
  const size_t first = (columns - 1) / 2;
  return absl::StrCat(FirstColumns(text, first), "…",
                      LastColumns(text, columns - 1 - first));
}

std::string Wrap(std::string_view text, size_t width, size_t indent) {
  std::string wrapped;
  size_t column = 0;
  std::string_view separator;
  for (const std::string_view word : absl::StrSplit(text, ' ')) {
    if (column > indent && column + 1 + Columns(word) > width) {
      wrapped.append("\n").append(indent, ' ');
      column = indent;
      separator = "";
    }
    absl::StrAppend(&wrapped, separator, word);
    column += separator.size() + Columns(word);
    separator = " ";
  }
  return wrapped;
}

}  // namespace tensorgate::cli
