// The kinds of row in the rule table. Each ties severity, verdict and status
// code together, so that they cannot disagree.
#ifndef TENSORGATE_BASE_RULES_DEFINE_H_
#define TENSORGATE_BASE_RULES_DEFINE_H_

#include <string_view>

#include "absl/status/status.h"
#include "tensorgate/rule.h"

namespace tensorgate::rules {

using Code = absl::StatusCode;

constexpr Rule Note(std::string_view id, std::string_view explanation) {
  return {id,    Severity::kNote, Verdict::kOk, Code::kUnimplemented,
          false, explanation};
}

constexpr Rule Warning(std::string_view id, std::string_view explanation) {
  return {id,    Severity::kWarning, Verdict::kOk, Code::kUnimplemented,
          false, explanation};
}

// What was understood can still be read.
constexpr Rule Unchecked(std::string_view id, Code code,
                         std::string_view explanation) {
  return {id, Severity::kError, Verdict::kUnchecked, code, false, explanation};
}

constexpr Rule Invalid(std::string_view id, Code code,
                       std::string_view explanation) {
  return {id, Severity::kError, Verdict::kInvalid, code, true, explanation};
}

// Invalid, but only the reads that touch the damage fail.
constexpr Rule Damaged(std::string_view id, Code code,
                       std::string_view explanation) {
  return {id, Severity::kError, Verdict::kInvalid, code, false, explanation};
}

// Another loader would run code. We run nothing, so the tensors can be read.
constexpr Rule RunsCode(std::string_view id, std::string_view explanation) {
  return {id,    Severity::kError, Verdict::kUnsafe, Code::kPermissionDenied,
          false, explanation};
}

// Another loader would reach outside the model's folder.
constexpr Rule Escapes(std::string_view id, std::string_view explanation) {
  return {id,   Severity::kError, Verdict::kUnsafe, Code::kPermissionDenied,
          true, explanation};
}

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_DEFINE_H_
