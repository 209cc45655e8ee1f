#include "containers/zip_names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/slice.h"
#include "base/utf8.h"
#include "containers/container.h"

namespace tensorgate {

std::string FromDosText(std::string_view text) {
  constexpr std::u16string_view kHighHalf =
      u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒ"
      u"áíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
      u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
      u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
  static_assert(kHighHalf.size() == 0x80);
  std::string utf8;
  for (const uint8_t byte : AsBytes(text))
    AppendUtf8(byte < 0x80 ? byte : kHighHalf[byte - 0x80], utf8);
  return utf8;
}

std::string AsUnzipped(std::string_view path) {
  std::string kept(path);
  std::erase_if(kept,
                [](uint8_t c) { return absl::ascii_iscntrl(c) || c == 0xFF; });
  const size_t mark = kept.find_last_not_of("0123456789");
  if (ByteAt(kept, mark) == ';') kept.resize(mark);
  const auto is_kept = [](std::string_view step) { return step != ".."; };
  return PlainPath(absl::StrJoin(absl::StrSplit(kept, '/', is_kept), "/"));
}

std::array<std::string, 3> UnpackedPaths(const ZipMember& member) {
  const bool is_utf8 = (member.flags & kZipUtf8Flag) != 0;
  return {
      AsUnzipped(member.name), AsUnzipped(member.unicode_name),
      PlainPath(is_utf8 ? std::string(member.name) : FromDosText(member.name))};
}

}  // namespace tensorgate
