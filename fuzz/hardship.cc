#include "fuzz/hardship.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/rules/common.h"
#include "base/status_macros.h"
#include "fuzz/bundle.h"
#include "fuzz/heap_meter.h"
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "fuzz/random.h"
#include "fuzz/report_oracle.h"
#include "kernels/crc32.h"
#include "loaders/load.h"

namespace tensorgate::fuzz {
namespace {

// Windows, decompressors and findings, whose sizes no file chooses.
constexpr uint64_t kUnbudgetedBytes = 3 << 20;

// Fails the read at which `countdown` passes zero.
class FailingSource final : public Source {
 public:
  FailingSource(std::shared_ptr<const Source> source, int64_t& countdown)
      : source_(std::move(source)), countdown_(&countdown) {}

  uint64_t size() const override { return source_->size(); }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    if ((*countdown_)-- == 0) return Fault(rules::kIoError, "a failed read");
    return source_->ReadAt(offset, out);
  }

  std::shared_ptr<const Source> source_;
  int64_t* countdown_;
};

class FailingResolver final : public Resolver {
 public:
  FailingResolver(const Resolver& files, int64_t& countdown)
      : files_(&files), countdown_(&countdown) {}

  OpenedFile Wrap(OpenedFile file) const {
    file.source = std::make_shared<FailingSource>(file.source, *countdown_);
    return file;
  }

 private:
  absl::StatusOr<OpenedFile> OpenChecked(std::string_view path) const override {
    ASSIGN_OR_RETURN(OpenedFile file, files_->Open(path));
    return Wrap(std::move(file));
  }

  const Resolver* files_;
  int64_t* countdown_;
};

void LoseOneRead(ByteSpan bytes, std::string_view name, Random& random) {
  auto countdown = static_cast<int64_t>(random.AnyMagnitude(6));
  const Bundle bundle = SplitBundle(bytes, name);
  const FailingResolver files(bundle.siblings, countdown);
  const FileReport report = Load(files.Wrap(bundle.main), files, FuzzOptions(),
                                 {.verify_payloads = true})
                                .report;
  CheckReport(report);
  FUZZ_CHECK(countdown >= 0 || report.verdict != Verdict::kOk);
}

bool IsOverLimit(const FileReport& report) {
  return std::ranges::count(report.findings, &rules::kOverLimit,
                            &Finding::rule) > 0;
}

Limits WithOneLowered(Random& random) {
  Limits limits = kLimits;
  // Memory is charged in the most places, so it gets the most turns.
  const auto field = random.OneIn(3) ? random.Pick(AllLimits()).field
                                     : &Limits::max_memory_bytes;
  limits.*field =
      random.AnyMagnitude(field == &Limits::max_memory_bytes ? 17 : 6);
  return limits;
}

void LowerOneLimit(ByteSpan bytes, std::string_view name,
                   const FileReport& usual, Random& random) {
  OpenOptions options = FuzzOptions();
  options.limits = WithOneLowered(random);
  FileReport report;
  const uint64_t peak =
      MeasureHeap([&] {
        report = LoadBundle(bytes, name, options, /*check=*/true).report;
      }).peak_bytes;
  CheckReport(report);
  // A vector that grows holds its old and its new elements for a moment.
  FUZZ_CHECK(peak <= 2 * options.limits.max_memory_bytes + kUnbudgetedBytes,
             peak, " bytes under a budget of ",
             options.limits.max_memory_bytes);
  FUZZ_CHECK(report.verdict != Verdict::kOk || usual.verdict == Verdict::kOk,
             "a lower limit hid a fault");
  FUZZ_CHECK(usual.verdict != Verdict::kOk || report.verdict == Verdict::kOk ||
                 IsOverLimit(report),
             "a lower limit was reported as a fault of the file");
}

}  // namespace

void ExerciseUnderHardship(ByteSpan bytes, std::string_view name,
                           const FileReport& usual) {
  Random random(Crc32(bytes));
  if (random.OneIn(4)) {
    LoseOneRead(bytes, name, random);
  } else {
    LowerOneLimit(bytes, name, usual, random);
  }
}

}  // namespace tensorgate::fuzz
