#include "validators/download.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/utf8.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

bool IsHtml(std::string_view text) {
  // A binary file can start with "<" too. A safetensors file does if its header
  // is 60 bytes long.
  if (!text.starts_with('<') || !IsText(text)) return false;
  constexpr std::string_view kTags[] = {"<!doctype html", "<html",   "<head",
                                        "<body",          "<script", "<title"};
  return std::ranges::any_of(kTags, [&](std::string_view tag) {
    return absl::StrContainsIgnoreCase(text, tag);
  });
}

std::string_view Trimmed(ByteSpan head) {
  return absl::StripLeadingAsciiWhitespace(WithoutByteOrderMark(AsText(head)));
}

}  // namespace

absl::Status CheckNotFailedDownload(ByteSpan head, uint64_t size) {
  if (size == 0)
    return Fault(rules::kEmptyFile, "the file is empty; download it again");
  const std::string_view text = Trimmed(head);
  // A clone without Git LFS leaves these small text files in place of the
  // weights.
  if (text.starts_with("version https://git-lfs.") ||
      text.starts_with("version https://hawser.")) {
    return Fault(rules::kLfsPointer,
                 "this is a Git LFS pointer, not the model; run `git lfs pull` "
                 "in its repository");
  }
  if (IsHtml(text)) {
    return Fault(rules::kHtmlPage,
                 "this is an HTML page, not a model; sign in if the site asks "
                 "for it, and download the raw file");
  }
  // Some downloaders reserve the file's full size before they write to it.
  if (std::ranges::all_of(head, [](uint8_t byte) { return byte == 0; })) {
    return Fault(rules::kZeroFilled,
                 absl::StrCat(head.size() == size ? "all " : "the first ",
                              Count(head.size(), "byte"),
                              " are zero: the download never filled the file; "
                              "download it again"));
  }
  return absl::OkStatus();
}

absl::Status CheckNotFailedTextDownload(ByteSpan head, uint64_t size) {
  const std::string_view text = Trimmed(head);
  if (text.starts_with('<') &&
      !absl::StartsWithIgnoreCase(text, "<!doctype html") &&
      !absl::StartsWithIgnoreCase(text, "<html"))
    return absl::OkStatus();
  return CheckNotFailedDownload(head, size);
}

absl::Status CheckNotErrorText(ByteSpan head, uint64_t size) {
  const std::string_view text = AsText(head);
  if (head.size() != size || !IsText(text) || !IsUtf8(text))
    return absl::OkStatus();
  return Fault(rules::kErrorText,
               absl::StrCat("this is a message, not a model: ",
                            Quote(absl::StripAsciiWhitespace(text), 120),
                            "; download it again"));
}

}  // namespace tensorgate
