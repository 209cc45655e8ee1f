// Builds the ZIP archives that no input is large enough to be: a checkpoint
// whose storages' headers a remote check steps over, and a member whose CRC
// waits for its first read. Then it damages them. Oracles: a full remote check
// has the local verdict; a quick one passes more only if it says so; and a read
// gives what was written, or fails.
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "fuzz/oracle.h"
#include "fuzz/recipe.h"
#include "fuzz/remote/memory_transport.h"
#include "tensorgate/remote.h"
#include "tests/archive/zip_builder.h"
#include "tests/pickle/opcodes.h"

namespace tensorgate::fuzz {
namespace {

using test::BuiltZip;
using test::ZipEntry;

constexpr size_t kMemberBytes = 1 << 20;

// Every tensor holds this, so that one which is read from elsewhere differs.
std::string_view Payload(size_t size) {
  static const std::string kAll = [] {
    std::string bytes;
    for (int number = 0; bytes.size() < kMemberBytes; ++number)
      absl::StrAppend(&bytes, number);
    return bytes;
  }();
  return std::string_view(kAll).substr(0, size);
}

std::vector<ZipEntry> Checkpoint(Recipe& recipe) {
  std::vector<ZipEntry> entries = {{"m/data.pkl"}, {"m/byteorder", "little"}};
  std::vector<std::string> items;
  for (int index = 0; index < 12; ++index) {
    const std::string key = absl::StrCat(index);
    const uint8_t form = recipe.Take();
    const int64_t elements = (form & 1) != 0 ? 3 : 5000;
    entries.push_back({.name = "m/data/" + key,
                       .data = std::string(Payload(4 * elements)),
                       .deflate = (form & 2) != 0,
                       .descriptor_bytes = (form & 4) != 0 ? 16 : 0});
    if ((form & 8) != 0) continue;
    items.push_back(opcodes::Text("t" + key));
    items.push_back(
        opcodes::View(opcodes::Storage(key, elements), 0, {elements}, {1}));
  }
  entries[0].data = opcodes::Pickle(opcodes::Dict(items));
  return entries;
}

std::vector<ZipEntry> Archive() {
  const std::string header =
      absl::StrCat(R"({"w":{"dtype":"U8","shape":[)", kMemberBytes,
                   R"(],"data_offsets":[0,)", kMemberBytes, "]}}");
  return {{"w.safetensors", absl::StrCat(test::LittleEndian(header.size(), 8),
                                         header, Payload(kMemberBytes))}};
}

void Damage(Recipe& recipe, BuiltZip& zip) {
  const std::vector<size_t>* records[] = {&zip.local, &zip.data, &zip.central};
  const std::vector<size_t>& starts = *records[recipe.Take() % 3];
  const size_t start = starts[recipe.Take() % starts.size()];
  const size_t at = (start + recipe.Take()) % zip.bytes.size();
  zip.bytes[at] = static_cast<char>(zip.bytes[at] ^ recipe.Take());
}

bool HasFinding(const Report& report, std::string_view rule) {
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings)
      if (finding.rule->id == rule) return true;
  }
  return false;
}

void ReadEverything(const Remote& remote, bool is_ok, bool maps) {
  const absl::StatusOr<Model> model = Open(remote, {.threads = 1});
  FUZZ_CHECK(model.ok() || !is_ok, model.status().message());
  if (!model.ok()) return;
  for (const Tensor& tensor : model->tensors()) {
    // A read that has failed must not succeed the second time either.
    for (const auto& bytes :
         {tensor.Read(), maps ? tensor.Map() : tensor.Read()}) {
      FUZZ_CHECK(bytes.ok() || !is_ok, bytes.status().message());
      FUZZ_CHECK(!bytes.ok() ||
                 AsText(bytes->bytes()) == Payload(bytes->size()));
    }
  }
}

void Exercise(Recipe recipe) {
  const bool is_archive = recipe.Take() % 2 == 1;
  const std::string name = is_archive ? "m.zip" : "m.pt";
  BuiltZip zip = test::BuildZip(is_archive ? Archive() : Checkpoint(recipe));
  Damage(recipe, zip);
  Damage(recipe, zip);
  const auto serve = [&](bool is_local) {
    auto transport = std::make_shared<MemoryTransport>(
        std::map<std::string, std::string>{{name, zip.bytes}});
    transport->StartAt(name);
    transport->listing.is_local = is_local;
    return Remote("place", std::move(transport), {.max_scratch_bytes = 0});
  };
  const auto check = [&](bool is_local, bool quick) {
    return Check(serve(is_local), {.open = {.threads = 1}, .quick = quick});
  };

  const Report local = check(/*is_local=*/true, /*quick=*/false);
  FUZZ_CHECK(check(false, false).verdict() == local.verdict());
  const Report quick = check(false, true);
  FUZZ_CHECK(quick.ok() || !local.ok());
  FUZZ_CHECK(!quick.ok() || HasFinding(quick, "headers-not-read") ||
             check(true, true).ok());
  // A checkpoint's mapping verifies nothing, but a member's does.
  ReadEverything(serve(false), local.ok(), /*maps=*/is_archive);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::fuzz::Recipe({data, size}));
  return 0;
}
