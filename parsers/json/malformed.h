#ifndef TENSORGATE_PARSERS_JSON_MALFORMED_H_
#define TENSORGATE_PARSERS_JSON_MALFORMED_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/cursor.h"

namespace tensorgate {

// The `json-syntax` fault for finding something other than `expected` at `in`.
[[gnu::cold]] absl::Status MalformedJson(const Cursor& in,
                                         std::string_view expected);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_MALFORMED_H_
