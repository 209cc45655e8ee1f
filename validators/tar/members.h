// The policy for a TAR archive's members. torch.load and NeMo unpack members to
// disk with Python's tarfile, and then open them by name.
#ifndef TENSORGATE_VALIDATORS_TAR_MEMBERS_H_
#define TENSORGATE_VALIDATORS_TAR_MEMBERS_H_

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "parsers/tar/walk.h"

namespace tensorgate {

class TarPolicy {
 public:
  TarPolicy(Budget& budget, Findings& findings)
      : budget_(budget), findings_(findings) {}

  // Takes the members in the file's order; their names must outlive it. Fails
  // if the next header cannot be found for certain, or over the budget.
  absl::Status Check(const TarMember& member);

 private:
  absl::Status CheckIsNew(const TarMember& member);

  Budget& budget_;
  Findings& findings_;
  absl::flat_hash_map<std::string_view, TarKind> kinds_;
};

// `tar --ignore-zeros` reads on after the block that ends an archive. Call this
// when the walk has reached that block.
absl::Status CheckTarPadding(TarWalk& walk, uint64_t file_size,
                             Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_TAR_MEMBERS_H_
