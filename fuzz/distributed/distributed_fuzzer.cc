// Oracle: those of a whole model, under each name that torch gives the first
// file. Every part is a .distcp in the model's folder, a .distcp alone is no
// checkpoint, and a key selects no more than there is.
#include "absl/strings/match.h"
#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"

namespace tensorgate::fuzz {
namespace {

void CheckSelection(ByteSpan bytes, const Model& whole) {
  OpenOptions options = FuzzOptions();
  options.key = "w";
  const absl::StatusOr<Model> selected =
      LoadBundle(bytes, ".metadata", options).model;
  CheckNotInternal(selected.status());
  FUZZ_CHECK(!selected.ok() ||
             selected->tensors().size() <= whole.tensors().size());
}

void Exercise(ByteSpan bytes) {
  const std::optional<Model> model = ExerciseModel(bytes, ".metadata");
  if (model && model->format() == "pytorch-distributed") {
    for (const std::string& part : model->report().parts) {
      FUZZ_CHECK(part.ends_with(".distcp") && !part.starts_with('/') &&
                     !absl::StrContains("/" + part, "/../"),
                 part);
    }
    if (GetsEveryOracle(bytes)) CheckSelection(bytes, *model);
  }
  if (GetsEveryOracle(bytes)) ExerciseModel(bytes, "__0.metadata");
  if (AsText(bytes).starts_with("PK\3\4")) {
    FUZZ_CHECK(!ExerciseModel(bytes, "__0_0.distcp"));
  } else if (GetsEveryOracle(bytes)) {
    ExerciseModel(bytes, "__0_0.distcp");
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
