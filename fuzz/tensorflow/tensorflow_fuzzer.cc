// Oracle: those of a whole model, under each name that selects a reading. No
// part lies outside the model's folder, and a graph that is `ok` has no node
// whose operator would be refused wherever it stood.
#include <string>

#include "absl/strings/match.h"
#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "validators/tensorflow/operators.h"

namespace tensorgate::fuzz {
namespace {

void CheckPassedGraph(const Model& model) {
  const std::string metadata = ToJson(model.metadata());
  for (const char* op : {"PyFunc", "WriteFile", "Abort"}) {
    const std::string listed = absl::StrCat("\"operators\":{\"", op, "\":");
    FUZZ_CHECK(!absl::StrContains(metadata, listed), op);
  }
}

void ExerciseAs(ByteSpan bytes, std::string_view name) {
  const std::optional<Model> model = ExerciseModel(bytes, name);
  if (!model || !model->format().starts_with("tensorflow")) return;
  for (const std::string& part : model->report().parts) {
    FUZZ_CHECK(!part.starts_with('/') && !absl::StrContains("/" + part, "/../"),
               part);
  }
  if (model->report().verdict == Verdict::kOk) CheckPassedGraph(*model);
}

// Other formats embed single nodes. A graph's first one follows two bytes.
void ExerciseNode(ByteSpan bytes) {
  if (bytes.size() < 2) return;
  Budget budget(kLimits);
  Findings findings;
  CheckNodeDef(
      bytes.subspan(2).first(std::min<size_t>(bytes[1], bytes.size() - 2)), 2,
      {FuzzOptions(), budget, findings});
  for (const Finding& finding : findings.list())
    FUZZ_CHECK(finding.rule->id != "internal-error", finding.message);
}

void Exercise(ByteSpan bytes) {
  const auto files = FilesOfBundle(AsText(bytes));
  // An index finds its shards by its own name.
  const std::string_view sibling = files.size() > 1 ? files[1].first : "";
  if (const size_t end = sibling.find(".data-"); end != std::string_view::npos)
    return ExerciseAs(bytes, absl::StrCat(sibling.substr(0, end), ".index"));
  const bool is_saved_model = AsText(bytes).starts_with('\x08');
  ExerciseAs(bytes, is_saved_model ? "saved_model.pb" : "model.pb");
  if (!GetsEveryOracle(bytes)) return;
  ExerciseNode(bytes);
  for (const char* name :
       {"model.meta", "model.index", "a.data-00000-of-00001"})
    ExerciseAs(bytes, name);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
