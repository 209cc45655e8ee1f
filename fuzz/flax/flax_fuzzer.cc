// Oracles: those of a whole model; and a file that passes cannot lose its last
// byte or gain one, since every byte of it belongs to the tree.
#include <string>

#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fuzz = tensorgate::fuzz;
  constexpr std::string_view kName = "model.msgpack";
  const auto passes = [&](std::string_view bytes) {
    const tensorgate::FileReport report =
        fuzz::LoadBundle(tensorgate::AsBytes(bytes), kName, fuzz::FuzzOptions())
            .report;
    return report.format == "flax" &&
           report.verdict == tensorgate::Verdict::kOk;
  };
  fuzz::ExerciseModel({data, size}, kName);
  const std::string bytes(tensorgate::AsText({data, size}));
  if (fuzz::FilesOfBundle(bytes).size() > 1 || !passes(bytes)) return 0;
  FUZZ_CHECK(!passes(bytes.substr(0, size - 1)) && !passes(bytes + '\xC0'),
             "the end of the tree was not noticed");
  return 0;
}
