#ifndef TENSORGATE_PARSERS_CHECKSUMS_CHECKSUMS_H_
#define TENSORGATE_PARSERS_CHECKSUMS_CHECKSUMS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

struct ChecksumLine {
  std::string name;
  std::string sha256;  // In lower case.
  // As `sha256sum -c` reads the name. Empty if that is `name`, or if sha256sum
  // could not have written the line.
  std::string exact_name;

  bool operator==(const ChecksumLine&) const = default;
};

// Whether `text` is 64 hex digits, in either case.
bool IsSha256(std::string_view text);

// Parses `HEX  name`, `HEX *name` and `SHA256 (name) = HEX`, with sha256sum's
// backslash escapes. Takes any line ending, blank lines, `#` comments, and
// UTF-8 or UTF-16 with a byte order mark. Any other line, or no line at all, is
// `checksums-syntax`.
absl::StatusOr<std::vector<ChecksumLine>> ParseChecksums(ByteSpan bytes,
                                                         Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_CHECKSUMS_CHECKSUMS_H_
