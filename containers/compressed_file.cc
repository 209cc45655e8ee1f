#include "containers/compressed_file.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/unpack.h"

namespace tensorgate {
namespace {

std::string UnpackedName(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kSuffixes[] = {
      {".gz", ""},       {".z", ""},      {".bz2", ""}, {".xz", ""},
      {".lzma", ""},     {".lz4", ""},    {".zst", ""}, {".tgz", ".tar"},
      {".tbz2", ".tar"}, {".txz", ".tar"}};
  for (const auto& [packed, unpacked] : kSuffixes) {
    if (name.size() > packed.size() && absl::EndsWithIgnoreCase(name, packed))
      return absl::StrCat(DropSuffix(name, packed.size()), unpacked);
  }
  // An empty path would stand for a folder.
  return name.empty() ? "content" : std::string(name);
}

class CompressedFile final : public Container {
 public:
  CompressedFile(const Codec& codec, std::string_view path, Budget& budget)
      : codec_(codec), name_(UnpackedName(BaseName(path))), budget_(budget) {}

  std::string_view kind() const override { return codec_.name; }
  size_t size() const override { return 1; }
  std::string PathOf(size_t /*index*/) const override { return name_; }
  bool Has(std::string_view /*name*/) const override { return false; }

 private:
  absl::StatusOr<Member> OpenData(const std::shared_ptr<const Source>& whole,
                                  size_t /*index*/) override {
    ASSIGN_OR_RETURN(UnpackedBytes bytes,
                     Unpack({&codec_, whole, 0, whole->size()}, budget_));
    return Member{.file = {.source = std::move(bytes.source)},
                  .damage = std::move(bytes.damage)};
  }

  const Codec& codec_;
  std::string name_;
  Budget& budget_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Container>> OpenCompressedFile(
    const Codec& codec, const OpenedFile& file, Budget& budget) {
  if (codec.decompressor != nullptr)
    return std::make_unique<CompressedFile>(codec, file.path, budget);
  return Fault(
      rules::kUnsupportedFormat,
      absl::StrCat(
          "tensorgate does not read ",
          codec.kind == Codec::Kind::kArchive
              ? absl::StrCat(codec.name, " archives")
              : "the compressed files of joblib before 0.10",
          "; there may be a pickle inside, so unpack it and check that"));
}

}  // namespace tensorgate
