#ifndef TENSORGATE_BASE_PARALLEL_H_
#define TENSORGATE_BASE_PARALLEL_H_

#include <cstddef>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tensorgate {

// `requested`, or for zero the processors this process may use, at most 8.
unsigned ThreadCount(unsigned requested);

// Runs task(0) to task(count - 1) on up to ThreadCount(threads) threads, this
// one included. No task starts after one fails, and the result is the failure
// with the lowest index. If no thread can be started, this one does it all.
// What a helper throws, which is a failed allocation or a callback's exception,
// is thrown again on this thread.
absl::Status ParallelFor(size_t count, unsigned threads,
                         absl::FunctionRef<absl::Status(size_t)> task);

// A share of the work on one batch. Batches count from zero, without gaps, and
// their tasks are listed in order.
struct PipelineTask {
  size_t batch;
  // Such tasks run one after the other.
  bool is_serial = false;
};

// Runs the tasks on up to ThreadCount(threads) helpers, and gives each finished
// batch to `deliver`, in order and on this thread. Batch b starts only after
// batch b - window was delivered. Failures are as in ParallelFor().
absl::Status RunPipeline(std::span<const PipelineTask> tasks, size_t window,
                         unsigned threads,
                         absl::FunctionRef<absl::Status(size_t task)> run,
                         absl::FunctionRef<absl::Status(size_t batch)> deliver);

// Runs deep recursion, since the caller's stack may be as small as 128 KiB.
// Returns false if there was no thread to run it on.
[[nodiscard]] bool RunOnLargeStack(absl::FunctionRef<void()> work);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_PARALLEL_H_
