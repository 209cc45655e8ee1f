// Oracles: those of a whole model, and an array reads the same alone and as a
// member of an .npz archive.
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "parsers/npy/header.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

std::optional<std::string> FirstTensor(const std::optional<Model>& model) {
  if (!model || model->tensors().empty()) return std::nullopt;
  const Tensor& tensor = model->tensors().front();
  // Another name may belong to a later array, which a member does not offer.
  if (tensor.name() != "tensor") return std::nullopt;
  const absl::StatusOr<Buffer> bytes = tensor.Read();
  if (!bytes.ok()) return std::nullopt;
  return absl::StrCat(tensor, AsText(bytes->bytes()));
}

// Sets the length to where the dictionary ends, which mutation seldom gets
// right.
std::string WithFittingLength(std::string file) {
  const size_t end = file.find("}\n", kNpyLongestPrefix);
  if (end == std::string::npos) return file;
  const size_t width = file[kNpyMagic.size()] == 1 ? 2 : 4;
  return file.replace(8, width, test::LittleEndian(end + 2 - 8 - width, width));
}

void Exercise(ByteSpan input) {
  const std::string file = WithFittingLength(std::string(AsText(input)));
  const bool is_thorough = GetsEveryOracle(input);
  if (is_thorough && file != AsText(input)) ExerciseModel(input, "model.npy");
  const std::optional<std::string> alone =
      FirstTensor(ExerciseModel(AsBytes(file), "model.npy"));
  if (!is_thorough || !file.starts_with(kNpyMagic)) return;
  const test::ZipEntry entry[] = {
      {.name = "tensor.npy", .data = file, .deflate = file.size() % 2 == 1}};
  const std::string zip = test::BuildZip(entry).bytes;
  // These would split the input into a bundle, or end the archive twice.
  if (absl::StrContains(file, "@@") || absl::StrContains(file, "PK")) return;
  const std::optional<std::string> member =
      FirstTensor(ExerciseModel(AsBytes(zip), "model.npz"));
  FUZZ_CHECK(!alone || member == alone);
}

}  // namespace

}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
