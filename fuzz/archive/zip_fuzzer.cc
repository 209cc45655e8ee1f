// The input is taken as an archive, and as a recipe for a well-formed one with
// one field changed. Oracles: the laws of UnpackZip; a recipe gives back its
// members; and one changed byte is either noticed or harmless.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "fuzz/oracle.h"
#include "fuzz/recipe.h"
#include "tests/archive/oracles.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

test::ZipEntry TakeEntry(Recipe& recipe, size_t index) {
  const int form = recipe.Take() % 40;
  std::string data(recipe.TakeText(recipe.Take()));
  // A payload that poses as a record is the raw input's business.
  std::ranges::replace(data, 'K', 'k');
  return {.name = absl::StrCat("m", index),
          .data = data,
          .deflate = (form & 1) != 0,
          .descriptor_bytes = form < 8 ? 0 : 8 + form / 8 * 4,
          .local_zip64 = (form & 2) != 0,
          .central_zip64 = (form & 4) != 0};
}

test::Unpacked Unpack(std::string_view bytes,
                      ZipNames names = ZipNames::kExact) {
  test::Unpacked zip = test::UnpackZip(bytes, names);
  FUZZ_CHECK(zip.violation.empty(), zip.violation);
  return zip;
}

void FollowRecipe(Recipe recipe) {
  const auto place = recipe.Take<uint16_t>();
  const auto value = recipe.Take<uint64_t>();
  const size_t width = size_t{1} << (recipe.Take() % 4);
  const bool zip64 = recipe.Take() % 2 == 1;
  std::vector<test::ZipEntry> entries;
  test::NamedBytes members;
  while (!recipe.at_end() && entries.size() < 5) {
    entries.push_back(TakeEntry(recipe, entries.size()));
    members.emplace_back(entries.back().name, entries.back().data);
  }
  std::string bytes = test::BuildZip(entries, {.zip64 = zip64}).bytes;
  const test::Unpacked intact = Unpack(bytes);
  FUZZ_CHECK(intact.rules().empty() && intact.members == members,
             intact.rules());
  const test::Unpacked changed = Unpack(bytes.replace(
      place % bytes.size(), width, test::LittleEndian(value, width)));
  FUZZ_CHECK(width > 1 || changed.findings.verdict() != Verdict::kOk ||
             changed.members == members);
}

void Exercise(ByteSpan input) {
  Unpack(AsText(input),
         input.size() % 2 == 0 ? ZipNames::kExact : ZipNames::kIgnoreCase);
  FollowRecipe(Recipe(input));
}

}  // namespace

}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
