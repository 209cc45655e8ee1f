#include "parsers/tensorflow/crc.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"

namespace tensorgate::tensorflow {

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
