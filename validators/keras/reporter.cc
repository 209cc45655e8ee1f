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
  // --allow-global takes only names with a module, so a custom object gets one
  // that cannot be imported.
  const bool is_custom = &rule == &rules::kKerasCustomObject;
  std::string global = absl::StrCat(is_custom ? "keras.custom." : "", name);
  std::string says = absl::StrCat("names the ", kind, " ", Quote(name));
  if (std::ranges::count(scan_.options.allow_globals, global) > 0) {
    return Add(rules::kPickleAdmitted, says + ", which was admitted unchecked",
               at);
  }
  says += is_custom ? ", which is not part of Keras; to admit it, name it " +
                          Quote(global)
                    : ", which is not on the allow-list";
  Finding finding = About(rule, says, at);
  if (!global.ends_with('.')) finding.globals.push_back(std::move(global));
  scan_.findings.Add(std::move(finding));
}

}  // namespace tensorgate::keras
