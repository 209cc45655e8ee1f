#include "parsers/pickle/opcode.h"

namespace tensorgate::pickle {
namespace {

using enum Opcode;

constexpr struct {
  Opcode opcode;
  OpcodeInfo info;
} kRows[] = {
    {kMark, {"MARK"}},
    {kStop, {"STOP"}},
    {kPop, {"POP"}},
    {kPopMark, {"POP_MARK"}},
    {kDup, {"DUP"}},
    {kFloat, {"FLOAT", 0, Tail::kLine}},
    {kInt, {"INT", 0, Tail::kLine}},
    {kBinInt, {"BININT", 4}},
    {kBinInt1, {"BININT1", 1}},
    {kLong, {"LONG", 0, Tail::kLine}},
    {kBinInt2, {"BININT2", 2}},
    {kNone, {"NONE"}},
    {kPersId, {"PERSID", 0, Tail::kLine}},
    {kBinPersId, {"BINPERSID"}},
    {kReduce, {"REDUCE"}},
    {kString, {"STRING", 0, Tail::kLine}},
    {kBinString, {"BINSTRING", 4, Tail::kPayload}},
    {kShortBinString, {"SHORT_BINSTRING", 1, Tail::kText}},
    {kUnicode, {"UNICODE", 0, Tail::kLine}},
    {kBinUnicode, {"BINUNICODE", 4, Tail::kText}},
    {kAppend, {"APPEND"}},
    {kBuild, {"BUILD"}},
    {kGlobal, {"GLOBAL", 0, Tail::kTwoLines}},
    {kDict, {"DICT"}},
    {kEmptyDict, {"EMPTY_DICT"}},
    {kAppends, {"APPENDS"}},
    {kGet, {"GET", 0, Tail::kLine}},
    {kBinGet, {"BINGET", 1}},
    {kInst, {"INST", 0, Tail::kTwoLines}},
    {kLongBinGet, {"LONG_BINGET", 4}},
    {kList, {"LIST"}},
    {kEmptyList, {"EMPTY_LIST"}},
    {kObj, {"OBJ"}},
    {kPut, {"PUT", 0, Tail::kLine}},
    {kBinPut, {"BINPUT", 1}},
    {kLongBinPut, {"LONG_BINPUT", 4}},
    {kSetItem, {"SETITEM"}},
    {kTuple, {"TUPLE"}},
    {kEmptyTuple, {"EMPTY_TUPLE"}},
    {kSetItems, {"SETITEMS"}},
    {kBinFloat, {"BINFLOAT", 8}},
    {kProto, {"PROTO", 1}},
    {kNewObj, {"NEWOBJ"}},
    {kExt1, {"EXT1", 1}},
    {kExt2, {"EXT2", 2}},
    {kExt4, {"EXT4", 4}},
    {kTuple1, {"TUPLE1"}},
    {kTuple2, {"TUPLE2"}},
    {kTuple3, {"TUPLE3"}},
    {kNewTrue, {"NEWTRUE"}},
    {kNewFalse, {"NEWFALSE"}},
    {kLong1, {"LONG1", 1, Tail::kPayload}},
    {kLong4, {"LONG4", 4, Tail::kPayload}},
    {kBinBytes, {"BINBYTES", 4, Tail::kPayload}},
    {kShortBinBytes, {"SHORT_BINBYTES", 1, Tail::kPayload}},
    {kShortBinUnicode, {"SHORT_BINUNICODE", 1, Tail::kText}},
    {kBinUnicode8, {"BINUNICODE8", 8, Tail::kText}},
    {kBinBytes8, {"BINBYTES8", 8, Tail::kPayload}},
    {kEmptySet, {"EMPTY_SET"}},
    {kAddItems, {"ADDITEMS"}},
    {kFrozenSet, {"FROZENSET"}},
    {kNewObjEx, {"NEWOBJ_EX"}},
    {kStackGlobal, {"STACK_GLOBAL"}},
    {kMemoize, {"MEMOIZE"}},
    {kFrame, {"FRAME", 8}},
    {kByteArray8, {"BYTEARRAY8", 8, Tail::kPayload}},
    {kNextBuffer, {"NEXT_BUFFER"}},
    {kReadOnlyBuffer, {"READONLY_BUFFER"}},
};

}  // namespace

constexpr std::array<OpcodeInfo, 256> kOpcodes = [] {
  std::array<OpcodeInfo, 256> table;
  for (const auto& row : kRows)
    table[static_cast<uint8_t>(row.opcode)] = row.info;
  return table;
}();

}  // namespace tensorgate::pickle
