// The laws of the parsers of download records and of stores' manifests.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "parsers/store/download_record.h"
#include "parsers/store/manifest.h"
#include "validators/store/descriptor.h"

namespace tensorgate {
namespace {

std::string AnyHex(size_t bytes) {
  return absl::BytesToHexString(
      *rc::gen::container<std::string>(bytes, rc::gen::arbitrary<char>()));
}

std::string AnyPath() {
  return absl::StrJoin(
      *rc::gen::container<std::vector<std::string>>(
          rc::gen::element<std::string>("a", ".a", "a..b", ".", "")),
      "/");
}

RC_GTEST_PROP(DownloadRecordTest, ReadsWhatTheHubWrites, (uint32_t seconds)) {
  const std::string commit = AnyHex(20);
  const std::string etag = AnyHex(*rc::gen::element<size_t>(0, 16, 20, 32));
  const std::string end = *rc::gen::element<std::string>("\n", "\r\n", " \r");
  const std::string text =
      absl::StrCat(commit, end, " ", etag, end, seconds, ".5", end);
  const DownloadRecord written{commit, etag, seconds + 0.5};
  RC_ASSERT(ParseDownloadRecord(text) == written);
}

RC_GTEST_PROP(ManifestTest, ReadsEveryLayerAndRefusesEveryPrefix,
              (const std::vector<uint32_t>& sizes)) {
  std::vector<std::string> digests;
  std::vector<std::string> layers;
  for (const uint32_t size : sizes) {
    digests.push_back("sha256:" + AnyHex(32));
    layers.push_back(absl::StrCat(
        R"({")",
        *rc::gen::element<std::string>("digest", "Digest", "dige\\u017ft"),
        R"(":")", digests.back(), R"(","size":)", size, "}"));
  }
  std::string json =
      absl::StrCat(R"({"layers":[)", absl::StrJoin(layers, ","), "]}");
  Budget budget({});
  const auto blobs = ParseManifest(AsBytes(json), budget);
  RC_ASSERT(blobs.ok() && blobs->size() == sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i)
    RC_ASSERT((*blobs)[i].digest == digests[i] && (*blobs)[i].size == sizes[i]);
  json.resize(*rc::gen::inRange<size_t>(0, json.size()));
  RC_ASSERT(!ParseManifest(AsBytes(json), budget).ok());
}

RC_GTEST_PROP(DescriptorTest, IsUnsafeExactlyIfItLeavesTheStore,
              (bool by_digest, bool by_path, bool ollama)) {
  const std::string hex = AnyHex(32);
  const BlobDescriptor blob{
      .digest = absl::StrCat("sha256:", by_digest ? AnyPath() + "/" : "", hex),
      .paths = {
          absl::StrCat("a", AnyPath(), by_path ? "/../" : "/", AnyPath())}};
  Findings findings;
  const auto path = CheckDescriptor(
      blob, ollama ? StoreKind::kOllama : StoreKind::kOci, findings);
  RC_ASSERT(path.has_value() != by_digest);
  RC_ASSERT(findings.verdict() ==
            (by_digest || by_path ? Verdict::kUnsafe : Verdict::kOk));
}

}  // namespace
}  // namespace tensorgate
