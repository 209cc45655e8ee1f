// Changes a pickle by whole instructions, and keeps their lengths right.
#include "fuzz/mutator.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "parsers/pickle/instruction.h"

namespace tensorgate::fuzz {
namespace {

using pickle::Opcode;
using pickle::Tail;

// Each element is one instruction; the last one is whatever follows them.
std::vector<std::string> Split(std::string_view file) {
  std::vector<std::string> program;
  Cursor in(AsBytes(file));
  pickle::Instruction next;
  while (pickle::ReadInstruction(in, /*skim=*/false, next).ok()) {
    // A frame would hold the length that is about to change.
    if (next.opcode != Opcode::kFrame)
      program.emplace_back(file.substr(next.offset, in.offset() - next.offset));
  }
  program.emplace_back(file.substr(next.offset));
  return program;
}

std::string Encode(Opcode opcode, uint64_t number, std::string_view text) {
  const pickle::OpcodeInfo& info = Info(opcode);
  const bool counted = info.tail == Tail::kText || info.tail == Tail::kPayload;
  if (counted) {
    if (info.number_bytes == 1) text = text.substr(0, UINT8_MAX);
    number = text.size();
  }
  std::string bytes(1, static_cast<char>(opcode));
  for (int i = 0; i < info.number_bytes; ++i)
    bytes += static_cast<char>(number >> (8 * i));
  if (info.tail != Tail::kNothing) bytes += text;
  return counted || info.tail == Tail::kNothing ? bytes : bytes + '\n';
}

Opcode AnyOpcode(Random& random) {
  for (;;) {
    const auto opcode = static_cast<Opcode>(random.Below(256));
    if (!Info(opcode).name.empty()) return opcode;
  }
}

// Instructions that push exactly one value.
std::string NewValue(Random& random, int depth = 0) {
  constexpr std::string_view kAtoms[] = {
      "N", "\x88", "\x89", ")", "]", "}", "\x8f", "F1.5\n", "C\001b", "Vcpu\n"};
  switch (random.Below(depth < 2 ? 7 : 4)) {
    case 0:
      return std::string(random.Pick(kAtoms));
    case 1:
      return absl::StrCat("L", static_cast<int64_t>(random.EdgeNumber()), "\n");
    case 2:
      return Encode(Opcode::kBinInt, random.EdgeNumber(), "");
    case 3:
      return Encode(Opcode::kBinGet, random.AnyMagnitude(6), "");
    default:
      std::string items = "(";
      for (uint64_t left = random.Below(5); left > 0; --left)
        items += NewValue(random, depth + 1);
      return items + random.Pick(std::string_view("ttld\x91"));
  }
}

std::string WithNewArgument(std::string_view bytes, Random& random) {
  Cursor in(AsBytes(bytes));
  pickle::Instruction old;
  if (!pickle::ReadInstruction(in, /*skim=*/false, old).ok())
    return MutateBytes(bytes);
  const Tail tail = Info(old.opcode).tail;
  if (tail == Tail::kTwoLines) return MutateBytes(bytes);
  if (tail != Tail::kNothing)
    return Encode(old.opcode, 0, MutateBytes(old.text));
  return Encode(old.opcode, random.EdgeNumber(), "");
}

std::string MutatePickle(std::string_view file, Random& random) {
  std::vector<std::string> program = Split(file);
  std::string& chosen = program[random.Below(program.size())];
  switch (random.Below(9)) {
    case 0:
      chosen.clear();
      break;
    case 1:
      chosen = NewValue(random);
      break;
    case 2:
      chosen += NewValue(random);
      break;
    case 3:
      // Replaces the top of the stack, however many instructions built it.
      chosen += "0" + NewValue(random);
      break;
    case 4:
      chosen += Encode(AnyOpcode(random), random.EdgeNumber(), "1");
      break;
    case 5:
      chosen = random.Pick(program);
      break;
    case 6:
      // Changes the top of the stack: BUILD, APPEND or a call.
      chosen += NewValue(random) + random.Pick(std::string_view("baR\x81"));
      break;
    default:
      chosen = WithNewArgument(chosen, random);
  }
  std::string mutated;
  for (const std::string& instruction : program) mutated += instruction;
  return mutated;
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return tensorgate::fuzz::MutateBundle(tensorgate::fuzz::MutatePickle, data,
                                        size, max_size, seed);
}
