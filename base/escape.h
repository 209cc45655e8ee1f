#ifndef TENSORGATE_BASE_ESCAPE_H_
#define TENSORGATE_BASE_ESCAPE_H_

#include <string>
#include <string_view>

namespace tensorgate {

enum class JsonEscapes {
  // Only what JSON demands, as the safetensors library writes.
  kMinimal,
  // Also whatever could act on a terminal or hide from a reader.
  kPrintable,
  // Everything outside ASCII, as Python's json module writes.
  kAscii,
};

// Appends `text` as a JSON string. A byte that is not UTF-8 becomes U+FFFD.
void AppendJsonString(std::string_view text, JsonEscapes escapes,
                      std::string& out);
// The same without the quotes.
void AppendJsonText(std::string_view text, JsonEscapes escapes,
                    std::string& out);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_ESCAPE_H_
