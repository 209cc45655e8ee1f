#ifndef TENSORGATE_PARSERS_SENTENCEPIECE_MODEL_H_
#define TENSORGATE_PARSERS_SENTENCEPIECE_MODEL_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate::sentencepiece {

enum class PieceType : uint8_t {
  kNormal = 1,
  kUnknown,
  kControl,
  kUserDefined,
  kUnused,
  kByte
};

enum class Algorithm : uint8_t { kUnigram = 1, kBpe, kWord, kCharacter };

struct Piece {
  std::string_view text;
  uint64_t offset = 0;
  float score = 0;
  PieceType type = PieceType::kNormal;
};

// A normalizer's compiled rules. Empty if it has none.
struct CharacterMap {
  ByteSpan bytes;
  uint64_t offset = 0;
};

struct ModelClaims {
  std::vector<Piece> pieces;
  bool has_trainer = false;
  Algorithm algorithm = Algorithm::kUnigram;
  bool byte_fallback = false;
  // Empty unless the file states them. A negative id turns its piece off.
  std::optional<int32_t> unk_id, bos_id, eos_id, pad_id;
  CharacterMap normalizer, denormalizer;
};

// Whether `head` starts with a piece and its score, as every trainer writes.
bool StartsLikeModel(ByteSpan head);

// `bytes` may hold anything, and must outlive the result, which points into it.
// Fails with `truncated`, `protobuf-syntax` or `over-limit`.
absl::StatusOr<ModelClaims> ParseModel(ByteSpan bytes, Budget& budget);

}  // namespace tensorgate::sentencepiece

#endif  // TENSORGATE_PARSERS_SENTENCEPIECE_MODEL_H_
