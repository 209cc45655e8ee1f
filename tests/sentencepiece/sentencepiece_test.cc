// General laws. The single cases are the seeds of corpus/sentencepiece, which
// tests/gate/loaded_files_test.py holds to their names.
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "parsers/protobuf/wire.h"
#include "parsers/sentencepiece/model.h"
#include "rapidcheck/gtest.h"
#include "validators/sentencepiece/character_map.h"
#include "validators/sentencepiece/model.h"

namespace tensorgate::sentencepiece {
namespace {

using protobuf::WireType;

std::string Number(uint32_t field, uint64_t value) {
  std::string out;
  protobuf::AppendFieldHead({field, WireType::kVarint, value}, out);
  return out;
}

std::string Nested(uint32_t field, const std::string& body) {
  std::string out;
  protobuf::AppendFieldHead({field, WireType::kLength, body.size()}, out);
  return out + body;
}

std::string Pieces(const std::vector<std::string>& texts) {
  std::string out;
  for (const std::string& text : texts) out += Nested(1, Nested(1, text));
  return out;
}

// The unknown piece, then the words, then the trainer's settings.
std::string ModelOf(const std::vector<std::string>& words, int32_t unk_id = 0) {
  return Nested(1, Nested(1, "<unk>") + Number(3, 2)) + Pieces(words) +
         Nested(2, Number(40, unk_id));
}

bool IsClean(std::string_view bytes, const Limits& limits = {}) {
  Budget budget(limits);
  const auto model = ParseModel(AsBytes(bytes), budget);
  if (!model.ok()) return false;
  Findings findings;
  CheckModel(*model, budget, findings);
  return findings.list().empty();
}

std::vector<std::string> DistinctWords() {
  const auto word = rc::gen::nonEmpty(
      rc::gen::container<std::string>(rc::gen::inRange('a', 'z')));
  const auto words =
      *rc::gen::nonEmpty(rc::gen::container<std::set<std::string>>(word));
  return {words.begin(), words.end()};
}

RC_GTEST_PROP(SentencePieceTest, PiecesAreReadAsWritten,
              (const std::vector<std::string>& texts)) {
  const std::string bytes = Pieces(texts);
  Budget budget{Limits()};
  const auto model = ParseModel(AsBytes(bytes), budget);
  RC_ASSERT(model.ok());
  std::vector<std::string> read;
  for (const Piece& piece : model->pieces) read.emplace_back(piece.text);
  RC_ASSERT(read == texts);
}

RC_GTEST_PROP(SentencePieceTest, OnlyDistinctPiecesPass, ()) {
  std::vector<std::string> words = DistinctWords();
  RC_ASSERT(IsClean(ModelOf(words)));
  words.push_back(*rc::gen::elementOf(words));
  RC_ASSERT(!IsClean(ModelOf(words)));
}

RC_GTEST_PROP(SentencePieceTest, NoCutGoesUnnoticed, ()) {
  std::string bytes = ModelOf(DistinctWords());
  bytes.resize(*rc::gen::inRange<size_t>(0, bytes.size()));
  RC_ASSERT(!IsClean(bytes));
}

RC_GTEST_PROP(SentencePieceTest, TheUnknownIdIsOffOrAPiece, ()) {
  const std::vector<std::string> words = DistinctWords();
  const int count = static_cast<int>(words.size()) + 1;
  const int id = *rc::gen::inRange(-1, 2 * count);
  RC_ASSERT(IsClean(ModelOf(words, id)) == (id < count));
}

RC_GTEST_PROP(SentencePieceTest, AUnitMustLeadIntoTheTrie, ()) {
  const uint32_t index = *rc::gen::inRange(1U, 256U);
  const uint32_t base = *rc::gen::inRange(0U, 1024U);
  // The size, 256 units, and an empty replacement.
  std::vector<uint32_t> words(258, 1U << 31);
  words.front() = 1024;
  words[1] = 1 << 10;
  words[1 + index] = (index ^ base) << 10;
  words.back() = 0;
  const ByteSpan bytes(reinterpret_cast<const uint8_t*>(words.data()),
                       4 * words.size());
  Budget budget{Limits()};
  RC_ASSERT(CheckCharacterMap({bytes}, budget).ok() == (base < 256));
}

TEST(SentencePieceTest, PiecesCountAgainstTheMemoryLimit) {
  const std::string bytes = ModelOf({"a", "b"});
  EXPECT_FALSE(IsClean(bytes, {.max_memory_bytes = 100}));
  EXPECT_FALSE(IsClean(bytes, {.max_memory_bytes = 400}));
  EXPECT_TRUE(IsClean(bytes, {.max_memory_bytes = 1000}));
}

}  // namespace
}  // namespace tensorgate::sentencepiece
