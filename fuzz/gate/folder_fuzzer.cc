// CheckAll over a small folder, where a file's verdict can be lowered: it may
// be skipped, or covered by a model that names it. The input is a bundle whose
// first file is model.onnx. Oracles: a file that is dangerous or undecided
// alone fails its folder, unless it is plain text that only imports; every
// report is well-formed; the model of a folder that passes opens; and the
// threads change nothing. A file that holds "->NAME" is made a link to NAME,
// and one that holds "/" a folder.
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/rules/pickle.h"
#include "fuzz/bundle.h"
#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "loaders/format_table.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::fuzz {
namespace {

namespace fs = std::filesystem;

bool IsPlainFileName(std::string_view name) {
  return !name.empty() && name.size() < 64 && name != "." && name != ".." &&
         std::ranges::all_of(
             name,
             [](char c) {
               return absl::ascii_isalnum(c) || c == '.' || c == '_' ||
                      c == '-';
             });
}

std::map<std::string, std::string_view> FilesOf(std::string_view bundle) {
  constexpr size_t kMostFiles = 6;
  std::map<std::string, std::string_view> files;
  for (auto [name, bytes] : FilesOfBundle(bundle)) {
    if (files.empty()) name = "model.onnx";
    if (IsPlainFileName(name) && files.size() < kMostFiles)
      files.emplace(name, bytes);
  }
  if (!files.empty() && files["model.onnx"].empty()) files.erase("model.onnx");
  return files;
}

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

void Create(const fs::path& path, std::string_view bytes) {
  std::string_view target = bytes;
  if (absl::ConsumePrefix(&target, "->") &&
      (IsPlainFileName(target) || target == "..")) {
    fs::create_symlink(target, path);
  } else if (bytes == "/") {
    fs::create_directory(path);
  } else {
    std::ofstream(path, std::ios::binary) << bytes;
  }
}

void Exercise(std::string_view bundle) {
  const fs::path folder =
      fs::temp_directory_path() / absl::StrCat("folder_fuzzer.", getpid());
  fs::remove_all(folder);
  fs::create_directory(folder);
  const std::map<std::string, std::string_view> files = FilesOf(bundle);
  for (const auto& [name, bytes] : files) Create(folder / name, bytes);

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
