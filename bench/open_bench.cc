// Opens and validates the model $MODEL, for profiling:
//   MODEL=$PWD/workloads/experts.safetensors tools/bazel run -c opt
//   //bench:open_bench
#include <cstdlib>
#include <string>

#include "benchmark/benchmark.h"
#include "tensorgate/model.h"

namespace tensorgate {
namespace {

void OpenModel(benchmark::State& state) {
  const char* path = std::getenv("MODEL");
  if (path == nullptr)
    return state.SkipWithError("set MODEL to a model's absolute path");
  while (state.KeepRunning()) {
    const absl::StatusOr<Model> model = Open(path);
    if (!model.ok())
      return state.SkipWithError(std::string(model.status().message()));
    state.SetItemsProcessed(state.items_processed() +
                            std::ssize(model->tensors()));
  }
}
BENCHMARK(OpenModel)->Unit(benchmark::kMillisecond);

}  // namespace

}  // namespace tensorgate
