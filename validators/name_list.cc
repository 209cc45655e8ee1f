#include "validators/name_list.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/pickle.h"
#include "tensorgate/text.h"

namespace tensorgate {

void RefuseUnlessAdmitted(const Rule& rule, const UnlistedName& name,
                          const ScanContext& scan) {
  const std::string subject =
      absl::StrCat("the ", name.kind, " ", Quote(name.global), " ");
  if (std::ranges::count(scan.options.allow_globals, name.global) > 0) {
    return scan.findings.Add(rules::kPickleAdmitted,
                             subject + "was admitted unchecked", name.place);
  }
  Finding finding =
      ToFinding(Fault(rule, absl::StrCat(subject, name.why), name.place));
  finding.globals = {std::string(name.global)};
  scan.findings.Add(std::move(finding));
}

}  // namespace tensorgate
