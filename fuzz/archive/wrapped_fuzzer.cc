// The input's first byte picks a container, and the rest is a bundle whose
// siblings become its members. Checksums would hide the members of a ready-made
// archive from mutation. Oracles: those of a whole model; and no member that is
// `unsafe` alone is any less so in the archive.
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "fuzz/bundle.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "tests/archive/packers.h"

namespace tensorgate::fuzz {
namespace {

test::NamedBytes MembersOf(std::string_view bundle) {
  constexpr size_t kLongestName = 90;
  test::NamedBytes members;
  for (const std::string_view part : absl::StrSplit(bundle, "\n@@file ")) {
    const size_t end = part.find("@@\n");
    if (end <= kLongestName)
      members.emplace_back(part.substr(0, end), part.substr(end + 3));
  }
  return members;
}

FileReport Checked(std::string_view bytes, std::string_view name) {
  return LoadBundle(AsBytes(bytes), name, FuzzOptions(), /*check=*/true).report;
}

void Exercise(std::string_view input) {
  if (input.empty()) return;
  const test::Wrapper& wrapper =
      test::kWrappers[static_cast<uint8_t>(input[0]) % test::kWrappers.size()];
  const test::NamedBytes members = MembersOf(input);
  const std::string archive = wrapper.pack(members);
  const std::optional<Model> model =
      ExerciseModel(AsBytes(archive), wrapper.name);
  if (!model || model->report().verdict != Verdict::kOk ||
      Checked(archive, wrapper.name).verdict != Verdict::kOk)
    return;
  for (const auto& [name, data] : members) {
    // A list of words is overlooked in an archive, as it is in a folder.
    if (data.starts_with('\x80') && !name.ends_with('/'))
      FUZZ_CHECK(Checked(data, name).verdict != Verdict::kUnsafe, name);
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
