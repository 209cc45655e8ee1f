// Checks, and their reports.
#include "c/report.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "c/boundary.h"
#include "c/options.h"
#include "tensorgate/remote.h"

namespace tensorgate::c {
namespace {

static_assert(TENSORGATE_UNSAFE == static_cast<int>(Verdict::kUnsafe) &&
              TENSORGATE_ERROR == static_cast<int>(Severity::kError));

class BytesTransport final : public Transport {
 public:
  BytesTransport(std::string name, ByteSpan bytes)
      : name_(std::move(name)), bytes_(bytes) {}

  absl::StatusOr<RemoteListing> List() override {
    const size_t slash = name_.rfind('/');
    const std::string step = name_.substr(slash + 1);
    return RemoteListing{.root = name_.substr(0, slash + 1),
                         .start = step,
                         .files = {{step, bytes_.size()}},
                         .is_local = true};
  }

  absl::Status Read(const std::string& /*path*/, uint64_t offset,
                    MutableByteSpan out) override {
    std::ranges::copy(bytes_.subspan(offset, out.size()), out.begin());
    return absl::OkStatus();
  }

 private:
  const std::string name_;
  const ByteSpan bytes_;
};

}  // namespace
}  // namespace tensorgate::c

using tensorgate::c::CheckIndex;
using tensorgate::c::CopyOut;
using tensorgate::c::Guarded;
using tensorgate::c::RequireAll;
using tensorgate::c::Translate;

tensorgate_report::tensorgate_report(tensorgate::Report checked)
    : report(std::move(checked)) {
  for (const tensorgate::FileReport& file : report.files) {
    std::vector<Texts>& of_file = texts.emplace_back();
    for (const tensorgate::Finding& finding : file.findings) {
      Texts& own = of_file.emplace_back(
          Texts{std::string(finding.rule->id), Describe(finding)});
      for (const std::string& name : finding.globals)
        own.globals.push_back(name.c_str());
      own.globals.push_back(nullptr);
    }
  }
}

tensorgate_error* tensorgate_check(const char* path,
                                   const tensorgate_check_options* options,
                                   tensorgate_report** report) {
  if (report != nullptr) *report = nullptr;
  return Guarded([&] {
    TENSORGATE_TRY(
        RequireAll({{"path", path}, {"report", static_cast<void*>(report)}}));
    tensorgate::CheckOptions own;
    TENSORGATE_TRY(Translate(options, own));
    *report = new tensorgate_report(tensorgate::Check(path, own));
    return absl::OkStatus();
  });
}

tensorgate_error* tensorgate_check_bytes(
    const char* name, const void* bytes, size_t size,
    const tensorgate_check_options* options, tensorgate_report** report) {
  if (report != nullptr) *report = nullptr;
  return Guarded([&] {
    TENSORGATE_TRY(RequireAll({{"name", name},
                               {"bytes", size > 0 ? bytes : ""},
                               {"report", static_cast<void*>(report)}}));
    tensorgate::CheckOptions own;
    TENSORGATE_TRY(Translate(options, own));
    const tensorgate::Remote file(
        name,
        std::make_shared<tensorgate::c::BytesTransport>(
            name,
            tensorgate::ByteSpan(static_cast<const uint8_t*>(bytes), size)),
        {.max_scratch_bytes = 0});
    *report = new tensorgate_report(tensorgate::Check(file, own));
    return absl::OkStatus();
  });
}

void tensorgate_report_free(tensorgate_report* report) { delete report; }

int tensorgate_report_verdict(const tensorgate_report* report) {
  return report == nullptr ? TENSORGATE_UNCHECKED
                           : static_cast<int>(report->report.verdict());
}

size_t tensorgate_report_file_count(const tensorgate_report* report) {
  return report == nullptr ? 0 : report->report.files.size();
}

tensorgate_error* tensorgate_report_file(const tensorgate_report* report,
                                         size_t index, tensorgate_file* file) {
  return Guarded([&] {
    TENSORGATE_TRY(
        CheckIndex(index, tensorgate_report_file_count(report), "file"));
    const tensorgate::FileReport& own = report->report.files[index];
    return CopyOut({.path = own.path.c_str(),
                    .format = own.format.c_str(),
                    .finding_count = own.findings.size(),
                    .tensor_count = own.tensor_count,
                    .verdict = static_cast<int>(own.verdict)},
                   file);
  });
}

tensorgate_error* tensorgate_report_finding(const tensorgate_report* report,
                                            size_t file_index, size_t index,
                                            tensorgate_finding* finding) {
  return Guarded([&] {
    TENSORGATE_TRY(
        CheckIndex(file_index, tensorgate_report_file_count(report), "file"));
    TENSORGATE_TRY(
        CheckIndex(index, report->texts[file_index].size(), "finding"));
    const tensorgate::Finding& own =
        report->report.files[file_index].findings[index];
    const tensorgate_report::Texts& texts = report->texts[file_index][index];
    return CopyOut({.rule = texts.rule.c_str(),
                    .message = texts.message.c_str(),
                    .offset = own.offset.value_or(UINT64_MAX),
                    .globals = texts.globals.data(),
                    .severity = static_cast<int>(own.severity)},
                   finding);
  });
}
