// The input is a recipe for a safetensors file whose numbers all agree, which
// plain mutation seldom keeps up. Oracles: those of a whole model; the file is
// `ok` and gives back its tensors; with one offset changed it is `invalid`.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/checked.h"
#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "fuzz/recipe.h"

namespace tensorgate::fuzz {
namespace {

struct Entry {
  std::string name;
  DType dtype;
  std::vector<uint64_t> shape;
  uint64_t offsets[2];
};

Entry TakeEntry(Recipe& recipe, size_t index, uint64_t begin) {
  const auto dtype =
      static_cast<DType>(recipe.Take() % (static_cast<int>(DType::kU64) + 1));
  std::vector<uint64_t> shape(recipe.Take() % 4);
  for (uint64_t& extent : shape) extent = recipe.Take() % 5;
  if (Info(dtype).block_elements > 1)
    shape.push_back(Info(dtype).block_elements);
  return {absl::StrCat("t", index),
          dtype,
          shape,
          {begin, begin + *ByteLength(dtype, Product(shape).Saturated())}};
}

std::string File(const std::vector<Entry>& entries, std::string_view payload) {
  const auto append = [](std::string* out, const Entry& entry) {
    absl::StrAppendFormat(
        out, R"("%s":{"dtype":"%s","shape":[%s],"data_offsets":[%d,%d]})",
        entry.name, Name(entry.dtype), absl::StrJoin(entry.shape, ","),
        entry.offsets[0], entry.offsets[1]);
  };
  const std::string header = "{" + absl::StrJoin(entries, ",", append) + "}";
  const uint64_t length = header.size();
  return absl::StrCat(
      std::string_view(reinterpret_cast<const char*>(&length), sizeof(length)),
      header, payload);
}

void Follow(Recipe recipe) {
  const uint8_t rotation = recipe.Take();
  const uint8_t victim = recipe.Take();
  const auto shift = recipe.Take<uint64_t>();
  std::vector<Entry> entries;
  std::string payload;
  do {
    entries.push_back(TakeEntry(recipe, entries.size(), payload.size()));
    // Bools read as 0 or 1, whatever is stored.
    const bool is_bool = entries.back().dtype == DType::kBool;
    payload.resize(entries.back().offsets[1],
                   static_cast<char>(is_bool ? 1 : recipe.Take()));
  } while (!recipe.at_end() && entries.size() < 8);
  std::rotate(entries.begin(), entries.begin() + rotation % std::ssize(entries),
              entries.end());

  const std::string file = File(entries, payload);
  const std::optional<Model> model =
      ExerciseModel(AsBytes(file), "model.safetensors");
  FUZZ_CHECK(model && model->report().verdict == Verdict::kOk &&
             model->tensors().size() == entries.size());
  for (const auto& [name, dtype, shape, offsets] : entries) {
    const Tensor tensor = model->Find(name).value();
    FUZZ_CHECK(tensor.dtype() == dtype &&
               std::ranges::equal(tensor.shape(), shape));
    FUZZ_CHECK(AsText(tensor.Read().value().bytes()) ==
               payload.substr(offsets[0], offsets[1] - offsets[0]));
  }

  Entry& changed = entries[victim / 4 % entries.size()];
  const bool moves_whole = victim % 4 >= 2;
  // An empty tensor may move to any other seam.
  if (shift == 0 || (moves_whole && changed.offsets[0] == changed.offsets[1]))
    return;
  changed.offsets[victim % 2] += shift;
  if (moves_whole) changed.offsets[1 - victim % 2] += shift;
  const std::string broken = File(entries, payload);
  FUZZ_CHECK(LoadBundle(AsBytes(broken), "model.safetensors").report.verdict ==
             Verdict::kInvalid);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Follow(tensorgate::fuzz::Recipe({data, size}));
  return 0;
}
