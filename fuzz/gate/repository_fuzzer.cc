// ConvertFolder over a bundle whose first file is pytorch_model.bin. Oracles: a
// failure leaves nothing behind; a new folder passes a full check; it holds
// just the files that it lists; no file is both used and left out; a copy has
// its source's size; and converted weights have every tensor of their source,
// by name or as an alias.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "fuzz/gate/bundle_on_disk.h"
#include "fuzz/oracle.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::fuzz {
namespace {

namespace fs = std::filesystem;

size_t CountEntries(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

void CheckHasEveryTensor(const Model& source, const Model& written) {
  const Value::Map aliases = written.metadata();
  for (const Tensor& tensor : source.tensors()) {
    absl::StatusOr<Tensor> copy = written.Find(tensor.name());
    for (const auto& [alias, kept] : aliases) {
      if (!copy.ok() && alias == tensor.name())
        copy = written.Find(ToText(kept));
    }
    FUZZ_CHECK(copy.ok(), copy.status().ToString());
    FUZZ_CHECK(std::ranges::equal(tensor.ReadAs(copy->dtype())->bytes(),
                                  copy->Read()->bytes()));
  }
}

void Exercise(std::string_view bundle) {
  const fs::path work =
      fs::temp_directory_path() / absl::StrCat("repository_fuzzer.", getpid());
  const fs::path source = work / "source";
  const fs::path clean = work / "clean";
  fs::remove_all(work);
  WriteFolder(source, FilesOf(bundle, "pytorch_model.bin"));
  const OpenOptions open{.limits = kLimits, .threads = 1};
  ConvertOptions options{.write = {.sync = false}};
  if (bundle.size() % 3 == 1) options.max_shard_size_bytes = 16;
  if (bundle.size() % 4 == 1) options.tied = Tied::kOnce;
  const absl::StatusOr<FolderConversion> done =
      ConvertFolder(source, clean, options, open);
  FUZZ_CHECK(!absl::IsInternal(done.status()), done.status().ToString());
  FUZZ_CHECK(CountEntries(work) == (done.ok() ? 2 : 1));
  if (done.ok()) {
    FUZZ_CHECK(Check(clean).ok());
    FUZZ_CHECK(CountEntries(clean) == done->written.size());
    // An index sorts after its shards.
    std::map<std::string, std::string> output_of;
    for (const FolderConversion::Written& file : done->written) {
      FUZZ_CHECK(fs::file_size(clean / file.path) == file.size);
      FUZZ_CHECK(!file.source.empty() ||
                 fs::file_size(source / file.path) == file.size);
      if (!file.source.empty()) output_of[file.source] = file.path;
    }
    for (const FolderConversion::LeftOut& file : done->left_out) {
      FUZZ_CHECK(!output_of.contains(file.path), file.path);
      FUZZ_CHECK(std::ranges::none_of(done->written, [&](const auto& written) {
        return written.source.empty() && written.path == file.path;
      }));
    }
    for (const auto& [from, to] : output_of)
      CheckHasEveryTensor(*Open(source / from, open), *Open(clean / to));
  }
  fs::remove_all(work);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
