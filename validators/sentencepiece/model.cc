// Holds a SentencePiece model to what its two loaders need: the library
// (ModelInterface::InitializePieces), and transformers, which converts the
// message itself.
#include "validators/sentencepiece/model.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/tokenizer.h"
#include "base/slice.h"
#include "tensorgate/text.h"
#include "validators/sentencepiece/character_map.h"

namespace tensorgate::sentencepiece {
namespace {

// The library builds its trie by recursion, one level for each byte.
constexpr size_t kLongestPiece = 7999;
// The length of an array on the stack of PrefixMatcher::PrefixMatch().
constexpr size_t kMostNestedSymbols = 64;
// What the sets and lists below take for one piece, at most.
constexpr uint64_t kBytesPerPiece = 96;

void Report(const Rule& rule, const Piece& piece, std::string_view problem,
            Findings& findings) {
  findings.Add(rule,
               absl::StrCat("the piece ", Quote(piece.text, 40), " ", problem),
               {piece.offset});
}

void Refuse(const Piece& piece, std::string_view problem, Findings& findings) {
  Report(rules::kTokenizerVocabulary, piece, problem, findings);
}

// Whether encoding can find the piece in text.
bool IsMatched(const Piece& piece) {
  return piece.type == PieceType::kNormal ||
         piece.type == PieceType::kUserDefined ||
         piece.type == PieceType::kUnused;
}

auto CountOf(const ModelClaims& model, PieceType type) {
  return std::ranges::count(model.pieces, type, &Piece::type);
}

// "<0x00>" to "<0xFF>".
bool NamesByte(std::string_view text) {
  return text.size() == 6 && text.starts_with("<0x") &&
         DropPrefix(text, text.find_first_not_of("0123456789ABCDEF", 3)) == ">";
}

void CheckPiece(const ModelClaims& model, const Piece& piece,
                Findings& findings) {
  if (piece.text.empty()) Refuse(piece, "is empty", findings);
  if (piece.text.size() > kLongestPiece) {
    Refuse(piece, absl::StrCat("is longer than ", kLongestPiece, " bytes"),
           findings);
  }
  // Published models have this one piece, so the library lets it pass.
  if (model.byte_fallback && piece.text == std::string_view("\0", 1)) {
    Report(rules::kSentencePieceQuirk, piece,
           "is a zero byte, which some releases refuse", findings);
  } else if (absl::StrContains(piece.text, '\0')) {
    Refuse(piece, "holds a zero byte", findings);
  }
  if (!IsUtf8(piece.text))
    Report(rules::kSentencePieceQuirk, piece, "is not UTF-8", findings);
  if (model.algorithm == Algorithm::kUnigram && !std::isfinite(piece.score))
    Refuse(piece, "has a score that is not finite", findings);
  if (piece.type != PieceType::kByte) return;
  if (!model.byte_fallback) {
    Refuse(piece, "is a byte, but byte_fallback is off", findings);
  } else if (!NamesByte(piece.text)) {
    Refuse(piece, "names no byte", findings);
  }
}

// Except for BPE, the library keeps reserved pieces in a map of their own.
void CheckUnique(const ModelClaims& model, Findings& findings) {
  absl::flat_hash_set<std::pair<std::string_view, bool>> seen;
  seen.reserve(model.pieces.size());
  for (const Piece& piece : model.pieces) {
    const bool is_apart =
        model.algorithm != Algorithm::kBpe && !IsMatched(piece);
    if (!seen.emplace(piece.text, is_apart).second)
      Refuse(piece, "occurs twice", findings);
  }
}

void CheckCounts(const ModelClaims& model, Findings& findings) {
  const auto unknown = CountOf(model, PieceType::kUnknown);
  if (unknown == 0 && model.byte_fallback) {
    findings.Add(rules::kSentencePieceQuirk,
                 "there is no unknown piece, which releases before 0.2.3 need");
  } else if (unknown != 1) {
    findings.Add(rules::kTokenizerVocabulary,
                 absl::StrCat("expected one unknown piece, found ", unknown));
  }
  if (const auto bytes = CountOf(model, PieceType::kByte);
      model.byte_fallback && bytes != 256) {
    findings.Add(
        rules::kTokenizerVocabulary,
        absl::StrCat("byte_fallback needs 256 byte pieces, found ", bytes));
  }
  if (model.algorithm == Algorithm::kUnigram &&
      std::ranges::none_of(model.pieces, IsMatched))
    findings.Add(rules::kTokenizerVocabulary, "no piece can match any text");
}

// Older releases read one result for each user-defined symbol that is a prefix
// of the text, however short their array is.
void CheckNestedSymbols(const ModelClaims& model, Findings& findings) {
  std::vector<const Piece*> symbols;
  for (const Piece& piece : model.pieces) {
    if (piece.type == PieceType::kUserDefined) symbols.push_back(&piece);
  }
  std::ranges::sort(symbols, {}, &Piece::text);
  std::vector<std::string_view> prefixes;
  for (const Piece* symbol : symbols) {
    while (!prefixes.empty() && !symbol->text.starts_with(prefixes.back()))
      prefixes.pop_back();
    prefixes.push_back(symbol->text);
    if (prefixes.size() <= kMostNestedSymbols) continue;
    return Report(rules::kSentencePieceQuirk, *symbol,
                  absl::StrCat("starts with ", kMostNestedSymbols,
                               " other user-defined pieces, which makes older "
                               "releases read past an array"),
                  findings);
  }
}

// The library finds special pieces by their text. transformers takes unk_id for
// an index, and fails if it is none; the other ids only mislead.
void CheckSpecialIds(const ModelClaims& model, Findings& findings) {
  const auto check = [&](std::string_view name, std::optional<int32_t> id,
                         const Rule& rule) {
    if (!id || std::cmp_less(*id, model.pieces.size())) return;
    findings.Add(rule, absl::StrCat(name, " is ", *id, ", but the model has ",
                                    Count(model.pieces.size(), "piece")));
  };
  check("unk_id", model.unk_id, rules::kTokenizerVocabulary);
  check("bos_id", model.bos_id, rules::kSentencePieceQuirk);
  check("eos_id", model.eos_id, rules::kSentencePieceQuirk);
  check("pad_id", model.pad_id, rules::kSentencePieceQuirk);
}

}  // namespace

void CheckModel(const ModelClaims& model, Budget& budget, Findings& findings) {
  const Budget::Loan loan(budget);
  if (const absl::Status charged = budget.Charge(
          CheckedU64(model.pieces.size()) * kBytesPerPiece, "the pieces");
      !charged.ok())
    return findings.Add(charged);
  for (const Piece& piece : model.pieces) CheckPiece(model, piece, findings);
  CheckUnique(model, findings);
  CheckCounts(model, findings);
  CheckNestedSymbols(model, findings);
  CheckSpecialIds(model, findings);
  // The pieces come first, and a file that is cut between two still loads.
  if (!model.has_trainer) {
    findings.Add(rules::kSentencePieceQuirk,
                 "the trainer's settings are missing, as if the file were "
                 "truncated");
  }
  findings.Add(CheckCharacterMap(model.normalizer, budget));
  findings.Add(CheckCharacterMap(model.denormalizer, budget));
}

}  // namespace tensorgate::sentencepiece
