// How every format that holds a program judges the names in it: operators of
// ONNX, TensorFlow, Core ML, OpenVINO and torch.export, and the classes that
// they use.
#ifndef TENSORGATE_VALIDATORS_NAME_LIST_H_
#define TENSORGATE_VALIDATORS_NAME_LIST_H_

#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/made_once.h"
#include "base/scan_context.h"
#include "tensorgate/rule.h"

namespace tensorgate {

// `Names` are separated by spaces.
template <const std::string_view& Names>
bool IsListed(std::string_view name) {
  using Set = absl::flat_hash_set<std::string_view>;
  const Set& listed = MadeOnce([] {
    const auto names = absl::StrSplit(Names, ' ', absl::SkipEmpty());
    return Set(names.begin(), names.end());
  });
  return listed.contains(name);
}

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

#endif  // TENSORGATE_VALIDATORS_NAME_LIST_H_
