// The kernels over plain bytes. Oracle: bulk UTF-8 validation agrees with the
// scalar one and with simdjson, CRCs continue and join at any split, and
// escaped text is safe to print.
#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "base/utf8.h"
#include "fuzz/oracle.h"
#include "kernels/bulk_utf8.h"
#include "kernels/crc32.h"
#include "simdjson.h"
#include "tensorgate/text.h"

namespace tensorgate::fuzz {
namespace {

void Exercise(ByteSpan bytes) {
  const std::string_view text = AsText(bytes);
  FUZZ_CHECK(IsUtf8InBulk(text) == IsUtf8(text));
  FUZZ_CHECK(IsUtf8(text) == simdjson::validate_utf8(text));
  const std::string escaped = Escape(text);
  FUZZ_CHECK(IsUtf8(escaped) &&
             std::ranges::none_of(escaped, absl::ascii_iscntrl));

  const ByteSpan head =
      bytes.first(bytes.empty() ? 0 : bytes[0] % bytes.size());
  const ByteSpan tail = bytes.subspan(head.size());
  FUZZ_CHECK(Crc32(tail, Crc32(head)) == Crc32(bytes));
  FUZZ_CHECK(JoinCrc32(Crc32(head), Crc32(tail), tail.size()) == Crc32(bytes));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
