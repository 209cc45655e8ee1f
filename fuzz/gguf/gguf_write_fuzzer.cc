// Oracle: a GGUF model that is written out opens with the same metadata and the
// same stored bytes, and with no worse a verdict. Writing it again changes
// nothing, and nor does splitting and merging it. An edit changes its own key
// alone, to a value that reads back.
#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/bundle.h"
#include "fuzz/oracle.h"
#include "loaders/load.h"
#include "tensorgate/tensorgate.h"
#include "tests/gguf/writer.h"
#include "writers/gguf/writer.h"

namespace tensorgate::fuzz {
namespace {

using Files = std::map<std::string, std::string>;
constexpr uint64_t kLargestOutput = 1 << 20;

absl::StatusOr<Files> Write(const Model& model,
                            const ConvertOptions& options = {}) {
  const absl::StatusOr<gguf::Plan> plan =
      gguf::MakePlan(model, "model.gguf", options);
  FUZZ_CHECK(!absl::IsInternal(plan.status()), plan.status().ToString());
  if (!plan.ok()) return plan.status();
  if (plan->alignment * (1 + model.tensors().size()) > kLargestOutput)
    return absl::ResourceExhaustedError("too slow to fuzz");
  Files files;
  const absl::Status written = gguf::ForEachPart(
      *plan, nullptr, [&](const gguf::Part& part, WriteContents contents) {
        StringSink sink;
        absl::Status status = contents(sink);
        FUZZ_CHECK(!status.ok() || sink.contents().size() == part.size);
        files[part.path] = sink.contents();
        return status;
      });
  FUZZ_CHECK(written.ok(), written.ToString());
  return files;
}

// Through the last part. `files` must outlive the model.
Model Reopen(const Files& files) {
  MemoryResolver resolver;
  for (const auto& [name, bytes] : files)
    resolver.Add(name, std::make_shared<MemorySource>(AsBytes(bytes)));
  absl::StatusOr<Model> model =
      Load(*resolver.Open(files.rbegin()->first), resolver, {.threads = 1})
          .model;
  FUZZ_CHECK(model.ok(), model.status().ToString());
  return *model;
}

// By the tests' own writer, which shares no code with ours.
std::string MetadataBytes(const Model& model, std::string_view but = "split.") {
  gguf_test::TestFile file;
  const Gguf gguf = *Gguf::From(model);
  for (const GgufEntry& entry : gguf.metadata()) {
    if (!entry.key.starts_with("split.") && !entry.key.starts_with(but))
      file.metadata.emplace_back(entry.key, gguf_test::Copy(entry.value));
  }
  return gguf_test::Write(file);
}

void CheckSameTensors(const Model& before, const Model& after) {
  const Gguf old = *Gguf::From(before);
  const Gguf now = *Gguf::From(after);
  FUZZ_CHECK(old.tensors().size() == now.tensors().size());
  for (size_t i = 0; i < old.tensors().size(); ++i) {
    const GgufTensorInfo& a = old.tensors()[i];
    const GgufTensorInfo& b = now.tensors()[i];
    FUZZ_CHECK(a.name == b.name && a.type_id == b.type_id &&
               a.dimensions == b.dimensions);
    const absl::StatusOr<Buffer> bytes = before.tensors()[i].Read();
    if (!bytes.ok()) continue;
    const absl::StatusOr<Buffer> again = after.tensors()[i].Read();
    FUZZ_CHECK(again.ok(), again.status().ToString());
    FUZZ_CHECK(std::ranges::equal(bytes->bytes(), again->bytes()));
  }
}

void CheckSplit(const Model& model, const Files& whole, uint64_t shard_bytes) {
  const absl::StatusOr<Files> parts =
      Write(model, {.max_shard_size_bytes = shard_bytes});
  if (!parts.ok()) return;
  const Model set = Reopen(*parts);
  CheckSameTensors(model, set);
  FUZZ_CHECK(MetadataBytes(set) == MetadataBytes(model));
  const ConvertOptions bare = {.edits = {{"split.*"}}};
  if (parts->size() == 1) return;
  FUZZ_CHECK(*Write(set, bare) == Write(model, bare).value_or(whole));
}

// Sets a key to text from the input, and then to the value that it has.
void CheckEdits(const Model& model, std::string_view text) {
  const Value::Map metadata = model.metadata();
  const std::string key =
      text.size() % 2 == 0 || metadata.empty()
          ? "fuzz.key"
          : metadata[text.size() / 2 % metadata.size()].first;
  if (key == "general.alignment") return;
  const absl::StatusOr<Files> files =
      Write(model, {.edits = {{key, std::string(text)}}});
  if (!files.ok()) return;
  const Model edited = Reopen(*files);
  CheckSameTensors(model, edited);
  FUZZ_CHECK(MetadataBytes(edited, key) == MetadataBytes(model, key));
  const Value::Map now = edited.metadata();
  const auto entry =
      std::ranges::find(now, key, &Value::Map::value_type::first);
  FUZZ_CHECK(entry != now.end());
  if (const auto* stored = entry->second.get<std::string>())
    FUZZ_CHECK(*stored == text);
  // JSON has NaN and the infinities as strings, which no number is set from.
  const absl::StatusOr<Files> again =
      Write(edited, {.edits = {{key, ToText(entry->second)}}});
  FUZZ_CHECK(!again.ok() || *again == *files);
}

void Exercise(ByteSpan bytes) {
  const absl::StatusOr<Model> model =
      LoadBundle(bytes, "model.gguf", {.limits = kLimits, .threads = 1}).model;
  if (!model.ok() || model->format() != "gguf") return;
  const absl::StatusOr<Files> whole = Write(*model);
  FUZZ_CHECK(whole.ok() || absl::IsResourceExhausted(whole.status()),
             whole.status().ToString());
  if (!whole.ok()) return;
  const Model written = Reopen(*whole);
  CheckSameTensors(*model, written);
  FUZZ_CHECK(MetadataBytes(written) == MetadataBytes(*model));
  FUZZ_CHECK(written.report().verdict <= model->report().verdict);
  FUZZ_CHECK(*Write(written) == *whole);
  CheckSplit(written, *whole, 1 + bytes.size() % 97);
  // What follows the last NUL is free for the fuzzer to choose.
  const std::string_view input = AsText(bytes);
  CheckEdits(written, input.substr(input.rfind('\0') + 1));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
