#ifndef TENSORGATE_VALIDATORS_SENTENCEPIECE_CHARACTER_MAP_H_
#define TENSORGATE_VALIDATORS_SENTENCEPIECE_CHARACTER_MAP_H_

#include "absl/status/status.h"
#include "base/budget.h"
#include "parsers/sentencepiece/model.h"

namespace tensorgate::sentencepiece {

// Succeeds only if no text can lead a normalizer outside `map`. Fails with
// `sentencepiece-trie` or `over-limit`.
absl::Status CheckCharacterMap(const CharacterMap& map, Budget& budget);

}  // namespace tensorgate::sentencepiece

#endif  // TENSORGATE_VALIDATORS_SENTENCEPIECE_CHARACTER_MAP_H_
