// Checks, reads and saves generated models, in a folder under $TMPDIR.
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "tensorgate/tensorgate.h"
#include "tests/onnx/proto_builder.h"

namespace tensorgate::proto {
namespace {

class Scratch {
 public:
  explicit Scratch(const std::string& graph) {
    std::filesystem::create_directory(folder_);
    std::ofstream(model()) << ModelOf(graph);
  }
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string model() const { return folder_ / "in.onnx"; }
  std::string operator/(const char* name) const { return folder_ / name; }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() /
                                  ("onnx_bench." + std::to_string(getpid()));
};

// 96 layers of 1024 x 1024 F32 weights: 403 MB.
std::string Perceptron() {
  std::string graph;
  for (int layer = 0; layer < 96; ++layer) {
    const std::string name = "w" + std::to_string(layer);
    graph += Node("MatMul", name + ".out", Len(1, name));
    graph += Initializer(TensorOf(name, kFloat, {1024, 1024},
                                  Len(9, std::string(4 << 20, '\x3f'))));
  }
  return graph;
}

// 100,000 nodes, half of them constants.
std::string LongGraph() {
  std::string graph;
  for (int index = 0; index < 50'000; ++index) {
    const std::string name = "/encoder/layer." + std::to_string(index);
    graph +=
        Constant(name + "/k", TensorOf("", kInt64, {1}, Len(9, "12345678")));
    graph += Node("Gather", name + "/out",
                  Len(1, name + "/in") + Len(1, name + "/k") +
                      Attribute("axis", Int(3, 0) + Int(20, 2)));
  }
  return graph;
}

// Four million varints of one to four bytes.
std::string TypedValues() {
  std::vector<int64_t> values(4'000'000);
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = static_cast<int64_t>(index);
  return Initializer(
      TensorOf("w", kInt64, {std::ssize(values)}, Packed(7, values)));
}

void CheckModel(benchmark::State& state, std::string (*graph)()) {
  const Scratch scratch(graph());
  while (state.KeepRunning()) {
    if (!Check(scratch.model()).ok())
      state.SkipWithError("the model is not ok");
  }
}
BENCHMARK_CAPTURE(CheckModel, perceptron, Perceptron)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(2000);
BENCHMARK_CAPTURE(CheckModel, long_graph, LongGraph)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(10);
BENCHMARK_CAPTURE(CheckModel, typed_values, TypedValues)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(20);

void ReadTypedValues(benchmark::State& state) {
  const Scratch scratch(TypedValues());
  const Tensor tensor = Open(scratch.model()).value().tensors()[0];
  while (state.KeepRunning()) {
    if (!tensor.Read().ok()) state.SkipWithError("the read failed");
  }
}
BENCHMARK(ReadTypedValues)->Unit(benchmark::kMillisecond)->Iterations(10);

void SavePerceptron(benchmark::State& state, bool overwrite) {
  const Scratch scratch(Perceptron());
  const auto save = [&] {
    return SaveSafetensors(Open(scratch.model()).value(), scratch / "out.onnx",
                           {.write = {.sync = false}})
        .ok();
  };
  bool saved = save();
  while (state.KeepRunning()) {
    state.PauseTiming();
    if (!overwrite) std::filesystem::remove(scratch / "out.safetensors");
    state.ResumeTiming();
    saved &= save();
  }
  if (!saved) state.SkipWithError("a save failed");
}
BENCHMARK_CAPTURE(SavePerceptron, fresh, false)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(5);
BENCHMARK_CAPTURE(SavePerceptron, over_its_data, true)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(5);

}  // namespace
}  // namespace tensorgate::proto
