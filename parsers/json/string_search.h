#ifndef TENSORGATE_PARSERS_JSON_STRING_SEARCH_H_
#define TENSORGATE_PARSERS_JSON_STRING_SEARCH_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "base/cursor.h"

namespace tensorgate {

struct JsonString {
  std::string_view text;  // With its escapes decoded.
  uint64_t offset = 0;
  bool is_key = false;
  // It is the whole value of `last_key`, and not an item of a list.
  bool is_value = false;
  // The key of the outermost member that it lies in, and the last key before
  // it. A key counts as its own.
  std::string_view outer_key;
  std::string_view last_key;
};

// Visits every string in order. It looks only at strings and brackets, so that
// nothing that Python's reader takes and a strict one refuses (NaN, deep
// nesting, lone surrogates) can hide one.
void ForEachJsonString(Cursor in,
                       absl::FunctionRef<void(const JsonString&)> visit);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_STRING_SEARCH_H_
