#ifndef TENSORGATE_VALIDATORS_UNLISTED_NAME_H_
#define TENSORGATE_VALIDATORS_UNLISTED_NAME_H_

#include <string_view>

#include "base/fault.h"
#include "base/scan_context.h"
#include "tensorgate/rule.h"

namespace tensorgate {

// An operator or a class that a model's program uses, and no allow-list has.
struct UnlistedName {
  // For the message: "operator".
  std::string_view kind;
  // As --allow-global takes it, so with a dot.
  std::string_view global;
  Place place;
  std::string_view why = "is not on the allow-list";
};

// Reports it under `rule`, or with a note if the user has admitted it.
void RefuseUnlessAdmitted(const Rule& rule, const UnlistedName& name,
                          const ScanContext& scan);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_UNLISTED_NAME_H_
