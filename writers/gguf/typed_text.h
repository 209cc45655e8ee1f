// Turns the text of an edit into a GGUF value.
#ifndef TENSORGATE_WRITERS_GGUF_TYPED_TEXT_H_
#define TENSORGATE_WRITERS_GGUF_TYPED_TEXT_H_

#include <bit>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "validators/gguf/known_keys.h"

namespace tensorgate::gguf {

// "uint32", "string[]" and so on.
absl::StatusOr<GgufValueType> ParseValueType(std::string_view name);

// For a key of which nothing is known: the narrowest of the types that
// llama.cpp reads, if the text is a JSON number, bool or list of one kind.
// Otherwise a string.
GgufValueType TypeThatLooksLike(std::string_view text);

// The type and the value, as a file has them. A string is the text itself, and
// anything else is given as JSON.
absl::StatusOr<std::string> EncodeText(std::string_view text,
                                       GgufValueType type, std::endian order);

}  // namespace tensorgate::gguf

#endif  // TENSORGATE_WRITERS_GGUF_TYPED_TEXT_H_
