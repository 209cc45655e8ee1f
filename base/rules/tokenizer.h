// Rules for the tokenizer models beside a model.
#ifndef TENSORGATE_BASE_RULES_TOKENIZER_H_
#define TENSORGATE_BASE_RULES_TOKENIZER_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kTokenizerVocabulary = Invalid(
    "tokenizer-vocabulary", Code::kDataLoss,
    "The vocabulary of a SentencePiece or tiktoken model is one that its "
    "loader refuses: a piece is empty, repeated or malformed, or the unknown "
    "piece is missing. Download the file again, or train it again.");
inline constexpr Rule kSentencePieceTrie = Invalid(
    "sentencepiece-trie", Code::kDataLoss,
    "The table of a SentencePiece model's normalizer points outside itself. "
    "Older releases of sentencepiece follow it into other memory. Do not load "
    "the file.");
inline constexpr Rule kSentencePieceQuirk = Warning(
    "sentencepiece-quirk",
    "The newest sentencepiece loads the model, but older releases refuse or "
    "misread it, or no trainer writes it so. The message says which.");

inline constexpr const Rule* kTokenizerRules[] = {
    &kTokenizerVocabulary, &kSentencePieceTrie, &kSentencePieceQuirk};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_TOKENIZER_H_
