// The one reader of the text files that users give as options.
#include <bit>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Windows PowerShell redirects output as UTF-16.
absl::StatusOr<std::string> DecodeUtf16(std::string_view bytes) {
  const std::endian order =
      bytes.starts_with('\xFF') ? std::endian::little : std::endian::big;
  Cursor in(AsBytes(bytes));
  const auto malformed = [&in] {
    return absl::InvalidArgumentError(
        absl::StrCat("byte ", in.offset(), ": the text is not valid UTF-16"));
  };
  std::string text;
  while (!in.at_end()) {
    const absl::StatusOr<uint16_t> unit =
        in.Read<uint16_t>("a character", order);
    if (!unit.ok() || (*unit & 0xFC00) == 0xDC00) return malformed();
    char32_t character = *unit;
    if ((*unit & 0xFC00) == 0xD800) {
      const uint16_t low = in.Read<uint16_t>("a character", order).value_or(0);
      if ((low & 0xFC00) != 0xDC00) return malformed();
      character = 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
    }
    AppendUtf8(character, text);
  }
  return text;
}

// `sha256sum --zero` ends its lines with NUL, and leaves line breaks in names.
// Ordinary lines that are followed by zeros do not count.
bool IsZeroTerminated(std::string_view text) {
  if (!text.ends_with('\0')) return false;
  const std::string_view first = Before(text, '\0');
  return !first.ends_with('\n') && !first.ends_with('\r');
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string_view contents) {
  std::string text(contents);
  if (HasUtf16ByteOrderMark(contents)) {
    ASSIGN_OR_RETURN(text, DecodeUtf16(contents));
  }
  if (const size_t valid = ValidUtf8Prefix(text); valid < text.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("byte ", valid, ": the text is not UTF-8"));
  }
  return std::string(WithoutByteOrderMark(text));
}

absl::Status ForEachLine(
    std::string_view contents,
    absl::FunctionRef<absl::Status(uint64_t, std::string_view)> visit) {
  std::string decoded;
  if (HasUtf16ByteOrderMark(contents)) {
    ASSIGN_OR_RETURN(decoded, DecodeUtf16(contents));
    contents = decoded;
  }
  const bool zero_terminated = IsZeroTerminated(contents);
  const auto is_in_line = [zero_terminated](uint8_t c) {
    return c != '\0' && (zero_terminated || (c != '\n' && c != '\r'));
  };
  Cursor in(AsBytes(contents));
  for (uint64_t number = 1; !in.at_end(); ++number) {
    // A byte order mark can start any line, since files get concatenated.
    RETURN_IF_ERROR(
        visit(number, WithoutByteOrderMark(in.TakeWhile(is_in_line))));
    if (!in.Consume("\r\n") && !in.at_end())
      RETURN_IF_ERROR(in.Skip(1, "a line end"));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
