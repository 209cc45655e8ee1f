// The whole path, for every format. Oracles: those of a whole model, and the
// format of an `ok` file does not depend on its name.
#include <algorithm>

#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "loaders/format_table.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::Probe;
  tensorgate::fuzz::ExerciseModel({data, size}, "model");
  if (size == 0 || !tensorgate::fuzz::GetsEveryOracle({data, size})) return 0;
  const tensorgate::MemorySource source({data, size});
  const Probe probe{{data, std::min(size, Probe::kHeadBytes)}, source};
  const tensorgate::Format* by_content = DetectFormat(probe, "model");
  for (const tensorgate::Format* format : tensorgate::AllFormats()) {
    const std::string name = absl::StrCat(
        "model", format->extensions.substr(0, format->extensions.find(' ')));
    const tensorgate::Format* by_name = DetectFormat(probe, name);
    FUZZ_CHECK(by_content == nullptr || by_name == by_content, name);
    if (by_name != by_content)
      tensorgate::fuzz::ExerciseModel({data, size}, name);
  }
  return 0;
}
