// Oracles: those of a whole model; what the public API shows, written out by an
// independent writer, is the file's own header byte for byte; and each tensor
// reads as the bytes at its offset, which in an `ok` file no other shares.
#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "tensorgate/gguf.h"
#include "tests/gguf/writer.h"

namespace tensorgate::fuzz {
namespace {

// In a bundle, the first file is the part that goes with the first sibling.
std::string NameOf(std::string_view bundle) {
  constexpr std::string_view kMarker = "\n@@file ";
  const size_t marker = bundle.find(kMarker);
  if (marker == std::string_view::npos) return "model.gguf";
  const std::string_view rest = bundle.substr(marker + kMarker.size());
  std::string name(rest.substr(0, rest.find("@@")));
  if (const size_t of = name.rfind("-of-"); of != std::string::npos && of > 0)
    name[of - 1] = name[of - 1] == '1' ? '2' : '1';
  return name;
}

// Widening a float32 NaN to double may change its bits.
bool HasNan(const GgufValue& value) {
  if (value.type() == GgufType::kFloat32) return std::isnan(*value.AsDouble());
  for (uint64_t i = 0; i < value.size(); ++i) {
    if (HasNan(*value.At(i))) return true;
  }
  return false;
}

// An accessor of another type, or past the end, is an error and never a read.
void CheckAccessors(const GgufValue& value) {
  const GgufType type = value.type();
  FUZZ_CHECK(value.AsBool().ok() == (type == GgufType::kBool));
  FUZZ_CHECK(value.AsString().ok() == (type == GgufType::kString));
  FUZZ_CHECK(value.AsDouble().ok() ==
             (type == GgufType::kFloat32 || type == GgufType::kFloat64));
  FUZZ_CHECK(!value.At(value.size()).ok());
}

void CheckHeaderRoundTrip(const Gguf& gguf, std::string_view input) {
  gguf_test::TestFile file{.version = gguf.header().version,
                           .big_endian = gguf.header().big_endian,
                           .alignment = 1};
  for (const GgufEntry& entry : gguf.metadata()) {
    CheckAccessors(entry.value);
    if (HasNan(entry.value)) return;
    file.metadata.emplace_back(entry.key, gguf_test::Copy(entry.value));
  }
  for (const GgufTensorInfo& info : gguf.tensors()) {
    file.tensors.push_back({std::string(info.name),
                            {info.dimensions.begin(), info.dimensions.end()},
                            info.type_id,
                            "",
                            info.offset});
  }
  const std::string header = gguf_test::Write(file);
  FUZZ_CHECK(input.starts_with(header));
  FUZZ_CHECK(gguf.header().data_offset - header.size() <
             gguf.header().alignment);
}

void CheckPayloads(const Model& model, const Gguf& gguf,
                   std::string_view input) {
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (const Tensor& tensor : model.tensors()) {
    if (!tensor.readable().ok() || tensor.byte_length() == 0) continue;
    const uint64_t offset =
        gguf.header().data_offset + gguf.FindTensor(tensor.name())->offset;
    FUZZ_CHECK(AsText(tensor.Read()->bytes()) ==
               input.substr(offset, tensor.byte_length()));
    ranges.emplace_back(offset, offset + tensor.byte_length());
  }
  if (model.report().verdict != Verdict::kOk) return;
  std::ranges::sort(ranges);
  for (size_t i = 1; i < ranges.size(); ++i)
    FUZZ_CHECK(ranges[i - 1].second <= ranges[i].first);
}

void Exercise(std::string_view input) {
  const std::optional<Model> model =
      ExerciseModel(AsBytes(input), NameOf(input));
  if (!model || model->format() != "gguf") return;
  const Gguf gguf = *Gguf::From(*model);
  FUZZ_CHECK(gguf.tensors().size() == model->tensors().size());
  if (gguf.parts().size() > 1) return;
  CheckHeaderRoundTrip(gguf, input);
  if (!gguf.header().big_endian) CheckPayloads(*model, gguf, input);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
