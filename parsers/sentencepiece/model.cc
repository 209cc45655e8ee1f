// Parses a SentencePiece model, which is one proto2 message
// (sentencepiece_model.proto):
//
//   1  pieces, repeated   1 text, 2 score, 3 type
//   2  trainer            3 algorithm, 35 byte_fallback, 40 to 43 special ids
//   3  normalizer         2 character map
//   4  self test          1 samples, repeated
//   5  denormalizer       as the normalizer
//
// As in protobuf, the last value of a field wins, a message that occurs twice
// is merged, and a field of another wire type or an enum's unknown value is
// ignored. A vocabulary can have a million pieces, so the fields are read from
// the wire and no protobuf::Document is built.
#include "parsers/sentencepiece/model.h"

#include <bit>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::sentencepiece {
namespace {

using protobuf::FieldHead;
using protobuf::WireType;

struct Field {
  FieldHead head;
  uint64_t offset;
  Cursor body;

  bool Is(uint32_t number, WireType wire) const {
    return head.number == number && head.wire == wire;
  }
  int32_t int32() const { return static_cast<int32_t>(head.value); }
  // The enums of this format count from one.
  template <typename Enum>
  void ReadEnum(Enum last, Enum& out) const {
    if (int32() >= 1 && int32() <= static_cast<int32_t>(last))
      out = static_cast<Enum>(int32());
  }
};

using Visit = absl::FunctionRef<absl::Status(const Field&)>;

// Visits the fields outside groups. No field of this format is a group.
absl::Status ForEachField(Cursor in, Visit visit) {
  std::vector<uint32_t> groups;
  while (!in.at_end() || !groups.empty()) {
    const uint64_t offset = in.offset();
    ASSIGN_OR_RETURN(const FieldHead head, protobuf::ReadFieldHead(in));
    ASSIGN_OR_RETURN(const Cursor body,
                     in.ReadCursor(head.body_bytes(), "a field"));
    if (head.wire == WireType::kStartGroup) {
      groups.push_back(head.number);
      if (groups.size() > protobuf::kDefaultRecursionLimit)
        return Fault(rules::kProtobufSyntax, "groups nest too deep", {offset});
    } else if (head.wire == WireType::kEndGroup) {
      if (groups.empty() || groups.back() != head.number) {
        return Fault(
            rules::kProtobufSyntax,
            absl::StrCat("group ", head.number, " ends without having begun"),
            {offset});
      }
      groups.pop_back();
    } else if (groups.empty()) {
      RETURN_IF_ERROR(visit({head, offset, body}));
    }
  }
  return absl::OkStatus();
}

// An inner message is known to fit in the file, so running out of bytes in one
// is a syntax error, and no sign of a cut.
absl::Status ForEachFieldIn(const Field& message, Visit visit) {
  absl::Status status = ForEachField(message.body, visit);
  if (RuleOf(status) != &rules::kTruncated) return status;
  return Fault(rules::kProtobufSyntax,
               "a field runs past the end of the message around it",
               {message.offset});
}

absl::Status AddPiece(const Field& message, Budget& budget,
                      ModelClaims& model) {
  Piece piece{.offset = message.offset};
  RETURN_IF_ERROR(ForEachFieldIn(message, [&](const Field& field) {
    if (field.Is(1, WireType::kLength))
      piece.text = AsText(field.body.PeekRest());
    if (field.Is(2, WireType::kFixed32))
      piece.score = std::bit_cast<float>(field.int32());
    if (field.Is(3, WireType::kVarint))
      field.ReadEnum(PieceType::kByte, piece.type);
    return absl::OkStatus();
  }));
  return budget.Append(model.pieces, piece, "the pieces");
}

absl::Status ParseTrainer(const Field& message, ModelClaims& model) {
  model.has_trainer = true;
  return ForEachFieldIn(message, [&](const Field& field) {
    const auto is = [&](uint32_t n) { return field.Is(n, WireType::kVarint); };
    if (is(3)) field.ReadEnum(Algorithm::kCharacter, model.algorithm);
    if (is(35)) model.byte_fallback = field.head.value != 0;
    if (is(40)) model.unk_id = field.int32();
    if (is(41)) model.bos_id = field.int32();
    if (is(42)) model.eos_id = field.int32();
    if (is(43)) model.pad_id = field.int32();
    return absl::OkStatus();
  });
}

absl::Status ParseNormalizer(const Field& message, CharacterMap& map) {
  return ForEachFieldIn(message, [&](const Field& field) {
    if (field.Is(2, WireType::kLength))
      map = {field.body.PeekRest(), field.body.offset()};
    return absl::OkStatus();
  });
}

absl::Status SkipSelfTest(const Field& message) {
  return ForEachFieldIn(message, [](const Field& sample) {
    if (!sample.Is(1, WireType::kLength)) return absl::OkStatus();
    return ForEachFieldIn(sample,
                          [](const Field&) { return absl::OkStatus(); });
  });
}

}  // namespace

bool StartsLikeModel(ByteSpan head) {
  // The tags of a piece, its text and its score.
  Cursor in(head);
  if (!in.Consume('\x0A') || !protobuf::ReadVarint(in).ok() ||
      !in.Consume('\x0A'))
    return false;
  const uint64_t length = protobuf::ReadVarint(in).value_or(UINT64_MAX);
  return in.Skip(length, "a piece").ok() && in.Consume('\x15');
}

absl::StatusOr<ModelClaims> ParseModel(ByteSpan bytes, Budget& budget) {
  ModelClaims model;
  RETURN_IF_ERROR(ForEachField(Cursor(bytes), [&](const Field& field) {
    const auto is = [&](uint32_t n) { return field.Is(n, WireType::kLength); };
    if (is(1)) return AddPiece(field, budget, model);
    if (is(2)) return ParseTrainer(field, model);
    if (is(3)) return ParseNormalizer(field, model.normalizer);
    if (is(4)) return SkipSelfTest(field);
    if (is(5)) return ParseNormalizer(field, model.denormalizer);
    return absl::OkStatus();
  }));
  return model;
}

}  // namespace tensorgate::sentencepiece
