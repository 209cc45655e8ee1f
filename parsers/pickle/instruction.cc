#include "parsers/pickle/instruction.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/fault.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/utf8.h"

namespace tensorgate::pickle {
namespace {

bool LongLineAhead(const Cursor& in) {
  return in.available() >= kMaxInlineBytes &&
         AsText(Prefix(in.PeekRest(), kMaxInlineBytes)).find('\n') ==
             std::string_view::npos;
}

absl::Status EndlessLine(const Cursor& in, std::string_view what) {
  return Fault(rules::kPickleSyntax,
               absl::StrCat("the line after ", what, " does not end"),
               {in.offset()});
}

// Whether an import could begin with these bytes of a long line. Unpicklers
// decode a line first, and a package is a file with a short name.
bool MayBeName(std::string_view start, bool is_module) {
  constexpr size_t kLongestFileName = 256;
  constexpr size_t kLongestCodePoint = 4;
  const std::string_view package = Prefix(start, start.find('.', 1));
  return (!is_module || package.size() <= kLongestFileName) &&
         ValidUtf8Prefix(start) + kLongestCodePoint > start.size();
}

// A name is a dotted path of any length, so a long one is held too.
absl::StatusOr<std::string_view> ReadName(Cursor& in, bool skim, bool is_module,
                                          std::string_view what) {
  const std::string_view rest = AsText(in.PeekRest());
  const std::string_view line = Before(rest, '\n');
  if (line.size() >= kMaxInlineBytes && !MayBeName(line, is_module))
    return EndlessLine(in, what);
  if (!skim || line.size() < in.remaining()) return in.ReadUntil('\n', what);
  // Python's own unpickler takes the file's last byte for the newline.
  RETURN_IF_ERROR(in.Skip(line.size(), what));
  return DropSuffix(line, 1);
}

absl::Status ReadLine(Cursor& in, bool skim, Instruction& out) {
  const std::string_view what = Info(out.opcode).name;
  // Only a TAR checkpoint loads an id in text, and there this fault is
  // reported.
  if (out.opcode == Opcode::kPersId && LongLineAhead(in))
    return EndlessLine(in, what);
  const bool is_string =
      out.opcode == Opcode::kString || out.opcode == Opcode::kUnicode;
  out.cut = (skim || !is_string) && LongLineAhead(in);
  ASSIGN_OR_RETURN(out.text, out.cut ? in.ReadString(kMaxInlineBytes, what)
                                     : in.ReadUntil('\n', what));
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadTail(Cursor& in, bool skim, Instruction& out) {
  const OpcodeInfo& info = Info(out.opcode);
  if (info.tail == Tail::kLine) return ReadLine(in, skim, out);
  if (info.tail == Tail::kTwoLines) {
    ASSIGN_OR_RETURN(out.text,
                     ReadName(in, skim, /*is_module=*/true, info.name));
    ASSIGN_OR_RETURN(out.second_line,
                     ReadName(in, skim, /*is_module=*/false, info.name));
    return absl::OkStatus();
  }
  out.cut = out.number > kMaxInlineBytes && out.number <= in.remaining() &&
            (skim || info.tail == Tail::kPayload);
  ASSIGN_OR_RETURN(out.text,
                   in.ReadString(out.cut ? 0 : out.number, info.name));
  return absl::OkStatus();
}

absl::Status UnknownOpcode(const Instruction& instruction) {
  return Fault(rules::kPickleSyntax,
               absl::StrFormat("0x%02x is not a pickle opcode",
                               static_cast<uint8_t>(instruction.opcode)),
               {instruction.offset});
}

}  // namespace tensorgate::pickle
