// The input is the text of a program: an exported graph, a configuration of its
// weights, or TorchScript. It is zipped here, so that no CRC or length stops a
// mutation.
//
// Oracle: that of a whole model, and TorchScript that passes for declarations
// has no line that could start a method.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "parsers/torchscript/declarations.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

void RunAsExport(const std::string& text) {
  const std::string none = R"({"config":{}})";
  const std::vector<test::ZipEntry> members = {
      {"m/archive_format", "pt2"},
      {"m/archive_version", "0"},
      {"m/.data/version", "6"},
      {"m/models/model.json", text},
      {"m/data/weights/model_weights_config.json",
       text.starts_with(R"({"config")") ? text : none},
      {"m/data/weights/weight_0", std::string(24, '\1')},
      {"m/data/constants/model_constants_config.json", none},
      {"m/data/sample_inputs/model.pt", ""}};
  ExerciseModel(AsBytes(test::BuildZip(members).bytes), "model.pt2");
}

void RunAsScript(std::string_view text) {
  const auto ignore = [](std::string_view) {};
  if (!torchscript::ParseDeclarations(text, {ignore, ignore, ignore})) return;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    // A method needs parentheses, and the only others are in quotes.
    const std::vector<std::string_view> parts = absl::StrSplit(line, '"');
    for (size_t i = 0; i < parts.size(); i += 2) {
      FUZZ_CHECK(line.starts_with("class ") ||
                 !absl::StrContains(parts[i], '('));
    }
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(tensorgate::AsText({data, size}));
  tensorgate::fuzz::RunAsExport(text);
  tensorgate::fuzz::RunAsScript(text);
  return 0;
}
