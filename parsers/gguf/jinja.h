// Splits a Jinja template's code into tokens, the way Jinja's default settings
// do. Nothing is evaluated.
#ifndef TENSORGATE_PARSERS_GGUF_JINJA_H_
#define TENSORGATE_PARSERS_GGUF_JINJA_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/cursor.h"

namespace tensorgate {

struct JinjaToken {
  enum Kind { kName, kString, kSymbol };

  Kind kind = kSymbol;
  // A string comes with its escapes decoded, as far as they give ASCII. The end
  // of a tag is an empty symbol.
  std::string text;
};

// Skips literal text, comments and raw blocks. Takes any bytes, in linear time.
class JinjaLexer {
 public:
  explicit JinjaLexer(std::string_view source) : in_(AsBytes(source)) {}

  // Empty at the end of the template.
  std::optional<JinjaToken> Next();

 private:
  // Moves into the next tag that holds code; false if there is none.
  bool EnterTag();
  void SkipRawBlock();

  Cursor in_;
  // What ends the current tag; empty outside one.
  std::string_view closer_;
  // Open brackets, inside which a tag does not end.
  size_t depth_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_GGUF_JINJA_H_
