#ifndef TENSORGATE_PARSERS_PICKLE_INSTRUCTION_H_
#define TENSORGATE_PARSERS_PICKLE_INSTRUCTION_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "base/cursor.h"
#include "base/status_macros.h"
#include "parsers/pickle/opcode.h"

namespace tensorgate::pickle {

// Longer payloads stay in the file, and longer lines are cut short, except for
// the names of imports.
inline constexpr uint64_t kMaxInlineBytes = 64 << 10;

// One opcode with its argument. Texts point into the cursor's span.
struct Instruction {
  Opcode opcode = Opcode::kStop;
  // The argument was too long to hold. The cursor stands before a payload of
  // `number` bytes, or inside a line that begins with `text`.
  bool cut = false;
  uint64_t offset = 0;
  // Little-endian and unsigned, whatever it stands for.
  uint64_t number = 0;
  std::string_view text;
  std::string_view second_line;
};

// Reads what follows the number. With `skim`, long strings are cut too, and an
// import that the file ends in counts.
absl::Status ReadTail(Cursor& in, bool skim, Instruction& out);

[[gnu::cold]] absl::Status UnknownOpcode(const Instruction& instruction);

// After a failure the cursor stands anywhere inside the instruction.
[[gnu::always_inline]] inline absl::Status ReadInstruction(Cursor& in,
                                                           bool skim,
                                                           Instruction& out) {
  out.offset = in.offset();
  out.cut = false;
  ASSIGN_OR_RETURN(const uint8_t code, in.Read<uint8_t>("the pickle"));
  out.opcode = static_cast<Opcode>(code);
  const OpcodeInfo& info = Info(out.opcode);
  if (info.number_bytes == 0) {
    if (info.name.empty()) [[unlikely]]
      return UnknownOpcode(out);
  } else if (info.number_bytes == 1) {
    ASSIGN_OR_RETURN(out.number, in.Read<uint8_t>(info.name));
  } else if (info.number_bytes == 4) {
    ASSIGN_OR_RETURN(out.number, in.Read<uint32_t>(info.name));
  } else if (info.number_bytes == 2) {
    ASSIGN_OR_RETURN(out.number, in.Read<uint16_t>(info.name));
  } else {
    ASSIGN_OR_RETURN(out.number, in.Read<uint64_t>(info.name));
  }
  return info.tail == Tail::kNothing ? absl::OkStatus()
                                     : ReadTail(in, skim, out);
}

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_INSTRUCTION_H_
