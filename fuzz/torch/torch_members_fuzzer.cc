// The input is a checkpoint's members, data.pkl first, in the layout of
// fuzz/bundle.h. They are zipped here, so that no CRC or length stops a
// mutation.
//
// Oracle: that of a whole model, and deflating the members changes nothing.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "fuzz/torch/graph_oracle.h"
#include "fuzz/torch/stretch.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

std::string Zipped(std::string_view input, bool deflate) {
  std::vector<test::ZipEntry> entries;
  for (const std::string_view part :
       absl::StrSplit(input, absl::MaxSplits("\n@@file ", 64))) {
    std::pair<std::string_view, std::string_view> member("data.pkl", part);
    if (!entries.empty())
      member = absl::StrSplit(part, absl::MaxSplits("@@\n", 1));
    entries.push_back({.name = absl::StrCat("m/", member.first.substr(0, 100)),
                       .data = std::string(member.second),
                       .deflate = deflate});
  }
  return test::BuildZip(entries).bytes;
}

void Run(std::string_view input) {
  const std::string stored = Zipped(input, false);
  const std::optional<Model> model = ExerciseModel(AsBytes(stored), "model.pt");
  if (!model || !GetsEveryOracle(AsBytes(stored))) return;
  ExerciseTorchGraph(*model);
  if (model->report().verdict != Verdict::kOk) return;

  const std::string deflated = Zipped(input, true);
  const absl::StatusOr<Model> twin = OpenBytes(
      AsBytes(deflated), {.allow_globals = FuzzOptions().allow_globals});
  FUZZ_CHECK(twin.ok(), twin.status().ToString());
  FUZZ_CHECK(twin->report().verdict == Verdict::kOk &&
             twin->tensors().size() == model->tensors().size());
  for (const Tensor& tensor : model->tensors()) {
    if (!tensor.readable().ok()) continue;
    const absl::StatusOr<Buffer> bytes = twin->Find(tensor.name())->Read();
    FUZZ_CHECK(bytes.ok() &&
                   std::ranges::equal(bytes->bytes(), tensor.Read()->bytes()),
               tensor.name());
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Run(tensorgate::fuzz::Stretched({data, size}));
  return 0;
}
