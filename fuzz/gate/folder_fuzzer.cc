// CheckAll over a small folder, where a file's verdict can be lowered: it may
// be skipped, or covered by a model that names it. The input is a bundle whose
// first file is model.onnx. Oracles: a file that is dangerous or undecided
// alone fails its folder, unless it is plain text that only imports; every
// report is well-formed; the model of a folder that passes opens; and the
// threads change nothing.
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "base/rules/pickle.h"
#include "fuzz/gate/bundle_on_disk.h"
#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "loaders/format_table.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::fuzz {
namespace {

namespace fs = std::filesystem;

bool MayBeDismissed(const Finding& finding, bool is_unnamed_text) {
  const Rule* rule = finding.rule;
  if (rule == &rules::kPickleGlobal || rule == &rules::kPickleMisuse ||
      rule == &rules::kPolyglot)
    return is_unnamed_text || rule->verdict == Verdict::kOk;
  if (rule == &rules::kPickleComputedGlobal)
    return is_unnamed_text && absl::StrContains(finding.message, "EXT");
  return rule->verdict != Verdict::kUnsafe && rule != &rules::kOverLimit &&
         rule != &rules::kTwoModels;
}

std::string Summary(const Report& report) {
  std::string text;
  for (const FileReport& file : report.files) {
    absl::StrAppend(&text, file.path, " ", Name(file.verdict), "\n");
    for (const Finding& finding : file.findings)
      absl::StrAppend(&text, Describe(finding), "\n");
  }
  return text;
}

void Exercise(std::string_view bundle) {
  const fs::path folder =
      fs::temp_directory_path() / absl::StrCat("folder_fuzzer.", getpid());
  const NamedFiles files = FilesOf(bundle, "model.onnx");
  WriteFolder(folder, files);

  CheckOptions options{.open = {.limits = kLimits, .threads = 1}};
  // Naming the folder itself, or none that exists, allows nothing more.
  if (bundle.size() % 2 == 1) options.open.roots = {folder, folder / "no/such"};
  const Report report = Check(folder, options);
  const absl::Status opened =
      Open(folder / "model.onnx", options.open).status();
  CheckNotInternal(opened);
  for (const FileReport& file : report.files) CheckReport(file);
  if (report.verdict() == Verdict::kOk) {
    FUZZ_CHECK(opened.ok() || !fs::is_regular_file(folder / "model.onnx"),
               opened.ToString());
    for (const auto& [name, bytes] : files) {
      // A link is judged as the file that it leads to.
      if (fs::is_symlink(folder / name)) continue;
      const bool is_unnamed_text = !HasModelExtension(name) &&
                                   IsText(bytes.substr(0, Probe::kHeadBytes));
      for (const FileReport& alone : Check(folder / name, options).files) {
        for (const Finding& finding : alone.findings)
          FUZZ_CHECK(MayBeDismissed(finding, is_unnamed_text), name, ": ",
                     Describe(finding));
      }
    }
  }
  options.open.threads = 3;
  FUZZ_CHECK(Summary(Check(folder, options)) == Summary(report));
  fs::remove_all(folder);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
