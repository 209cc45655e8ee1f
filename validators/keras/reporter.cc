#include "validators/keras/reporter.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/keras.h"
#include "base/rules/pickle.h"
#include "tensorgate/text.h"

namespace tensorgate::keras {

Finding Reporter::About(const Rule& rule, std::string_view predicate,
                        const JsonNode& at) const {
  Finding finding{.rule = &rule,
                  .severity = rule.severity,
                  .message = absl::StrCat(what_, " ", predicate)};
  // A member that is absent has the offset zero, where only the root lies.
  if (has_offsets_ && at.offset != 0) finding.offset = at.offset;
  return finding;
}

void Reporter::Add(const Rule& rule, std::string_view predicate,
                   const JsonNode& at) {
  scan_.findings.Add(About(rule, predicate, at));
}

void Reporter::AddName(const Rule& rule, std::string_view kind,
                       std::string_view name, const JsonNode& at) {
  // The rule is part of the key, so that a milder finding hides no graver one.
  if (reported_.size() < Findings::kMaxGlobals &&
      !reported_.insert(absl::StrCat(rule.id, " ", name)).second)
    return;
  const std::string names = absl::StrCat("names the ", kind, " ", Quote(name));
  if (std::ranges::count(scan_.options.allow_globals, name) > 0)
    return Add(rules::kPickleAdmitted, names + ", which was admitted unchecked",
               at);
  Finding finding = About(rule,
                          names + (&rule == &rules::kKerasCustomObject
                                       ? ", which is not part of Keras"
                                       : ", which is not on the allow-list"),
                          at);
  finding.globals.emplace_back(name);
  scan_.findings.Add(std::move(finding));
}

}  // namespace tensorgate::keras
