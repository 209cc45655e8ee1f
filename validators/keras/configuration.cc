#include "validators/keras/configuration.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/keras.h"

namespace tensorgate {

void CheckKerasConfiguration(ByteSpan json, std::string_view what,
                             std::optional<uint64_t> offset,
                             const ScanContext& scan) {
  if (!absl::StrContains(AsText(json), "\"Lambda\"")) return;
  scan.findings.Add(rules::kKerasCode,
                    absl::StrCat(what, " holds a Lambda layer"), {offset});
}

void CheckKerasSavedMetadata(ByteSpan json, std::string_view what,
                             std::optional<uint64_t> offset,
                             const ScanContext& scan) {
  CheckKerasConfiguration(json, what, offset, scan);
}

}  // namespace tensorgate
