#ifndef TENSORGATE_CHECK_INTEGRITY_H_
#define TENSORGATE_CHECK_INTEGRITY_H_

#include <set>
#include <span>

#include "check/entry.h"
#include "check/expected_digests.h"
#include "check/hashed_files.h"
#include "tensorgate/check.h"

namespace tensorgate {

// What must be computed to compare a file with `expected`.
std::set<Hash> KindsFor(std::span<const ExpectedDigest> expected);

// Hashes each file that has an expected digest, and each entry of an inventory
// with `inventory_hash`, on `threads` threads. Adds to the entries what that
// showed, what was left unverified, and which files have changed since the
// check first opened them.
void VerifyDigests(std::span<Entry> entries, const ExpectedDigests& expected,
                   const CheckOptions& options, Hash inventory_hash,
                   unsigned threads, HashedFiles& hashed);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_INTEGRITY_H_
