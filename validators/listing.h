// Judges the listing of a remote place, which a stranger wrote.
#ifndef TENSORGATE_VALIDATORS_LISTING_H_
#define TENSORGATE_VALIDATORS_LISTING_H_

#include <cstdint>

#include "absl/status/status.h"
#include "base/findings.h"
#include "tensorgate/transport.h"

namespace tensorgate {

// Reports and removes the files that no folder could hold, and sorts the rest.
// Fails if the listing is of no use, or has more than `max_entries` files and
// folders.
absl::Status ValidateListing(RemoteListing& listing, uint64_t max_entries,
                             Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_LISTING_H_
