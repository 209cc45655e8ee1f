#include "base/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "base/ambient.h"
#include "base/memory_lease.h"
#include "base/resources.h"

namespace tensorgate {
namespace {

// A thread's default follows `ulimit -s`, which may be tiny or huge.
constexpr size_t kHelperStackBytes = 2 << 20;
constexpr size_t kLargeStackBytes = 16 << 20;

// In a shared library, a thread's variables are allocated at their first use,
// and glibc ends the process if that fails. So a thread uses them at once,
// after it has seen that there is memory.
bool SetUpThreadVariables() {
  void* volatile probe = std::malloc(16 << 10);
  if (probe == nullptr) return false;
  std::free(probe);
  [[maybe_unused]] const volatile int used = std::uncaught_exceptions();
  return CurrentAmbient().meter == nullptr;
}

// Threads that all run one function, in the ambient of the thread that starts
// them.
class Helpers {
 public:
  explicit Helpers(absl::FunctionRef<void()> work) : work_(work) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  ~Helpers() { Join(); }

  // Starts as many as it can.
  void Start(size_t count, size_t stack_bytes) {
    threads_.reserve(count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    for (pthread_t thread;
         threads_.size() < count &&
         pthread_create(&thread, &attributes, Run, this) == 0;) {
      threads_.push_back(thread);
    }
    pthread_attr_destroy(&attributes);
  }

  void Finish() {
    Join();
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  static void* Run(void* argument) {
    Helpers& self = *static_cast<Helpers*>(argument);
    if (!SetUpThreadVariables()) return nullptr;
    try {
      RunIn(self.ambient_, self.work_);
    } catch (...) {
      if (!self.has_thrown_.exchange(true))
        self.thrown_ = std::current_exception();
    }
    return nullptr;
  }

  void Join() {
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
    threads_.clear();
  }

  const absl::FunctionRef<void()> work_;
  const Ambient ambient_ = CurrentAmbient();
  std::vector<pthread_t> threads_;
  std::atomic<bool> has_thrown_ = false;
  std::exception_ptr thrown_;
};

}  // namespace

unsigned ThreadCount(unsigned requested) {
  // Copying from the page cache saturates memory well before this many.
  constexpr unsigned kMostUseful = 8;
  if (requested > 0) return requested;
  return std::min(AvailableProcessors(), kMostUseful);
}

absl::Status ParallelFor(size_t count, unsigned threads,
                         absl::FunctionRef<absl::Status(size_t)> task) {
  if (count <= 1) return count == 0 ? absl::OkStatus() : task(0);

  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed_index = SIZE_MAX;
  absl::Status failure;
  const auto run_tasks = [&] {
    const absl::Cleanup stop_the_others = [&] { next = count; };
    for (size_t index = next++; index < count; index = next++) {
      absl::Status status;
      WithMemoryLease([&] { status = task(index); });
      if (status.ok()) continue;
      const std::scoped_lock lock(mutex);
      if (index < failed_index) {
        failed_index = index;
        failure = std::move(status);
      }
      return;
    }
  };
  Helpers helpers(run_tasks);
  helpers.Start(std::min<size_t>(count, ThreadCount(threads)) - 1,
                kHelperStackBytes);
  run_tasks();
  helpers.Finish();
  return failure;
}

bool RunOnLargeStack(absl::FunctionRef<void()> work) {
  bool ran = false;
  const auto run = [&] {
    ran = true;
    work();
  };
  Helpers helpers(run);
  helpers.Start(1, kLargeStackBytes);
  helpers.Finish();
  return ran;
}

}  // namespace tensorgate
