// Values that are well-formed and have still crashed other loaders.
#ifndef TENSORGATE_VALIDATORS_GGUF_KNOWN_KEYS_H_
#define TENSORGATE_VALIDATORS_GGUF_KNOWN_KEYS_H_

#include <optional>
#include <span>
#include <string_view>

#include "base/findings.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

// Keys that loaders read as one type without looking.
void CheckKnownKeyTypes(std::span<const GgufEntry> metadata,
                        Findings& findings);

// The type of a value, or of the elements of an array.
struct GgufValueType {
  GgufType type;
  bool is_array = false;
};

// The type that llama.cpp writes a well-known key in. Empty for any other key.
// Some keys hold either one number or an array.
std::optional<GgufValueType> UsualTypeOf(std::string_view key,
                                         std::string_view architecture,
                                         bool prefer_array);

// Special token ids and per-token arrays, against the number of tokens.
void CheckVocabulary(std::span<const GgufEntry> metadata, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_KNOWN_KEYS_H_
