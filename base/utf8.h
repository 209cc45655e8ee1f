#ifndef TENSORGATE_BASE_UTF8_H_
#define TENSORGATE_BASE_UTF8_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tensorgate/text.h"  // IWYU pragma: export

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

// At most `max_bytes` from the start, without cutting a character in two.
std::string_view WholeCharacters(std::string_view text, size_t max_bytes);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
std::string_view WithoutByteOrderMark(std::string_view text);
bool HasUtf16ByteOrderMark(std::string_view text);

// Whether it has no control characters but white space, in whatever encoding.
bool IsText(std::string_view text);

// `value` is at most U+10FFFF.
void AppendUtf8(char32_t value, std::string& out);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_UTF8_H_
