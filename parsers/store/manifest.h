// The manifests and indexes of OCI image layouts, and Ollama's manifests, which
// have the same shape. Each names blobs by descriptors:
//
//   manifest    {"config": DESCRIPTOR, "layers": [DESCRIPTOR, ...]}
//   index       {"manifests": [DESCRIPTOR, ...]}
//   DESCRIPTOR  {"mediaType": "...", "digest": "sha256:HEX", "size": 5,
//                "annotations": {"org.cncf.model.filepath": "a/b", ...}}
#ifndef TENSORGATE_PARSERS_STORE_MANIFEST_H_
#define TENSORGATE_PARSERS_STORE_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

struct BlobDescriptor {
  enum class Role : uint8_t { kConfig, kLayer, kManifest };

  Role role = Role::kLayer;
  uint64_t offset = 0;
  std::string media_type;
  std::string digest;
  std::optional<uint64_t> size;
  // Where ModelPack's tools and ORAS write a layer when they unpack it.
  std::vector<std::string> paths;
  // What an index calls a manifest. It may be empty.
  std::string name;
};

// Returns the configuration, the layers and the manifests, in that order. Keys
// match in any case, as they do for the Go programs that read these files, so
// one that is there in two spellings is `json-schema`.
absl::StatusOr<std::vector<BlobDescriptor>> ParseManifest(ByteSpan json,
                                                          Budget& budget);

struct BlobDigest {
  std::string_view algorithm;
  std::string_view encoded;
};

// Splits "ALGORITHM:ENCODED", or Ollama's "sha256-HEX". Empty unless each half
// is a plain file name, and a SHA-256 or SHA-512 has the right number of hex
// digits. The result points into `text`.
std::optional<BlobDigest> ParseBlobDigest(std::string_view text);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_STORE_MANIFEST_H_
