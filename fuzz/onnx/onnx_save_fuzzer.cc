// Oracle: a saved model opens with the same tensors and metadata, its data
// files are valid safetensors, saving it again changes nothing, and its JSON is
// JSON.
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "fuzz/bundle.h"
#include "fuzz/oracle.h"
#include "loaders/onnx/onnx_loader.h"
#include "simdjson.h"
#include "writers/onnx/save_plan.h"

namespace tensorgate::fuzz {
namespace {

using Files = std::map<std::string, std::string>;
constexpr char kModelName[] = "model.onnx";

// Saves into an empty folder in memory, where no reference holds.
std::optional<Files> Save(const Model& model, onnx::Encoding encoding,
                          const SaveSafetensorsOptions& options) {
  const absl::StatusOr<onnx::SavePlan> plan = onnx::SavePlan::Make(
      *model.state().Find<onnx::Details>(), encoding, "model.safetensors",
      options, [](std::string_view, const onnx::DataFile&) {
        return onnx::Reference::kBreaks;
      });
  if (!plan.ok()) {
    FUZZ_CHECK(absl::IsFailedPrecondition(plan.status()) ||
                   absl::IsUnimplemented(plan.status()),
               plan.status().ToString());
    return std::nullopt;
  }
  Files files;
  TensorOutput output = OutputFor(plan->shards(), options.callback);
  for (const Shard& shard : plan->shards()) {
    StringSink data;
    FUZZ_CHECK(WriteShard(shard, output, data).ok());
    FUZZ_CHECK(
        OpenBytes(AsBytes(data.contents()), {.limits = {.max_rank = 65}}).ok(),
        shard.Header());
    files[shard.file_name] = data.contents();
  }
  StringSink encoded;
  FUZZ_CHECK(plan->WriteModel(encoded).ok());
  files[kModelName] = encoded.contents();
  return files;
}

// Skips detection, which a model without a version or nodes need not pass.
Model Reopen(const Files& files) {
  MemoryResolver resolver;
  for (const auto& [name, bytes] : files)
    resolver.Add(name, std::make_shared<MemorySource>(AsBytes(bytes)));
  const OpenOptions options;
  const LoadMode mode;
  Budget budget(options.limits);
  Findings findings;
  LoadContext context({options, budget, findings}, mode, resolver);
  context.WithMainFile(*resolver.Open(kModelName), [&](const Input& input) {
    return kOnnxFormat.load(context, input);
  });
  absl::StatusOr<Model> model = std::move(context).Finish().model;
  FUZZ_CHECK(model.ok(), model.status().ToString());
  return *model;
}

void CheckSame(const Model& before, const Model& after) {
  FUZZ_CHECK(ToJson(before.metadata()) == ToJson(after.metadata()));
  FUZZ_CHECK(after.report().verdict <= before.report().verdict);
  FUZZ_CHECK(before.tensors().size() == after.tensors().size());
  for (size_t index = 0; index < before.tensors().size(); ++index) {
    const Tensor& a = before.tensors()[index];
    const Tensor& b = after.tensors()[index];
    FUZZ_CHECK(a.name() == b.name() && a.dtype() == b.dtype() &&
               std::ranges::equal(a.shape(), b.shape()));
    FUZZ_CHECK(a.readable().ok() == b.readable().ok());
    if (a.readable().ok())
      FUZZ_CHECK(std::ranges::equal(a.Read()->bytes(), b.Read()->bytes()));
  }
}

void Exercise(ByteSpan bytes) {
  const absl::StatusOr<Model> model =
      LoadBundle(bytes, kModelName, {.limits = kLimits, .threads = 1}).model;
  if (!model.ok() || model->format() != "onnx") return;
  const SaveSafetensorsOptions choices[] = {{},
                                            {.size_threshold_bytes = 0,
                                             .max_shard_size_bytes = 16,
                                             .convert_attributes = true}};
  for (const SaveSafetensorsOptions& options : choices) {
    const std::optional<Files> saved =
        Save(*model, onnx::Encoding::kProtobuf, options);
    if (!saved) continue;
    const Model reopened = Reopen(*saved);
    CheckSame(*model, reopened);
    FUZZ_CHECK(Save(reopened, onnx::Encoding::kProtobuf, options) == saved);
  }
  const std::optional<Files> text =
      Save(*model, onnx::Encoding::kTextproto, {});
  const std::optional<Files> json = Save(*model, onnx::Encoding::kJson, {});
  FUZZ_CHECK(text.has_value() == json.has_value());
  if (!json) return;
  simdjson::dom::parser parser;
  FUZZ_CHECK(parser.allocate(json->at(kModelName).size(),
                             4 * kLimits.max_depth) == simdjson::SUCCESS);
  FUZZ_CHECK(parser.parse(json->at(kModelName)).error() == simdjson::SUCCESS,
             json->at(kModelName));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
