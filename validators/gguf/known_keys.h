// Values that are well-formed and have still crashed other loaders.
#ifndef TENSORGATE_VALIDATORS_GGUF_KNOWN_KEYS_H_
#define TENSORGATE_VALIDATORS_GGUF_KNOWN_KEYS_H_

#include <span>

#include "base/findings.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

// Keys that loaders read as one type without looking.
void CheckKnownKeyTypes(std::span<const GgufEntry> metadata,
                        Findings& findings);

// Special token ids and per-token arrays, against the number of tokens.
void CheckVocabulary(std::span<const GgufEntry> metadata, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_KNOWN_KEYS_H_
