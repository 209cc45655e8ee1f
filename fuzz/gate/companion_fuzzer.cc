// The input is a file's name on one line, and then its bytes. Oracles: what is
// reported is printable, and a file with findings has a format; Python's
// grammar takes the JSON that the strict reader takes, and more only where the
// two are known to differ.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "parsers/json/json_reader.h"
#include "parsers/json/python_json.h"
#include "validators/companion.h"

namespace tensorgate::fuzz {
namespace {

void CompareGrammars(std::string_view text) {
  Arena arena;
  Budget budget(kLimits);
  const absl::Status python = ScanPythonJson(AsBytes(text), budget);
  JsonReader reader(Cursor(AsBytes(text)), arena, budget);
  absl::Status strict = reader.SkipValue().status();
  if (strict.ok()) strict = reader.ExpectEnd();
  if (strict.ok() && IsUtf8(text)) {
    FUZZ_CHECK(python.ok() || absl::StrContains(python.message(), "digits,"),
               python.ToString());
  } else if (python.ok() && RuleOf(strict) != &rules::kJsonSchema) {
    FUZZ_CHECK(absl::StrContains(text, "NaN") ||
                   absl::StrContains(text, "Infinity") ||
                   absl::StrContains(strict.message(), "surrogate"),
               strict.ToString());
  }
}

void Fuzz(std::string_view input) {
  const std::string_view name = Before(input, '\n');
  const std::string_view content = DropPrefix(input, name.size() + 1);
  Findings findings;
  const std::string_view format = CheckCompanion(
      {std::string(name), std::make_shared<MemorySource>(AsBytes(content))},
      kLimits, findings);
  CheckReport({.verdict = findings.verdict(), .findings = findings.list()});
  FUZZ_CHECK(findings.list().empty() || !format.empty());
  CompareGrammars(content);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Fuzz(tensorgate::AsText({data, size}));
  return 0;
}
