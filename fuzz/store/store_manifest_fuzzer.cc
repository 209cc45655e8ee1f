// Oracles: the path of a blob stays in the store's blobs/; a descriptor without
// a path fails; and every finding is well-formed.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>

#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "parsers/store/manifest.h"
#include "validators/store/descriptor.h"

namespace tensorgate::fuzz {
namespace {

void Exercise(const BlobDescriptor& blob, StoreKind store) {
  Findings findings;
  const std::optional<std::string> text =
      CheckDescriptor(blob, store, findings);
  CheckReport({.verdict = findings.verdict(), .findings = findings.list()});
  if (!text) return FUZZ_CHECK(findings.verdict() != Verdict::kOk, blob.digest);
  const std::filesystem::path path = *text;
  FUZZ_CHECK(path == path.lexically_normal() && text->starts_with("blobs/") &&
                 text->find_first_of("\\\0", 0, 2) == std::string::npos,
             *text);
  FUZZ_CHECK(std::distance(path.begin(), path.end()) ==
                 (store == StoreKind::kOllama ? 2 : 3),
             *text);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::StoreKind;
  tensorgate::Budget budget(tensorgate::fuzz::kLimits);
  const auto blobs = tensorgate::ParseManifest({data, size}, budget);
  tensorgate::fuzz::CheckNotInternal(blobs.status());
  if (!blobs.ok()) return 0;
  for (const tensorgate::BlobDescriptor& blob : *blobs) {
    for (const StoreKind store : {StoreKind::kOllama, StoreKind::kOci})
      tensorgate::fuzz::Exercise(blob, store);
  }
  return 0;
}
