#include "parsers/tensorflow/crc.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"

namespace tensorgate::tensorflow {
namespace {

#ifdef __x86_64__
// Abseil uses this instruction only if it was built to require it, and its
// tables would take most of a load's time.
[[gnu::target("sse4.2")]] uint32_t AddWords(uint32_t crc, ByteSpan words) {
  uint64_t state = ~crc;
  for (size_t at = 0; at + sizeof state <= words.size(); at += sizeof state) {
    uint64_t word = 0;
    std::memcpy(&word, &words[at], sizeof word);
    state = __builtin_ia32_crc32di(state, word);
  }
  return ~static_cast<uint32_t>(state);
}
#endif

}  // namespace

void MaskedCrc::Add(ByteSpan bytes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) {
    crc_ = absl::crc32c_t{AddWords(static_cast<uint32_t>(crc_), bytes)};
    bytes = DropPrefix(bytes, bytes.size() - bytes.size() % sizeof(uint64_t));
  }
#endif
  crc_ = absl::ExtendCrc32c(crc_, AsText(bytes));
}

absl::Status MaskedCrc::Check(uint32_t stored, std::string_view what,
                              uint64_t offset) const {
  if (stored == value()) return absl::OkStatus();
  return Fault(rules::kBadCrc,
               absl::StrCat(what, " is damaged: the CRC32C is ",
                            absl::Hex(value(), absl::kZeroPad8), ", not ",
                            absl::Hex(stored, absl::kZeroPad8)),
               {offset});
}

}  // namespace tensorgate::tensorflow
