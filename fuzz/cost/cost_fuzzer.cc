// Hunts for small models that cost much. Oracles: that of cost_oracle.h; and
// the memory limit, which decides how storages are cached, changes no bytes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "fuzz/cost/blow_up.h"
#include "fuzz/cost_oracle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/mutator.h"
#include "fuzz/report_oracle.h"
#include "loaders/load.h"
#include "tensorgate/read_all.h"

namespace tensorgate::fuzz {
namespace {

absl::StatusOr<std::vector<Buffer>> ReadUnder(uint64_t max_memory_bytes,
                                              const Bundle& bundle) {
  OpenOptions options = FuzzOptions();
  options.limits.max_memory_bytes = max_memory_bytes;
  const absl::StatusOr<Model> model =
      Load(bundle.main, bundle.siblings, options).model;
  return model.ok() ? ReadAll(model->tensors()) : model.status();
}

void CompareReads(const Bundle& bundle, uint64_t low_memory_bytes) {
  const auto low = ReadUnder(low_memory_bytes, bundle);
  const auto high = ReadUnder(kLimits.max_memory_bytes, bundle);
  CheckNotInternal(low.status());
  if (!low.ok() || !high.ok()) return;
  FUZZ_CHECK(
      std::ranges::equal(*low, *high, [](const Buffer& a, const Buffer& b) {
        return AsText(a.bytes()) == AsText(b.bytes());
      }));
}

void Exercise(std::string_view input) {
  const BlownUp built = BlowUp(input);
  OpenOptions options = FuzzOptions();
  // High enough that it is the meter which must bound the cost.
  options.limits.max_files = 10'000;
  options.limits.max_memory_bytes = 512 << 20;
  const LoadContext::Result checked =
      CheckAtBoundedCost(built.bundle, built.bytes, options);
  CheckReport(checked.report);
  if (checked.model.ok()) UseAtBoundedCost(*checked.model, built.bytes);
  if (built.low_memory_bytes)
    CompareReads(built.bundle, *built.low_memory_bytes);
}

// Adds, drops or changes a step, or changes the seed.
std::string Mutated(std::string_view input, Random& random) {
  const size_t marker = std::min(input.find(kStepsMarker), input.size());
  std::string seed(input.substr(0, marker));
  std::string steps(
      input.substr(std::min(marker + kStepsMarker.size(), input.size()),
                   kMostSteps * kStepBytes));
  const size_t at = random.Below(steps.size() / kStepBytes + 1) * kStepBytes;
  const auto any_byte = [&] { return static_cast<char>(random.Below(256)); };
  if (random.OneIn(8)) {
    seed = MutateBytes(seed);
  } else if (steps.empty() || random.OneIn(2)) {
    std::string step(kStepBytes, '\0');
    std::ranges::generate(step, any_byte);
    steps.insert(at, step);
  } else if (random.OneIn(4)) {
    steps.erase(at, kStepBytes);
  } else {
    steps[random.Below(steps.size())] = any_byte();
  }
  return seed.append(kStepsMarker).append(steps);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  tensorgate::fuzz::Random random(seed);
  const std::string mutated =
      tensorgate::fuzz::Mutated(tensorgate::AsText({data, size}), random);
  if (mutated.size() > max_size) return size;
  std::ranges::copy(tensorgate::AsBytes(mutated), data);
  return mutated.size();
}
