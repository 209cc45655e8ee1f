// Check() of a remote folder whose listing has any names. The input is a bundle
// whose first file is model.onnx. Oracles: no path that could leave the folder
// is fetched, or passes; no byte is fetched twice; keeping and reading ahead
// change no finding; and a check in which any one
// request fails does not pass.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "fuzz/bundle.h"
#include "fuzz/oracle.h"
#include "fuzz/remote/memory_transport.h"
#include "fuzz/report_oracle.h"
#include "tensorgate/remote.h"

namespace tensorgate::fuzz {
namespace {

using Files = std::map<std::string, std::string>;

bool CouldLeave(std::string_view path) {
  const std::string steps =
      absl::StrCat("/", absl::StrReplaceAll(path, {{"\\", "/"}}), "/");
  return steps.starts_with("//") || absl::StrContains(steps, "/../");
}

std::string Summary(const Report& report) {
  std::string text;
  for (const FileReport& file : report.files) {
    absl::StrAppend(&text, file.path, " ", Name(file.verdict), "\n");
    for (const Finding& finding : file.findings)
      absl::StrAppend(&text, finding.rule->id, "\n");
  }
  return text;
}

Report CheckThrough(const std::shared_ptr<MemoryTransport>& transport,
                    bool quick) {
  const Report report =
      Check(Remote("place", transport, {.max_scratch_bytes = 0}),
            {.open = {.limits = kLimits, .threads = 1}, .quick = quick});
  for (const FileReport& file : report.files) CheckReport(file);
  for (const MemoryTransport::Request& request : transport->requests)
    FUZZ_CHECK(!CouldLeave(request.path), Escape(request.path));
  return report;
}

void Exercise(std::string_view bundle) {
  constexpr size_t kMostFiles = 6;
  Files files;
  for (const auto& [name, bytes] : FilesOfBundle(bundle)) {
    if (files.size() < kMostFiles)
      files.emplace(files.empty() ? "model.onnx" : name, bytes);
  }
  const bool quick = bundle.size() % 2 == 1;
  const bool is_folder = bundle.size() % 3 != 0;
  const auto serve = [&] {
    auto transport = std::make_shared<MemoryTransport>(files);
    if (!is_folder) transport->StartAt("model.onnx");
    return transport;
  };

  const auto remote = serve();
  const Report report = CheckThrough(remote, quick);
  FUZZ_CHECK(!remote->HasRepeats());
  for (const auto& [path, bytes] : files)
    FUZZ_CHECK(!is_folder || !report.ok() || !CouldLeave(path));

  const auto local = serve();
  local->listing.is_local = true;
  const std::string direct = Summary(CheckThrough(local, quick));
  FUZZ_CHECK(direct == Summary(report), Escape(direct));

  if (remote->requests.empty()) return;
  const auto failing = serve();
  failing->before = [left = bundle.size() % remote->requests.size()](
                        const MemoryTransport::Request&) mutable {
    return left-- == 0 ? absl::UnavailableError("\x1b") : absl::OkStatus();
  };
  FUZZ_CHECK(!CheckThrough(failing, quick).ok());
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
