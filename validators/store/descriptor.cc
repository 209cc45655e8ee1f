#include "validators/store/descriptor.h"

#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "tensorgate/text.h"
#include "validators/containment.h"

namespace tensorgate {
namespace {

// A tool that unpacks a layer joins its path to the destination. A hidden name
// is harmless, and repositories have ".gitattributes".
void CheckPaths(const BlobDescriptor& blob, Findings& findings) {
  for (const std::string& path : blob.paths) {
    if (CheckMemberName(path, blob.offset).ok()) continue;
    findings.Add(rules::kUnsafePath,
                 absl::StrCat("the layer ", Quote(path),
                              " would be unpacked outside the model's folder"),
                 {blob.offset});
  }
}

// Ollama joined a digest to its folder without looking at it (CVE-2024-37032).
bool CouldLeaveStore(std::string_view digest) {
  return digest.find_first_of("/\\") != std::string_view::npos ||
         absl::StrContains(digest, "..");
}

}  // namespace

std::optional<std::string> CheckDescriptor(const BlobDescriptor& blob,
                                           StoreKind store,
                                           Findings& findings) {
  CheckPaths(blob, findings);
  const auto report = [&](const Rule& rule, std::string_view problem) {
    findings.Add(rule,
                 absl::StrCat("the digest ", Quote(blob.digest), " ", problem),
                 {blob.offset});
  };
  const std::optional<BlobDigest> digest = ParseBlobDigest(blob.digest);
  if (!digest) {
    if (CouldLeaveStore(blob.digest)) {
      report(rules::kUnsafePath, "is a path, which can lead out of the store");
    } else {
      report(rules::kBadDigest, "is malformed");
    }
    return std::nullopt;
  }
  if (store == StoreKind::kOllama) {
    if (digest->algorithm == "sha256")
      return absl::StrCat("blobs/sha256-", digest->encoded);
    report(rules::kBadDigest, "is not a SHA-256, which Ollama requires");
    return std::nullopt;
  }
  if (digest->algorithm != "sha256" && digest->algorithm != "sha512")
    report(rules::kUnknownDigest, "is of a kind that cannot be verified");
  return absl::StrCat("blobs/", digest->algorithm, "/", digest->encoded);
}

}  // namespace tensorgate
