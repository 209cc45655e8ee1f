#include "base/region.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"

namespace tensorgate {

void Origin::Report(const Rule& rule, std::string_view message,
                    std::optional<uint64_t> offset, Findings& findings) const {
  Report({.rule = &rule, .message = std::string(message), .offset = offset},
         findings);
}

void Origin::Report(Finding finding, Findings& findings) const {
  finding.severity = finding.rule->severity;
  if (!label.empty())
    finding.message = absl::StrCat(label, ": ", finding.message);
  if (!has_file_offsets) finding.offset.reset();
  findings.Add(std::move(finding));
}

absl::Status Origin::Locate(const absl::Status& status) const {
  if (status.ok()) return status;
  const absl::Status placed =
      has_file_offsets ? status
                       : Fault(*ToFinding(status).rule, status.message());
  return label.empty() ? placed : Within(label, placed);
}

absl::Status CheckNesting(int depth) {
  constexpr int kMaxNesting = 6;
  if (depth <= kMaxNesting) return absl::OkStatus();
  return Fault(rules::kNestedArchive,
               absl::StrCat("archives and saves are nested more than ",
                            kMaxNesting, " deep"));
}

Region Region::Inner(const Source& inner, uint64_t offset, uint64_t length,
                     std::string_view label) const {
  return {&inner,
          offset,
          offset + length,
          {absl::StrCat(origin.label, origin.label.empty() ? "" : ", ", label),
           origin.has_file_offsets && &inner == source},
          depth + 1};
}

}  // namespace tensorgate
