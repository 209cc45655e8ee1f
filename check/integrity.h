#ifndef TENSORGATE_CHECK_INTEGRITY_H_
#define TENSORGATE_CHECK_INTEGRITY_H_

#include <span>

#include "check/entry.h"
#include "check/expected_digests.h"
#include "check/hashed_files.h"
#include "tensorgate/check.h"

namespace tensorgate {

// Hashes each file that has an expected digest. It also computes `own_hash` for
// each entry of an inventory and, if `hashes_selected`, for each file that the
// globs let through. Adds to the entries what that showed, what was left
// unverified, and which files have changed since the check first opened them.
void VerifyDigests(std::span<Entry> entries, const ExpectedDigests& expected,
                   const CheckOptions& options, Hash own_hash,
                   bool hashes_selected, unsigned threads, HashedFiles& hashed);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_INTEGRITY_H_
