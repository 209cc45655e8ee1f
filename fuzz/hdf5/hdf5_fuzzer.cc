// Oracles: those of a whole model, and a file has the same tensors behind a
// user block as without one.
//
// The only checksums are those of chunks. They need no repair, because a chunk
// is decoded before its checksum is compared, and a key can switch that off.
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

// Mutations that change the size would otherwise all end as `truncated`.
std::string WithFittingEnd(std::string file) {
  if (!file.starts_with("\x89HDF") || file.size() < 100) return file;
  const size_t end_field = file[8] == 0 ? 40 : 44;
  return file.replace(end_field, 8, test::LittleEndian(file.size(), 8));
}

std::string Contents(const Model& model) {
  std::string contents;
  for (const Tensor& tensor : model.tensors()) {
    absl::StrAppend(&contents, tensor);
    if (tensor.byte_length() > 1 << 16) continue;
    if (const absl::StatusOr<Buffer> bytes = tensor.Read(); bytes.ok())
      absl::StrAppend(&contents, AsText(bytes->bytes()));
  }
  return contents;
}

void Exercise(ByteSpan input) {
  const std::string file = WithFittingEnd(std::string(AsText(input)));
  if (file != AsText(input) && GetsEveryOracle(input))
    ExerciseModel(input, "model.h5");
  const std::optional<Model> alone = ExerciseModel(AsBytes(file), "model.h5");
  // "@@" would split the input into a bundle.
  if (!GetsEveryOracle(input) || !alone || !file.starts_with("\x89HDF") ||
      alone->report().verdict != Verdict::kOk || absl::StrContains(file, "@@"))
    return;
  const std::string moved = std::string(512, '\xFF') + file;
  const std::optional<Model> behind = ExerciseModel(AsBytes(moved), "model.h5");
  FUZZ_CHECK(behind && Contents(*behind) == Contents(*alone));
}

}  // namespace

}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
