#include "base/fault.h"

#include <cerrno>
#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/utf8.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kRuleKey = "tensorgate/rule";
constexpr std::string_view kOffsetKey = "tensorgate/offset";
constexpr std::string_view kTensorKey = "tensorgate/tensor";
constexpr std::string_view kLocatedKey = "tensorgate/located";

std::optional<std::string> Payload(const absl::Status& status,
                                   std::string_view key) {
  const std::optional<absl::Cord> payload = status.GetPayload(key);
  if (!payload) return std::nullopt;
  return std::string(*payload);
}

absl::Status WithPath(std::string_view path, const Finding& finding,
                      absl::StatusCode code) {
  absl::Status status(code,
                      absl::StrCat(Escape(path), ": ", Describe(finding)));
  if (finding.rule != nullptr)
    status.SetPayload(kRuleKey, absl::Cord(finding.rule->id));
  status.SetPayload(kLocatedKey, absl::Cord());
  return status;
}

}  // namespace

std::string_view Shortened(std::string_view text) {
  return WholeCharacters(text, kLongestReported);
}

const Rule* RuleOf(const absl::Status& status) {
  const std::optional<std::string> id = Payload(status, kRuleKey);
  return id ? FindRule(*id) : nullptr;
}

absl::Status Fault(const Rule& rule, std::string_view message, Place place) {
  absl::Status status(rule.code, message);
  status.SetPayload(kRuleKey, absl::Cord(rule.id));
  return At(std::move(status), place);
}

absl::Status SystemFault(int error_number, std::string_view action) {
  absl::Status status = absl::ErrnoToStatus(error_number, action);
  if (error_number == EMFILE) {
    status = Reworded(
        status,
        absl::StrCat(status.message(), "; raise the limit with `ulimit -n`"));
  }
  status.SetPayload(kRuleKey, absl::Cord(rules::kIoError.id));
  return status;
}

absl::Status Truncated(std::string_view what, uint64_t missing, Place place) {
  return Fault(rules::kTruncated,
               absl::StrCat("truncated: ", what, " runs ",
                            Count(missing, "byte"), " past the end"),
               place);
}

absl::Status Placed(absl::Status fault, const Place& place) {
  if (place.offset && !fault.GetPayload(kOffsetKey)) {
    fault.SetPayload(kOffsetKey,
                     absl::Cord(absl::AlphaNum(*place.offset).Piece()));
  }
  if (place.tensor && !fault.GetPayload(kTensorKey))
    fault.SetPayload(kTensorKey, absl::Cord(Shortened(*place.tensor)));
  return fault;
}

absl::Status Reworded(const absl::Status& status, std::string_view message) {
  absl::Status reworded(status.code(), message);
  status.ForEachPayload([&](std::string_view key, const absl::Cord& payload) {
    reworded.SetPayload(key, payload);
  });
  return reworded;
}

absl::Status Within(std::string_view context, const absl::Status& status) {
  return Reworded(status, absl::StrCat(context, ": ", status.message()));
}

Finding ToFinding(const absl::Status& status) {
  const Rule* rule = RuleOf(status);
  if (rule == nullptr) rule = &rules::kInternalError;
  Finding finding{.rule = rule,
                  .severity = rule->severity,
                  .message = std::string(status.message()),
                  .tensor = Payload(status, kTensorKey)};
  if (uint64_t offset = 0;
      absl::SimpleAtoi(Payload(status, kOffsetKey).value_or(""), &offset)) {
    finding.offset = offset;
  }
  return finding;
}

absl::Status Located(std::string_view path, const absl::Status& status) {
  if (status.ok() || status.GetPayload(kLocatedKey)) return status;
  Finding finding = ToFinding(status);
  finding.rule = RuleOf(status);
  return WithPath(path, finding, status.code());
}

absl::Status Located(std::string_view path, const Finding& finding) {
  return WithPath(path, finding, finding.rule->code);
}

}  // namespace tensorgate
