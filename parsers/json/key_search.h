#ifndef TENSORGATE_PARSERS_JSON_KEY_SEARCH_H_
#define TENSORGATE_PARSERS_JSON_KEY_SEARCH_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/cursor.h"

namespace tensorgate {

// The offset of the first key, at any depth, that spells `key`, which is of
// ASCII letters and underscores. It looks only at strings, so that nothing
// that Python's reader takes and a strict one refuses (NaN, deep nesting, lone
// surrogates) can hide the key.
std::optional<uint64_t> FindJsonKey(Cursor in, std::string_view key);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_KEY_SEARCH_H_
