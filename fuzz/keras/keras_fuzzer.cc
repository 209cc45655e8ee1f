// Oracle: those of a whole model. An input that is neither an archive nor a
// shard map is a configuration, which is packed so that no checksum is in the
// way. What is unsafe in a folder or in a SavedModel is unsafe in an archive.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "base/scan_context.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "tests/archive/zip_builder.h"
#include "validators/keras/configuration.h"

namespace tensorgate::fuzz {
namespace {

template <typename Check>
Verdict VerdictOf(Check check) {
  Budget budget(kLimits);
  Findings findings;
  check(ScanContext{FuzzOptions(), budget, findings});
  return findings.verdict();
}

void ExerciseConfiguration(ByteSpan json) {
  const Verdict whole = VerdictOf([&](const ScanContext& scan) {
    CheckKerasConfiguration(json, "it", std::nullopt, scan);
  });
  const Verdict in_parts = VerdictOf([&](const ScanContext& scan) {
    CheckKerasSavedMetadata(json, "it", 8, scan);
    CheckKerasSideFile("task.json", json, scan);
  });
  FUZZ_CHECK(whole != Verdict::kOk || in_parts == Verdict::kOk);
  const std::vector<test::ZipEntry> entries = {
      {"config.json", std::string(AsText(json))}, {"model.weights.h5", ""}};
  const std::string archive = test::BuildZip(entries).bytes;
  ExerciseModel(AsBytes(archive), "model.keras");
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::fuzz::ExerciseModel;
  const std::string_view text = tensorgate::AsText({data, size});
  if (text.starts_with("PK")) {
    ExerciseModel({data, size}, "model.keras");
  } else if (absl::StrContains(text, "weight_map")) {
    ExerciseModel({data, size}, "model.weights.json");
  } else {
    tensorgate::fuzz::ExerciseConfiguration({data, size});
  }
  return 0;
}
