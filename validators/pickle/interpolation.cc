// OmegaConf evaluates "${key}" and "${resolver:arguments}" whenever a value is
// read (omegaconf/grammar/OmegaConfGrammarParser.g4). Its own oc.coerce imports
// a class, oc.decode and oc.create evaluate their argument again, and many
// projects register `eval`.
#include "validators/pickle/interpolation.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/slice.h"

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kResolvers[] = {
    "now", "hydra", "oc.env", "oc.select", "oc.dict.keys", "oc.dict.values"};

}  // namespace

bool HasOnlyHarmlessResolvers(std::string_view text) {
  for (size_t start = text.find("${"); start != std::string_view::npos;
       start = text.find("${")) {
    text = DropPrefix(text, start + 2);
    const size_t end = text.find_first_of(":}$");
    // The name is itself computed, so any later colon may make it a resolver.
    if (ByteAt(text, end) == '$') return !absl::StrContains(text, ':');
    const std::string_view name = absl::StripAsciiWhitespace(Prefix(text, end));
    if (ByteAt(text, end) == ':' && std::ranges::count(kResolvers, name) == 0)
      return false;
  }
  return true;
}

}  // namespace tensorgate::pickle
