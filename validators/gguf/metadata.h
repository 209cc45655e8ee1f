#ifndef TENSORGATE_VALIDATORS_GGUF_METADATA_H_
#define TENSORGATE_VALIDATORS_GGUF_METADATA_H_

#include <cstdint>
#include <optional>

#include "base/budget.h"
#include "base/findings.h"
#include "parsers/gguf/gguf.h"

namespace tensorgate {

// Checks the keys and values that were parsed, even if the file broke off.
// Fails only over a limit.
absl::Status CheckGgufMetadata(const GgufFile& file, Budget& budget,
                               Findings& findings);

// `general.alignment` or the default; empty, with a finding, if it is unusable.
std::optional<uint64_t> CheckGgufAlignment(const GgufFile& file,
                                           Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_METADATA_H_
