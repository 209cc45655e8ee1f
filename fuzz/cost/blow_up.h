// Turns a small seed into a costly model by repeating and sharing its parts.
//
// An input is a bundle, then kStepsMarker and steps of kStepBytes each. A
// bundle that begins with a pickle is zipped as the members of a checkpoint.
#ifndef TENSORGATE_FUZZ_COST_BLOW_UP_H_
#define TENSORGATE_FUZZ_COST_BLOW_UP_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "fuzz/bundle.h"

namespace tensorgate::fuzz {

inline constexpr std::string_view kStepsMarker = "\n@@steps@@";
inline constexpr size_t kStepBytes = 6;
inline constexpr size_t kMostSteps = 6;

struct BlownUp {
  Bundle bundle;
  // Of its distinct files.
  uint64_t bytes = 0;
  // A second limit to read it under, if a step has chosen one.
  std::optional<uint64_t> low_memory_bytes;
};

BlownUp BlowUp(std::string_view input);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_COST_BLOW_UP_H_
