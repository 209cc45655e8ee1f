// Rules: the stable names of everything that tensorgate can say about a file.
#ifndef TENSORGATE_RULE_H_
#define TENSORGATE_RULE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"

namespace tensorgate {

// In rising order: a file's verdict is the highest of its findings'.
enum class Verdict : uint8_t { kOk, kUnchecked, kInvalid, kUnsafe };

// A finding is an error exactly when its verdict is not kOk.
enum class Severity : uint8_t { kNote, kWarning, kError };

std::string_view Name(Verdict verdict);
std::string_view Name(Severity severity);

struct Rule {
  std::string_view id;
  Severity severity;
  Verdict verdict;
  // The code of a status that fails under this rule.
  absl::StatusCode code;
  // Whether Open() refuses a file that breaks the rule.
  bool refuses_model;
  // What the rule means and what to do next, in a few sentences.
  std::string_view explanation;
};

// Every rule, sorted by id.
std::span<const Rule* const> AllRules();

// Null if there is no such rule.
const Rule* FindRule(std::string_view id);

// The rule that a status failed under. Null for success, and for errors that
// are not about a file, such as a bad argument or a closed model.
const Rule* RuleOf(const absl::Status& status);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_RULE_H_
