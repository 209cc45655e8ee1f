// Reads text that people edit, and shows text from a file without letting it
// act on a terminal.
#ifndef TENSORGATE_TEXT_H_
#define TENSORGATE_TEXT_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tensorgate {

// Writes control characters, invisible and direction-changing characters, and
// bytes that are not UTF-8 as backslash escapes.
std::string Escape(std::string_view text);

// Escaped, in double quotes, and cut short after `max_bytes` of `text`.
std::string Quote(std::string_view text, size_t max_bytes = 200);

// "512 B", "1.5 KiB", "498.0 MiB".
std::string HumanBytes(uint64_t bytes);

// "1 tensor", "50,000 tensors".
std::string Count(uint64_t count, std::string_view noun);

// "[2, 3]".
std::string ShapeText(std::span<const uint64_t> shape);

bool IsUtf8(std::string_view text);

// A text file as UTF-8, without a byte order mark. It may be UTF-16 if it has
// one. Any other encoding is InvalidArgument.
absl::StatusOr<std::string> DecodeText(std::string_view contents);

// Calls `visit` with each line of a text file, numbered from one and without
// its end, until that fails. Takes UTF-8, and UTF-16 with a byte order mark.
// Lines end in LF, CRLF, CR or NUL; in NUL alone if the file ends in one.
// Broken UTF-16 is InvalidArgument.
absl::Status ForEachLine(
    std::string_view contents,
    absl::FunctionRef<absl::Status(uint64_t number, std::string_view line)>
        visit);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_TEXT_H_
