// Oracle: in valid JSON, the search finds the key where a full parse does.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "fuzz/oracle.h"
#include "parsers/json/json_reader.h"
#include "parsers/json/key_search.h"

namespace tensorgate::fuzz {
namespace {

constexpr std::string_view kKey = "auto_map";

absl::Status Parse(JsonReader& json, std::optional<uint64_t>& first) {
  if (json.Peek() == '[')
    return json.ReadArray("a list", [&] { return Parse(json, first); });
  if (json.Peek() != '{') return json.SkipValue().status();
  return json.ReadObject("an object",
                         [&](std::string_view key, uint64_t offset) {
                           if (key == kKey && !first) first = offset;
                           return Parse(json, first);
                         });
}

void Compare(ByteSpan text) {
  const std::optional<uint64_t> found = FindJsonKey(Cursor(text), kKey);
  Arena arena;
  Budget budget(kLimits);
  JsonReader json(Cursor(text), arena, budget);
  std::optional<uint64_t> parsed;
  const bool valid = Parse(json, parsed).ok() && json.ExpectEnd().ok();
  if (valid || parsed) FUZZ_CHECK(found == parsed, AsText(text));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Compare({data, size});
  return 0;
}
