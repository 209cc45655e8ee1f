#include "base/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "base/resources.h"

namespace tensorgate {
namespace {

struct Work {
  size_t count;
  absl::FunctionRef<absl::Status(size_t)> task;
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed_index = SIZE_MAX;
  absl::Status failure;
};

void* RunTasks(void* argument) {
  Work& work = *static_cast<Work*>(argument);
  for (size_t index = work.next++; index < work.count; index = work.next++) {
    absl::Status status = work.task(index);
    if (status.ok()) continue;
    work.next = work.count;
    const std::scoped_lock lock(work.mutex);
    if (index < work.failed_index) {
      work.failed_index = index;
      work.failure = std::move(status);
    }
  }
  return nullptr;
}

}  // namespace

unsigned ThreadCount(unsigned requested) {
  // Copying from the page cache saturates memory well before this many.
  constexpr unsigned kMostUseful = 8;
  if (requested > 0) return requested;
  return std::min(AvailableProcessors(), kMostUseful);
}

absl::Status ParallelFor(size_t count, unsigned threads,
                         absl::FunctionRef<absl::Status(size_t)> task) {
  Work work{count, task};
  const size_t wanted =
      count > 1 ? std::min<size_t>(count, ThreadCount(threads)) : 1;
  // pthread_create reports failure, where std::thread would have to throw.
  std::vector<pthread_t> helpers;
  for (pthread_t thread;
       helpers.size() + 1 < wanted &&
       pthread_create(&thread, nullptr, RunTasks, &work) == 0;) {
    helpers.push_back(thread);
  }
  RunTasks(&work);
  for (const pthread_t thread : helpers) pthread_join(thread, nullptr);
  return work.failure;
}

}  // namespace tensorgate
