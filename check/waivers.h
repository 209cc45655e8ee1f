#ifndef TENSORGATE_CHECK_WAIVERS_H_
#define TENSORGATE_CHECK_WAIVERS_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "check/inventory.h"
#include "tensorgate/admit.h"

namespace tensorgate {

// Turns what a user asked for into the lock's waivers: sorted, and each bound
// to the hash of the file that has the finding.
absl::StatusOr<std::vector<Waiver>> BindWaivers(std::span<const Waiver> asked,
                                                const Inventory& inventory);

// Marks the findings that the waivers accept.
void ApplyWaivers(std::span<const Waiver> waivers, Inventory& inventory);

// The waivers that the remaining failures would need, without reasons.
std::vector<Waiver> MissingWaivers(const Inventory& inventory);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_WAIVERS_H_
