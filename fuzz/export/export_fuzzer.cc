// The input is a .pt2 or TorchScript archive. Oracle: that of a whole model.
#include <cstddef>
#include <cstdint>

#include "fuzz/model_oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::ExerciseModel({data, size}, "model.pt2");
  return 0;
}
