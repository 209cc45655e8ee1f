// Oracle: by the standard library's reckoning, a path that passes stays beneath
// the folder and out of hidden ones; and a path of plain names passes.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "fuzz/oracle.h"
#include "tensorgate/text.h"
#include "validators/onnx/data_files.h"

namespace tensorgate::fuzz {
namespace {

void CheckAccepted(std::string_view location) {
  FUZZ_CHECK(location.find_first_of(std::string_view("\\\0", 2)) ==
             std::string_view::npos);
  FUZZ_CHECK(!absl::StrContains(location, "_ORT_MEM_ADDR_"));
  const std::string normal = std::filesystem::path(location).lexically_normal();
  FUZZ_CHECK(!normal.starts_with('#'), Quote(location));
  const std::string joined =
      (std::filesystem::path("/models/m/") / location).lexically_normal();
  FUZZ_CHECK(
      joined.starts_with("/models/m/") && !absl::StrContains(joined, "/."),
      Quote(location));
}

void Exercise(std::string_view location) {
  const absl::Status status = onnx::CheckLocation(location);
  if (status.ok()) return CheckAccepted(location);
  FUZZ_CHECK(
      RuleOf(status) != nullptr && RuleOf(status)->verdict == Verdict::kUnsafe,
      status.ToString());
  FUZZ_CHECK(std::ranges::none_of(status.message(), absl::ascii_iscntrl));
  const bool plain =
      absl::ascii_isalnum(location.front()) &&
      !absl::StrContains(location, "/.") &&
      std::ranges::all_of(location, [](char c) {
        return absl::ascii_isalnum(c) || absl::StrContains("./- ", c);
      });
  FUZZ_CHECK(!plain, Quote(location));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
