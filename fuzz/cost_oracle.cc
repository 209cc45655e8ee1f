#include "fuzz/cost_oracle.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "fuzz/heap_meter.h"
#include "fuzz/inflation_counter.h"
#include "fuzz/oracle.h"
#include "loaders/load.h"
#include "tensorgate/tensorgate.h"
#include "writers/safetensors_plan.h"

namespace tensorgate::fuzz {
namespace {

enum Cost : uint8_t { kReads, kInflation, kAllocations, kOutput, kCosts };
constexpr std::string_view kCostNames[] = {"reads", "inflation", "allocations",
                                           "output"};
constexpr size_t kLevels = 20;

volatile size_t last_reached = 0;

// Any engine sees a function that has not run before.
template <size_t kIndex>
[[gnu::noinline]] void Reach() {
  last_reached = kIndex;
}

template <size_t... kIndex>
constexpr auto ReachFunctions(std::index_sequence<kIndex...>) {
  return std::array{&Reach<kIndex>...};
}

// The costs of the step that is running. A step that is far too costly ends at
// its next read, and not as a hang.
class Step {
 public:
  static void Run(std::string_view name, uint64_t input_bytes,
                  absl::FunctionRef<void()> work) {
    Step step(name, input_bytes);
    running_ = &step;
    const HeapUse heap = MeasureHeap(work);
    Add(kAllocations, 16 * heap.allocations);
    running_ = nullptr;
    step.SignalToEngine();
  }

  static void Add(Cost cost, uint64_t bytes) {
    if (running_ == nullptr) return;
    running_->costs_[cost] += bytes;
    running_->costs_[kInflation] = InflatedBytes() - running_->inflated_before_;
    running_->CheckBound(cost);
    running_->CheckBound(kInflation);
  }

 private:
  Step(std::string_view name, uint64_t input_bytes)
      : name_(name), input_bytes_(input_bytes) {}

  void CheckBound(Cost cost) const {
    FUZZ_CHECK(costs_[cost] <= 1024 * input_bytes_ + (64 << 20), "the ",
               kCostNames[cost], " of ", name_, " came to ", costs_[cost],
               " for an input of ", input_bytes_);
  }

  void SignalToEngine() const {
    static constexpr auto kReach =
        ReachFunctions(std::make_index_sequence<kCosts * kLevels>());
    for (size_t cost = 0; cost < kCosts; ++cost) {
      const size_t level =
          std::bit_width(costs_[cost] / (input_bytes_ + (32 << 10)));
      kReach[cost * kLevels + std::min(level, kLevels - 1)]();
    }
  }

  static inline Step* running_ = nullptr;
  const std::string_view name_;
  const uint64_t input_bytes_;
  const uint64_t inflated_before_ = InflatedBytes();
  std::array<uint64_t, kCosts> costs_ = {};
};

class CountedSource final : public WrappedSource {
 public:
  using WrappedSource::WrappedSource;

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    RETURN_IF_ERROR(inner().ReadAt(offset, out));
    Step::Add(kReads, out.size() + 512);
    return absl::OkStatus();
  }
};

OpenedFile Counted(OpenedFile file) {
  // As on a disk, a file is recognized under each of its names.
  file.stamp =
      FileStamp{.inode = reinterpret_cast<uintptr_t>(file.source.get())};
  file.source = std::make_shared<CountedSource>(std::move(file.source));
  return file;
}

class CountedResolver final : public Resolver {
 public:
  explicit CountedResolver(const Resolver& files) : files_(&files) {}

 private:
  absl::StatusOr<OpenedFile> OpenChecked(std::string_view path) const override {
    ASSIGN_OR_RETURN(OpenedFile file, files_->Open(path));
    return Counted(std::move(file));
  }

  const Resolver* files_;
};

class CountedSink final : public Sink {
 public:
  absl::Status Write(ByteSpan bytes) override {
    Step::Add(kOutput, bytes.size());
    return absl::OkStatus();
  }
};

void Print(const Value& value) {
  CountedSink sink;
  FUZZ_CHECK(WriteJson(value, sink).ok());
}

}  // namespace

LoadContext::Result CheckAtBoundedCost(const Bundle& bundle,
                                       uint64_t input_bytes,
                                       const OpenOptions& options) {
  LoadContext::Result result;
  Step::Run("checking", input_bytes, [&] {
    result = Load(Counted(bundle.main), CountedResolver(bundle.siblings),
                  options, {.verify_payloads = true});
    // JSON takes six bytes for a control character.
    for (const Finding& finding : result.report.findings) {
      Step::Add(kOutput,
                finding.message.size() +
                    6 * (finding.member.size() +
                         (finding.tensor ? finding.tensor->size() : 0)));
    }
  });
  return result;
}

void UseAtBoundedCost(const Model& model, uint64_t input_bytes) {
  Step::Run("listing", input_bytes, [&] {
    Print(model.metadata());
    for (const Tensor& tensor : model.tensors()) Print(tensor.name());
  });
  Step::Run("converting", input_bytes, [&] {
    std::vector<Tensor> carried;
    for (const Tensor& tensor : model.tensors()) {
      if (PlanTensor(tensor, std::nullopt).ok()) carried.push_back(tensor);
    }
    CountedSink sink;
    CheckNotInternal(WriteSafetensors(carried, sink));
  });
}

}  // namespace tensorgate::fuzz
