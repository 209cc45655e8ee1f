#ifndef TENSORGATE_VALIDATORS_CHAT_TEMPLATE_H_
#define TENSORGATE_VALIDATORS_CHAT_TEMPLATE_H_

#include <optional>
#include <string>
#include <string_view>

#include "base/findings.h"

namespace tensorgate {

// The first piece of a Jinja template's code that reaches for Python's
// internals. This is a lint: a template can compute a name that it misses.
std::optional<std::string> FindPythonInternals(std::string_view jinja);

// `holder` is the subject of the finding's sentence, such as "the file".
void NoteChatTemplate(std::string_view jinja, std::string_view holder,
                      Place place, Findings& findings);
void LintChatTemplate(std::string_view jinja, std::string_view holder,
                      Place place, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CHAT_TEMPLATE_H_
