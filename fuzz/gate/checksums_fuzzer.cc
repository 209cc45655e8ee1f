// Oracle: what was read, written as `sha256sum --tag` writes it, reads the
// same.
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "fuzz/oracle.h"
#include "parsers/checksums/checksums.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::Budget budget(tensorgate::fuzz::kLimits);
  auto lines = tensorgate::ParseChecksums({data, size}, budget);
  tensorgate::fuzz::CheckNotInternal(lines.status());
  if (!lines.ok()) return 0;
  std::string text;
  for (auto& [name, sha256, exact_name] : *lines) {
    // A tagged line has only one reading.
    if (!exact_name.empty()) name = std::exchange(exact_name, "");
    FUZZ_CHECK(
        tensorgate::IsSha256(sha256) && sha256 == absl::AsciiStrToLower(sha256),
        sha256);
    absl::StrAppend(&text, "\\SHA256 (",
                    absl::StrReplaceAll(
                        name, {{"\\", "\\\\"}, {"\n", "\\n"}, {"\r", "\\r"}}),
                    ") = ", sha256, "\n");
  }
  tensorgate::Budget second_budget({});
  const auto again =
      tensorgate::ParseChecksums(tensorgate::AsBytes(text), second_budget);
  FUZZ_CHECK(again.ok() && *again == *lines, text);
  return 0;
}
