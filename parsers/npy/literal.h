// The part of Python's literal syntax that .npy headers are written in.
#ifndef TENSORGATE_PARSERS_NPY_LITERAL_H_
#define TENSORGATE_PARSERS_NPY_LITERAL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/cursor.h"

namespace tensorgate {

struct PyLiteral {
  enum class Kind : uint8_t {
    kNone,
    kBool,
    kInteger,
    kString,
    kTuple,
    kList,
    kDict
  };

  Kind kind = Kind::kNone;
  uint64_t offset = 0;
  // Of a bool or an integer, which is never negative.
  uint64_t number = 0;
  // With escapes decoded.
  std::string text;
  // A dict has its keys and values in turn.
  std::vector<PyLiteral> items;
};

// Parses all of `in`, which holds one literal, white space and comments.
// Python 2's `u` prefix and `L` suffix are accepted. Whatever Python might read
// differently, such as adjacent strings, fails with `npy-header`.
absl::StatusOr<PyLiteral> ParsePyLiteral(Cursor in, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_NPY_LITERAL_H_
