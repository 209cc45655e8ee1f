// Reads the head of a MessagePack value. Its first byte gives the kind, and
// either holds a small number or says how wide a big-endian one follows.
//
//   00-7f  integer     c0     nil         ca-cb  float      d9-db  string
//   80-8f  map         c2-c3  bool        cc-cf  unsigned   dc-dd  list
//   90-9f  list        c4-c6  bytes       d0-d3  signed     de-df  map
//   a0-bf  string      c7-c9  extension   d4-d8  extension  e0-ff  negative
#include "parsers/flax/msgpack.h"

#include <bit>

#include "base/fault.h"
#include "base/rules/flax.h"
#include "base/status_macros.h"

namespace tensorgate::flax {
namespace {

using Kind = Token::Kind;

// The number has 2 to the `power` bytes.
absl::StatusOr<Token> ReadNumber(Cursor& in, Kind kind, int power) {
  ASSIGN_OR_RETURN(const ByteSpan bytes, in.ReadBytes(1 << power, "a value"));
  Token token{kind};
  for (const uint8_t byte : bytes) token.number = token.number << 8 | byte;
  return token;
}

absl::StatusOr<Token> ReadSigned(Cursor& in, int power) {
  ASSIGN_OR_RETURN(const Token token, ReadNumber(in, Kind::kUnsigned, power));
  const uint64_t sign = uint64_t{1} << ((8 << power) - 1);
  if (token.number < sign) return token;
  return Token{.kind = Kind::kNegative, .number = token.number | ~(sign - 1)};
}

absl::StatusOr<Token> ReadSingle(Cursor& in) {
  ASSIGN_OR_RETURN(const float value,
                   in.Read<float>("a float", std::endian::big));
  return Token{.kind = Kind::kFloat,
               .number = std::bit_cast<uint64_t>(double{value})};
}

absl::StatusOr<Token> ReadExtensionType(Cursor& in, uint64_t length) {
  ASSIGN_OR_RETURN(const int8_t type, in.Read<int8_t>("an extension's type"));
  return Token{Kind::kExtension, type, length};
}

}  // namespace

absl::StatusOr<Token> ReadToken(Cursor& in) {
  ASSIGN_OR_RETURN(const uint8_t tag, in.Read<uint8_t>("a value"));
  if (tag <= 0x7F) return Token{Kind::kUnsigned, 0, tag};
  if (tag <= 0x8F) return Token{Kind::kMap, 0, tag & 0xFU};
  if (tag <= 0x9F) return Token{Kind::kList, 0, tag & 0xFU};
  if (tag <= 0xBF) return Token{Kind::kString, 0, tag & 0x1FU};
  if (tag == 0xC0) return Token{Kind::kNil};
  if (tag == 0xC1) {
    return Fault(rules::kMsgpackSyntax, "the byte c1 starts no value",
                 {in.offset() - 1});
  }
  if (tag <= 0xC3) return Token{Kind::kBool, 0, tag & 1U};
  if (tag <= 0xC6) return ReadNumber(in, Kind::kBytes, tag - 0xC4);
  if (tag <= 0xC9) {
    ASSIGN_OR_RETURN(const Token length,
                     ReadNumber(in, Kind::kExtension, tag - 0xC7));
    return ReadExtensionType(in, length.number);
  }
  if (tag == 0xCA) return ReadSingle(in);
  if (tag == 0xCB) return ReadNumber(in, Kind::kFloat, 3);
  if (tag <= 0xCF) return ReadNumber(in, Kind::kUnsigned, tag - 0xCC);
  if (tag <= 0xD3) return ReadSigned(in, tag - 0xD0);
  if (tag <= 0xD8) return ReadExtensionType(in, 1U << (tag - 0xD4));
  if (tag <= 0xDB) return ReadNumber(in, Kind::kString, tag - 0xD9);
  if (tag <= 0xDD) return ReadNumber(in, Kind::kList, tag - 0xDC + 1);
  if (tag <= 0xDF) return ReadNumber(in, Kind::kMap, tag - 0xDE + 1);
  return Token{Kind::kNegative, 0, tag | ~uint64_t{0xFF}};
}

}  // namespace tensorgate::flax
