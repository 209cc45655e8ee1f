// The objects of the profiles. Oracle: that of whole checkpoints; without
// profiles, a file that uses one is refused, and any other is judged the same.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "base/rules/pickle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "fuzz/torch/graph_oracle.h"
#include "fuzz/torch/stretch.h"
#include "tensorgate/model.h"

namespace tensorgate::fuzz {
namespace {

bool UsesProfile(const FileReport& report) {
  return std::ranges::count(report.findings, &rules::kPickleProfile,
                            &Finding::rule) != 0;
}

void ExerciseWithoutProfiles(ByteSpan file, const FileReport& report) {
  OpenOptions options = FuzzOptions();
  options.profiles = false;
  const absl::StatusOr<Model> bare = OpenBytes(file, options);
  CheckNotInternal(bare.status());
  if (!bare.ok()) return;
  FUZZ_CHECK(!UsesProfile(bare->report()));
  if (UsesProfile(report)) {
    FUZZ_CHECK(bare->report().verdict == Verdict::kUnsafe);
  } else if (report.verdict == Verdict::kOk) {
    FUZZ_CHECK(bare->report().verdict == Verdict::kOk);
  }
}

// A user may admit a name of a profile, which frees it of its terms.
void ExerciseAdmitted(ByteSpan file) {
  OpenOptions options = FuzzOptions();
  options.allow_globals = {"sklearn.tree._tree.Tree",
                           "dill._dill._create_array"};
  CheckNotInternal(OpenBytes(file, options).status());
}

void Run(ByteSpan file) {
  const std::optional<Model> model = ExerciseModel(file, "model.pt");
  if (!model || !GetsEveryOracle(file)) return;
  ExerciseTorchGraph(*model);
  ExerciseKeys(file, *model);
  ExerciseWithoutProfiles(file, model->report());
  ExerciseAdmitted(file);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string file = tensorgate::fuzz::Stretched({data, size});
  tensorgate::fuzz::Run(tensorgate::AsBytes(file));
  return 0;
}
