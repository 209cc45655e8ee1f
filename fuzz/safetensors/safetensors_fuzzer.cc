// Oracles: those of a whole model, and simdjson's opinion of the header.
#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "base/rules/safetensors.h"
#include "base/utf8.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "parsers/json/json_reader.h"
#include "simdjson.h"

namespace tensorgate::fuzz {
namespace {

constexpr size_t kPrefix = sizeof(uint64_t);

std::string_view HeaderOf(ByteSpan file) {
  if (file.size() < kPrefix) return "";
  uint64_t length = 0;
  std::memcpy(&length, file.data(), kPrefix);
  return AsText(file).substr(kPrefix, length);
}

// Whether a number might not fit 64 bits. simdjson has one error for those and
// for malformed ones.
bool MayHoldLargeNumber(std::string_view text) {
  int digits = 0;
  for (const char c : text) {
    if (digits > 0 && (c == 'e' || c == 'E')) return true;
    digits = absl::ascii_isdigit(c) ? digits + 1 : 0;
    if (digits == 19) return true;
  }
  return false;
}

void CompareTensors(const Model& model, simdjson::dom::object header) {
  size_t index = 0;
  for (const auto [name, entry] : header) {
    if (name == "__metadata__") continue;
    const Tensor& tensor = model.tensors()[index++];
    FUZZ_CHECK(tensor.name() == name);
    FUZZ_CHECK(tensor.storage_offset() ==
               entry["data_offsets"].at(0).get_uint64().value_unsafe());
    FUZZ_CHECK(tensor.dtype() == DType::kUnknown ||
               Name(tensor.dtype()) ==
                   entry["dtype"].get_string().value_unsafe());
    size_t axis = 0;
    const simdjson::dom::array shape =
        entry["shape"].get_array().value_unsafe();
    for (const auto extent : shape)
      FUZZ_CHECK(tensor.shape()[axis++] == extent.get_uint64().value_unsafe());
    FUZZ_CHECK(axis == tensor.shape().size());
  }
  FUZZ_CHECK(index == model.tensors().size());
}

void Exercise(ByteSpan file) {
  const std::optional<Model> model = ExerciseModel(file, "model.safetensors");
  const std::string_view text = HeaderOf(file);
  Arena arena;
  Budget budget(kLimits);
  JsonReader json(Cursor(AsBytes(text)), arena, budget);
  absl::Status ours = json.SkipValue().status();
  if (ours.ok()) ours = json.ExpectEnd();
  // The two differ on purpose in depth, in the range of numbers and in the BOM.
  if (RuleOf(ours) == &rules::kJsonSchema || text.starts_with("\xEF\xBB\xBF"))
    return;
  static simdjson::dom::parser parser;
  simdjson::dom::element root;
  const simdjson::error_code theirs =
      parser.parse(text.data(), text.size()).get(root);
  if ((theirs == simdjson::NUMBER_ERROR || theirs == simdjson::BIGINT_ERROR) &&
      MayHoldLargeNumber(text))
    return;
  FUZZ_CHECK((ours.ok() && IsUtf8(text)) == (theirs == simdjson::SUCCESS),
             ours.ToString(), " against ", simdjson::error_message(theirs));
  if (model && model->format() == "safetensors" &&
      model->report().parts.empty()) {
    CompareTensors(*model, root.get_object().value_unsafe());
  }
}

// Sets the length to where the JSON ends, which plain mutation seldom gets
// right.
std::string WithFittingLength(std::string file) {
  Arena arena;
  Budget budget(kLimits);
  JsonReader json(Cursor(AsBytes(file).subspan(kPrefix)), arena, budget);
  const uint64_t length =
      json.SkipValue().ok() ? json.offset() : file.size() - kPrefix;
  std::memcpy(file.data(), &length, kPrefix);
  return file;
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::AsBytes;
  using tensorgate::AsText;
  tensorgate::fuzz::Exercise({data, size});
  if (size < tensorgate::fuzz::kPrefix) return 0;
  const std::string repaired =
      tensorgate::fuzz::WithFittingLength(std::string(AsText({data, size})));
  if (repaired != AsText({data, size}))
    tensorgate::fuzz::Exercise(AsBytes(repaired));
  return 0;
}
