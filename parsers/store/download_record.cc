#include "parsers/store/download_record.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/slice.h"

namespace tensorgate {
namespace {

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = Prefix(text, text.find_first_of("\r\n"));
  text = DropPrefix(text, line.size());
  if (!absl::ConsumePrefix(&text, "\r\n")) text = DropPrefix(text, 1);
  return absl::StripAsciiWhitespace(line);
}

}  // namespace

std::optional<DownloadRecord> ParseDownloadRecord(std::string_view text) {
  DownloadRecord record;
  record.commit = TakeLine(text);
  record.etag = TakeLine(text);
  if (!absl::SimpleAtod(TakeLine(text), &record.seconds) ||
      !std::isfinite(record.seconds))
    return std::nullopt;
  return record;
}

}  // namespace tensorgate
