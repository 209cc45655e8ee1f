// Tells an IR from other XML, by its root: <net version="N">.
//
// A file that is not detected is skipped, so this must find every root that
// pugixml finds, also in files that expat refuses. pugixml guesses UTF-16 and
// UTF-32 from the first bytes, stops at a NUL, and passes over any amount of
// text, comments, processing instructions and declarations before the root.
// OpenVINO ignores the case of the root's name. In doubt the answer is yes.
#include "parsers/openvino/detect.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/utf8.h"

namespace tensorgate::openvino {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view start;
  size_t unit_bytes;
  bool is_big_endian;
  bool is_mark;
};

// In the order in which pugixml tries them. The last fits every file.
constexpr Encoding kEncodings[] = {
    {"\0\0\xFE\xFF"sv, 4, true, true}, {"\xFF\xFE\0\0"sv, 4, false, true},
    {"\xFE\xFF", 2, true, true},       {"\xFF\xFE", 2, false, true},
    {kByteOrderMark, 1, false, true},  {"\0\0\0<"sv, 4, true, false},
    {"<\0\0\0"sv, 4, false, false},    {"\0<"sv, 2, true, false},
    {"<\0"sv, 2, false, false},        {"", 1, false, false}};

// The file's characters, one at a time. All but ASCII read as "*".
class Characters {
 public:
  Characters(ByteSpan head, const Source& source)
      : source_(source),
        encoding_(*std::ranges::find_if(kEncodings,
                                        [head](const Encoding& encoding) {
                                          return AsText(head).starts_with(
                                              encoding.start);
                                        })),
        window_(head) {
    if (encoding_.is_mark) window_.Consume(encoding_.start);
    Advance();
  }

  // A NUL at the end.
  char current() const { return current_; }
  // pugixml drops broken surrogates, which may join the text around them.
  bool met_surrogate() const { return met_surrogate_; }

  void Advance() {
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding_.unit_bytes; ++i) {
      const uint32_t byte = NextByte();
      unit = encoding_.is_big_endian ? unit << 8 | byte : unit | byte << 8 * i;
    }
    met_surrogate_ |= unit >> 11 == 0xD800 >> 11;
    current_ = unit < 0x80 ? static_cast<char>(unit) : '*';
  }

  // Moves past as much of `text` as comes next, and says whether all did.
  bool Consume(std::string_view text) {
    for (const char wanted : text) {
      if (absl::ascii_tolower(current_) != wanted) return false;
      Advance();
    }
    return true;
  }

  // Moves past the next `text`, or to the end.
  bool SkipPast(std::string_view text) {
    std::string recent(text.size(), '\0');
    while (recent != text && current_ != '\0') {
      std::shift_left(recent.begin(), recent.end(), 1);
      recent.back() = absl::ascii_tolower(current_);
      Advance();
    }
    return recent == text;
  }

  void SkipSpace() {
    while (absl::ascii_isspace(current_)) Advance();
  }

 private:
  uint8_t NextByte() {
    if (window_.available() == 0) {
      const uint64_t offset = window_.offset();
      window_ = Cursor(source_.ReadUpTo(offset, buffer_).value_or(ByteSpan()),
                       offset);
    }
    return window_.available() == 0 ? 0 : *window_.Read<uint8_t>("a byte");
  }

  const Source& source_;
  const Encoding& encoding_;
  std::array<uint8_t, 4096> buffer_;
  Cursor window_;
  char current_ = '\0';
  bool met_surrogate_ = false;
};

bool EndsName(char c) {
  return c == '\0' || c == '>' || c == '/' || c == '=' ||
         absl::ascii_isspace(c);
}

// Other formats have a root called "net" too, such as SUMO's road networks.
// They have no version, or one with a dot, which OpenVINO refuses.
bool MayHaveWholeVersion(Characters& in) {
  while (true) {
    in.SkipSpace();
    if (in.current() == '>' || in.current() == '/') return false;
    std::string name;
    for (; !EndsName(in.current()); in.Advance()) {
      if (name.size() <= "version"sv.size()) name += in.current();
    }
    in.SkipSpace();
    if (!in.Consume("=")) return true;
    in.SkipSpace();
    const char quote = in.current();
    if (quote != '"' && quote != '\'') return true;
    in.Advance();
    if (name == "version") {
      while (absl::ascii_isdigit(in.current())) in.Advance();
      return in.current() != '.';
    }
    in.SkipPast({&quote, 1});
  }
}

// Parsers differ on where a DOCTYPE ends, so any tag after it may be the root.
bool HasNetTagAnywhere(Characters& in) {
  while (in.SkipPast("<net")) {
    if (EndsName(in.current())) return true;
  }
  return false;
}

bool FindsRoot(Characters& in, bool skips_text) {
  while (true) {
    in.SkipSpace();
    if (!(skips_text ? in.SkipPast("<") : in.Consume("<"))) return false;
    if (in.Consume("?")) {
      in.SkipPast("?>");
    } else if (!in.Consume("!")) {
      return in.Consume("net") && EndsName(in.current()) &&
             MayHaveWholeVersion(in);
    } else if (in.Consume("--")) {
      in.SkipPast("-->");
    } else {
      return HasNetTagAnywhere(in);
    }
  }
}

}  // namespace

bool MayBeNetwork(ByteSpan head, const Source& source, bool is_named_xml) {
  Characters in(head, source);
  return FindsRoot(in, is_named_xml) || (is_named_xml && in.met_surrogate());
}

}  // namespace tensorgate::openvino
