// Oracle: that of every model. Core ML's files are told apart by their names
// too, so the first bytes of the input choose its name.
#include <cstdint>
#include <string_view>

#include "fuzz/model_oracle.h"

namespace tensorgate::fuzz {
namespace {

std::string_view NameFor(std::string_view bytes) {
  if (bytes.starts_with('{') || bytes.starts_with("\xEF\xBB\xBF"))
    return "Manifest.json";
  return bytes.starts_with("program") ? "model.mil" : "model.mlmodel";
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const tensorgate::ByteSpan bytes(data, size);
  tensorgate::fuzz::ExerciseModel(
      bytes, tensorgate::fuzz::NameFor(tensorgate::AsText(bytes)));
  return 0;
}
