// The opcodes of pickle protocols 0 to 5, and how to read one.
#ifndef TENSORGATE_PARSERS_PICKLE_OPCODE_H_
#define TENSORGATE_PARSERS_PICKLE_OPCODE_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace tensorgate::pickle {

enum class Opcode : uint8_t {
  kMark = '(',
  kStop = '.',
  kPop = '0',
  kPopMark = '1',
  kDup = '2',
  kFloat = 'F',
  kInt = 'I',
  kBinInt = 'J',
  kBinInt1 = 'K',
  kLong = 'L',
  kBinInt2 = 'M',
  kNone = 'N',
  kPersId = 'P',
  kBinPersId = 'Q',
  kReduce = 'R',
  kString = 'S',
  kBinString = 'T',
  kShortBinString = 'U',
  kUnicode = 'V',
  kBinUnicode = 'X',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kDict = 'd',
  kEmptyDict = '}',
  kAppends = 'e',
  kGet = 'g',
  kBinGet = 'h',
  kInst = 'i',
  kLongBinGet = 'j',
  kList = 'l',
  kEmptyList = ']',
  kObj = 'o',
  kPut = 'p',
  kBinPut = 'q',
  kLongBinPut = 'r',
  kSetItem = 's',
  kTuple = 't',
  kEmptyTuple = ')',
  kSetItems = 'u',
  kBinFloat = 'G',
  // Protocol 2.
  kProto = 0x80,
  kNewObj = 0x81,
  kExt1 = 0x82,
  kExt2 = 0x83,
  kExt4 = 0x84,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kNewTrue = 0x88,
  kNewFalse = 0x89,
  kLong1 = 0x8a,
  kLong4 = 0x8b,
  // Protocol 3.
  kBinBytes = 'B',
  kShortBinBytes = 'C',
  // Protocol 4.
  kShortBinUnicode = 0x8c,
  kBinUnicode8 = 0x8d,
  kBinBytes8 = 0x8e,
  kEmptySet = 0x8f,
  kAddItems = 0x90,
  kFrozenSet = 0x91,
  kNewObjEx = 0x92,
  kStackGlobal = 0x93,
  kMemoize = 0x94,
  kFrame = 0x95,
  // Protocol 5.
  kByteArray8 = 0x96,
  kNextBuffer = 0x97,
  kReadOnlyBuffer = 0x98,
};

// What follows an opcode's number.
enum class Tail : uint8_t {
  kNothing,
  kText,     // As many bytes as the number says, always needed in memory.
  kPayload,  // The same, but long ones can stay in the file.
  kLine,
  kTwoLines,
};

struct OpcodeInfo {
  std::string_view name;  // Empty for a byte that is no opcode.
  uint8_t number_bytes = 0;
  Tail tail = Tail::kNothing;
};

extern const std::array<OpcodeInfo, 256> kOpcodes;

inline const OpcodeInfo& Info(Opcode opcode) {
  return kOpcodes[static_cast<uint8_t>(opcode)];
}

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_OPCODE_H_
