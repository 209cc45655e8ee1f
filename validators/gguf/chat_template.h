#ifndef TENSORGATE_VALIDATORS_GGUF_CHAT_TEMPLATE_H_
#define TENSORGATE_VALIDATORS_GGUF_CHAT_TEMPLATE_H_

#include <optional>
#include <string>
#include <string_view>

#include "base/findings.h"
#include "parsers/gguf/arrays.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

// The first piece of a Jinja template's code that reaches for Python's
// internals. This is a lint: a template can compute a name that it misses.
std::optional<std::string> FindPythonInternals(std::string_view jinja);

// Reports and lints whatever chat templates `entry` holds.
void CheckChatTemplates(const GgufArrays& arrays, const GgufEntry& entry,
                        Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_CHAT_TEMPLATE_H_
