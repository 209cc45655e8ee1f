#ifndef TENSORGATE_FUZZ_TORCH_STRETCH_H_
#define TENSORGATE_FUZZ_TORCH_STRETCH_H_

#include <string>

#include "tensorgate/buffer.h"

namespace tensorgate::fuzz {

// Replaces the first `@@long@@` with 70,000 digits. Pickle arguments that long
// take paths of their own, which inputs of a fuzzer's size would never reach.
inline std::string Stretched(ByteSpan input) {
  constexpr std::string_view kMarker = "@@long@@";
  std::string text(AsText(input));
  if (const size_t at = text.find(kMarker); at != std::string::npos)
    text.replace(at, kMarker.size(), 70'000, '1');
  return text;
}

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_TORCH_STRETCH_H_
