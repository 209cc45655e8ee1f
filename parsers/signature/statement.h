// What an OpenSSF model signature signs: an in-toto statement that lists the
// model's files.
//
//   {"_type": "https://in-toto.io/Statement/v1",
//    "subject": [{"name": MODEL, "digest": {"sha256": HEX}}],
//    "predicateType": "https://model_signing/signature/v1.0",
//    "predicate": {
//      "serialization": {"method": "files" | "shards", "hash_type": HASH,
//                        "shard_size": N, "ignore_paths": [PATH, ...]},
//      "resources": [{"name": NAME, "digest": HEX}, ...]}}
//
// The signer may add keys of its own, so others are passed over.
#ifndef TENSORGATE_PARSERS_SIGNATURE_STATEMENT_H_
#define TENSORGATE_PARSERS_SIGNATURE_STATEMENT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

struct SignedResource {
  // A path, or with shards "PATH:START:END".
  std::string name;
  std::string digest;  // In hex.
};

struct SignedStatement {
  // The SHA-256 of the resources' digests, in hex.
  std::string root_digest;
  std::string hash_type;
  // Zero unless the files were hashed in shards.
  uint64_t shard_size = 0;
  std::vector<std::string> ignored_paths;
  std::vector<SignedResource> resources;
};

// Another kind of statement is `unsupported-signature`.
absl::StatusOr<SignedStatement> ParseSignedStatement(ByteSpan json,
                                                     Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_SIGNATURE_STATEMENT_H_
