// Oracle: those of a whole model, under the name that fits its weights.
// Besides, whatever parses as a network is detected as one under any name, so
// that a folder's check can neither skip it nor meet its weights too late.
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/slice.h"
#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "parsers/openvino/detect.h"
#include "parsers/openvino/network.h"

namespace tensorgate::fuzz {
namespace {

void CheckIsDetected(ByteSpan xml) {
  const MemorySource source(xml);
  Arena arena;
  Budget budget(kLimits);
  const absl::Status parsed =
      openvino::ParseNetwork(source, arena, budget).status();
  CheckNotInternal(parsed);
  if (!parsed.ok()) return;
  for (const bool is_named_xml : {false, true})
    FUZZ_CHECK(openvino::MayBeNetwork(Prefix(xml, 16), source, is_named_xml));
}

void Exercise(ByteSpan bytes) {
  const auto files = FilesOfBundle(AsText(bytes));
  const std::string_view stem =
      files.size() > 1 ? absl::StripSuffix(files[1].first, ".bin") : "model";
  ExerciseModel(bytes, absl::StrCat(stem, ".xml"));
  if (!GetsEveryOracle(bytes)) return;
  ExerciseModel(bytes, "model.bin");
  CheckIsDetected(AsBytes(files[0].second));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
