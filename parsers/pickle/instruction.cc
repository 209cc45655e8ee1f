// Reads the argument of a pickle opcode. It is a number of fixed width, a
// length and that many bytes, or one or two lines of text (see opcode.cc).
//
// Files of other formats are also scanned as pickles, and there a "line" can be
// gigabytes of weights. So an argument over kMaxInlineBytes is held in memory
// only if its content can matter.
#include "parsers/pickle/instruction.h"

#include "absl/strings/str_cat.h"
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

// Whether a long line that starts with these bytes could be imported.
// Unpicklers decode the line first, so it must be UTF-8, and a module's
// top-level package must be short enough to be a file name.
bool MayBeName(std::string_view start, bool is_module) {
  constexpr size_t kLongestFileName = 256;
  constexpr size_t kLongestCodePoint = 4;
  const std::string_view package = Prefix(start, start.find('.', 1));
  return (!is_module || package.size() <= kLongestFileName) &&
         ValidUtf8Prefix(start) + kLongestCodePoint > start.size();
}

// An imported name is a dotted path of any length, so it is never cut short.
absl::StatusOr<std::string_view> ReadName(Cursor& in, bool skim, bool is_module,
                                          std::string_view what) {
  const std::string_view rest = AsText(in.PeekRest());
  const std::string_view line = Before(rest, '\n');
  if (line.size() >= kMaxInlineBytes && !MayBeName(line, is_module))
    return EndlessLine(in, what);
  if (!skim || line.size() < in.remaining()) return in.ReadUntil('\n', what);
  // The file ends inside the line. load_global() in Lib/pickle.py drops the
  // last byte without checking that it is a newline, and imports the rest.
  RETURN_IF_ERROR(in.Skip(line.size(), what));
  return DropSuffix(line, 1);
}

absl::Status ReadLine(Cursor& in, bool skim, Instruction& out) {
  const std::string_view what = Info(out.opcode).name;
  // Giving up on a long PERSID hides nothing: only a TAR checkpoint loads such
  // ids, and there this fault is reported.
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
               absl::StrCat("0x",
                            absl::Hex(static_cast<uint8_t>(instruction.opcode),
                                      absl::kZeroPad2),
                            " is not a pickle opcode"),
               {instruction.offset});
}

}  // namespace tensorgate::pickle
