// Oracle: those of a whole model. A file that a model names lies in its folder,
// and short metadata has the same keys as whole metadata.
#include <algorithm>

#include "absl/strings/match.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"

namespace tensorgate::fuzz {
namespace {

void Exercise(ByteSpan bytes) {
  const std::optional<Model> model = ExerciseModel(bytes, "model.tflite");
  if (!model || model->format() != "tflite") return;
  for (const std::string& part : model->report().parts) {
    FUZZ_CHECK(!part.starts_with('/') && !absl::StrContains("/" + part, "/../"),
               part);
  }
  const auto key = &Value::Map::value_type::first;
  FUZZ_CHECK(
      std::ranges::equal(model->metadata(1), model->metadata(), {}, key, key));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
