#include "parsers/tensorflow/crc.h"

#include <array>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"

namespace tensorgate::tensorflow {
namespace {

#ifdef __x86_64__
uint64_t WordAt(ByteSpan bytes, size_t at) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[at], sizeof word);
  return word;
}

// Abseil uses this instruction only if it was built to require it, and its
// tables would take most of a load's time. Each result takes three cycles, so
// the bytes are cut into three lanes. Returns those that are left over.
[[gnu::target("sse4.2")]] ByteSpan AddInLanes(absl::crc32c_t& crc,
                                              ByteSpan bytes) {
  constexpr size_t kLanes = 3;
  constexpr size_t kWord = sizeof(uint64_t);
  const size_t lane_bytes = bytes.size() / (kLanes * kWord) * kWord;
  std::array<uint64_t, kLanes> lanes = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
  for (size_t at = 0; at < lane_bytes; at += kWord) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      lanes[lane] = __builtin_ia32_crc32di(
          lanes[lane], WordAt(bytes, lane * lane_bytes + at));
    }
  }
  for (const uint64_t lane : lanes) {
    crc = absl::ConcatCrc32c(crc, absl::crc32c_t{~static_cast<uint32_t>(lane)},
                             lane_bytes);
  }
  return DropPrefix(bytes, kLanes * lane_bytes);
}
#endif

}  // namespace

void MaskedCrc::Add(ByteSpan bytes) {
#ifdef __x86_64__
  // Joining the lanes takes as long as the tables do for this much.
  constexpr size_t kFewestBytes = 512;
  if (bytes.size() >= kFewestBytes && __builtin_cpu_supports("sse4.2"))
    bytes = AddInLanes(crc_, bytes);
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
