#ifndef TENSORGATE_VALIDATORS_SIGNATURE_SIGNED_FILES_H_
#define TENSORGATE_VALIDATORS_SIGNATURE_SIGNED_FILES_H_

#include <functional>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "parsers/signature/statement.h"
#include "validators/checksum.h"

namespace tensorgate {

struct SignedFiles {
  Hash hash = Hash::kSha256;
  // For Hash::kShards.
  Sharding sharding;
  // By path, in hex. A model of one file has the path ".".
  std::map<std::string, std::string, std::less<>> digests;
};

// Checks that a statement agrees with itself, and gives one digest for each
// file. Fails with `bad-signature` or `unsupported-signature`.
absl::StatusOr<SignedFiles> CheckStatement(const SignedStatement& statement);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_SIGNATURE_SIGNED_FILES_H_
