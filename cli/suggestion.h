#ifndef TENSORGATE_CLI_SUGGESTION_H_
#define TENSORGATE_CLI_SUGGESTION_H_

#include <span>
#include <string>
#include <string_view>

namespace tensorgate::cli {

// `; did you mean "check"?`, if one of the choices is close to what was typed.
// Otherwise empty.
std::string Suggestion(std::string_view typed,
                       std::span<const std::string> choices);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_SUGGESTION_H_
