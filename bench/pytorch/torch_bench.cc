// Opens and closes each checkpoint given, with a warm page cache.
//   torch_bench experts.pt gpt2.pt gpt2_legacy.pt
#include <span>
#include <string>

#include "benchmark/benchmark.h"
#include "tensorgate/model.h"

namespace {

void OpenCheckpoint(benchmark::State& state, const std::string& path) {
  while (state.KeepRunning()) {
    const absl::StatusOr<tensorgate::Model> model = tensorgate::Open(path);
    if (!model.ok()) return state.SkipWithError(model.status().ToString());
    state.counters["tensors"] = static_cast<double>(model->tensors().size());
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (const std::string path : std::span(argv, argc).subspan(1)) {
    benchmark::RegisterBenchmark("Open/" + path, OpenCheckpoint, path)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
