// Oracle: those of a whole model.
#include "fuzz/model_oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::ExerciseModel({data, size}, "model.joblib");
  return 0;
}
