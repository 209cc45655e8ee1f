#include "parsers/pickle/instruction.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/fault.h"
#include "base/rules/pickle.h"

namespace tensorgate::pickle {
namespace {

bool LongLineAhead(const Cursor& in) {
  return in.available() >= kMaxInlineBytes &&
         AsText(in.PeekRest().first(kMaxInlineBytes)).find('\n') ==
             std::string_view::npos;
}

// A name or an id. No module has one that is too long to hold.
absl::StatusOr<std::string_view> ReadShortLine(Cursor& in,
                                               std::string_view what) {
  if (LongLineAhead(in)) {
    return Fault(rules::kPickleSyntax,
                 absl::StrCat("the line after ", what, " does not end"),
                 {in.offset()});
  }
  return in.ReadUntil('\n', what);
}

absl::Status ReadLine(Cursor& in, bool skim, Instruction& out) {
  const std::string_view what = Info(out.opcode).name;
  if (out.opcode == Opcode::kPersId) {
    ASSIGN_OR_RETURN(out.text, ReadShortLine(in, what));
    return absl::OkStatus();
  }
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
    ASSIGN_OR_RETURN(out.text, ReadShortLine(in, info.name));
    ASSIGN_OR_RETURN(out.second_line, ReadShortLine(in, info.name));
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
