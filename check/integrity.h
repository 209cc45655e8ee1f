#ifndef TENSORGATE_CHECK_INTEGRITY_H_
#define TENSORGATE_CHECK_INTEGRITY_H_

#include <span>

#include "check/entry.h"
#include "check/expected_digests.h"
#include "check/tracked_files.h"
#include "tensorgate/check.h"

namespace tensorgate {

// Hashes each file that has an expected digest once, on `threads` threads, and
// adds to the entries what that showed, what was left unverified, and which
// files have changed since the check first opened them.
void VerifyDigests(std::span<Entry> entries, const ExpectedDigests& expected,
                   const CheckOptions& options, unsigned threads,
                   FileShares& shares);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_INTEGRITY_H_
