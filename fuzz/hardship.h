#ifndef TENSORGATE_FUZZ_HARDSHIP_H_
#define TENSORGATE_FUZZ_HARDSHIP_H_

#include <string_view>

#include "tensorgate/buffer.h"
#include "tensorgate/report.h"

namespace tensorgate::fuzz {

// Checks a bundle once more, with one limit lowered or one read failing, as a
// hash of the input chooses. `usual` is its report under kLimits. Aborts unless
// the heap stays within the budget, a lost read is never `ok`, and a verdict
// that changes says `over-limit`.
void ExerciseUnderHardship(ByteSpan bytes, std::string_view name,
                           const FileReport& usual);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_HARDSHIP_H_
