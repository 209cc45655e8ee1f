// Oracle: those of a whole model, and every part lies in the model's folder.
#include "absl/strings/match.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto model = tensorgate::fuzz::ExerciseModel(
      {data, size}, "model.safetensors.index.json");
  if (!model) return 0;
  for (const std::string& part : model->report().parts) {
    FUZZ_CHECK(
        !part.starts_with('/') && !absl::StrContains("/" + part + "/", "/../"),
        part);
  }
  return 0;
}
