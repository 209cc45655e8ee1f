// Whole checkpoints in every container, and bare pickles.
#include <cstddef>
#include <cstdint>

#include "fuzz/model_oracle.h"
#include "fuzz/torch/graph_oracle.h"
#include "fuzz/torch/stretch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string file = tensorgate::fuzz::Stretched({data, size});
  const auto model =
      tensorgate::fuzz::ExerciseModel(tensorgate::AsBytes(file), "model.pt");
  if (model && tensorgate::fuzz::GetsEveryOracle(tensorgate::AsBytes(file))) {
    tensorgate::fuzz::ExerciseTorchGraph(*model);
    tensorgate::fuzz::ExerciseKeys(tensorgate::AsBytes(file), *model);
  }
  return 0;
}
