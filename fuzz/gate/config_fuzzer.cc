// Oracles: in valid JSON, the search finds the strings and the keys above them
// that a full parse does, and a saved tokenizer's shortcut misses none of them;
// what is reported of any text is printable.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "parsers/json/json_reader.h"
#include "parsers/json/string_search.h"
#include "validators/configuration.h"

namespace tensorgate::fuzz {
namespace {

// The text, the offset, whether it is a key, and the outermost key.
using Strings =
    std::vector<std::tuple<std::string, uint64_t, bool, std::string>>;

absl::Status Parse(JsonReader& json, std::optional<std::string_view> outer,
                   Strings& strings) {
  if (json.Peek() == '[')
    return json.ReadArray("a list",
                          [&] { return Parse(json, outer, strings); });
  if (json.Peek() == '{') {
    return json.ReadObject("an object", [&](std::string_view key, uint64_t at) {
      strings.emplace_back(key, at, true, outer.value_or(key));
      return Parse(json, outer.value_or(key), strings);
    });
  }
  if (json.Peek() != '"') return json.SkipValue().status();
  const uint64_t at = json.offset();
  ASSIGN_OR_RETURN(const std::string_view text, json.ReadString("a string"));
  strings.emplace_back(text, at, false, outer.value_or(""));
  return absl::OkStatus();
}

void Compare(ByteSpan text) {
  Strings found;
  bool names_vocab = false;
  ForEachJsonString(Cursor(text), [&](const JsonString& string) {
    found.emplace_back(string.text, string.offset, string.is_key,
                       string.outer_key);
    names_vocab |=
        string.is_value && string.last_key == "vocab" && !string.text.empty();
  });
  Arena arena;
  Budget budget(kLimits);
  JsonReader json(Cursor(text), arena, budget);
  Strings parsed;
  if (!Parse(json, std::nullopt, parsed).ok() || !json.ExpectEnd().ok()) return;
  FUZZ_CHECK(found == parsed, AsText(text));
  Findings findings;
  CheckConfiguration("tokenizer.json", text, findings);
  FUZZ_CHECK(findings.list().empty() != names_vocab, AsText(text));
}

void CheckUnderEachName(ByteSpan text) {
  for (const char* name :
       {"config.json", "modules.json", "model_index.json", "tokenizer.json",
        "tokenizer_config.json", "special_tokens_map.json"}) {
    Findings findings;
    CheckConfiguration(name, text, findings);
    CheckReport({.verdict = findings.verdict(), .findings = findings.list()});
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Compare({data, size});
  tensorgate::fuzz::CheckUnderEachName({data, size});
  return 0;
}
