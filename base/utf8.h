#ifndef TENSORGATE_BASE_UTF8_H_
#define TENSORGATE_BASE_UTF8_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tensorgate {

struct CodePoint {
  char32_t value = 0;
  // Zero if the text does not start with a well-formed sequence.
  size_t length = 0;
};

// Overlong forms, surrogates and values past U+10FFFF are not well-formed.
CodePoint DecodeUtf8(std::string_view text);

// The length of the longest prefix of `text` that is well-formed.
size_t ValidUtf8Prefix(std::string_view text);

inline bool IsUtf8(std::string_view text) {
  return ValidUtf8Prefix(text) == text.size();
}

// Whether it has no control characters but white space, in whatever encoding.
bool IsText(std::string_view text);

// `value` is at most U+10FFFF.
void AppendUtf8(char32_t value, std::string& out);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_UTF8_H_
