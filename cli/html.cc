#include "cli/html.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// A run of characters beyond ASCII, or else one byte.
size_t NextPiece(std::string_view text) {
  const auto is_ascii = [](char c) { return (c & 0x80) == 0; };
  return std::max<size_t>(std::ranges::find_if(text, is_ascii) - text.begin(),
                          1);
}

}  // namespace

Html Html::Join(std::initializer_list<Html> pieces) {
  Html whole;
  for (const Html& piece : pieces) whole += piece;
  return whole;
}

Html Html::Text(std::string_view printable) {
  Html html;
  html.markup_ = absl::StrReplaceAll(printable, {{"&", "&amp;"},
                                                 {"<", "&lt;"},
                                                 {">", "&gt;"},
                                                 {"\"", "&quot;"},
                                                 {"'", "&#39;"}});
  return html;
}

Html Html::Name(std::string_view raw) {
  return Join({"<code>", Text(Escape(raw)), "</code>"});
}

Html Html::Listing(std::string_view raw) {
  // A browser drops the first line break of the element.
  Html html = "<pre>\n";
  while (!raw.empty()) {
    const std::string_view piece = raw.substr(0, NextPiece(raw));
    raw.remove_prefix(piece.size());
    if (piece == "\r" && raw.starts_with('\n')) continue;
    const std::string escaped = Escape(piece);
    const bool is_plain =
        escaped == piece || piece == "\n" || piece == "\t" || piece == "\\";
    html += is_plain ? Text(piece) : Join({"<mark>", Text(escaped), "</mark>"});
  }
  return html += "</pre>";
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

}  // namespace tensorgate::cli
