#include "base/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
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

void JoinWhilePolling(pthread_t thread) {
  while (CurrentAmbient().poller != nullptr) {
    const std::chrono::nanoseconds time =
        std::chrono::system_clock::now().time_since_epoch() + kPollingPeriod;
    const timespec until = {time.count() / std::nano::den,
                            time.count() % std::nano::den};
    if (pthread_timedjoin_np(thread, nullptr, &until) != ETIMEDOUT) return;
    PollCallers();
  }
  pthread_join(thread, nullptr);
}

// Threads that all run one function, in the ambient of the thread that starts
// them.
class Helpers {
 public:
  explicit Helpers(absl::FunctionRef<void()> work) : work_(work) {
    ambient_.poller = nullptr;
  }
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
    for (const pthread_t thread : threads_) JoinWhilePolling(thread);
    threads_.clear();
  }

  const absl::FunctionRef<void()> work_;
  Ambient ambient_ = CurrentAmbient();
  std::vector<pthread_t> threads_;
  std::atomic<bool> has_thrown_ = false;
  std::exception_ptr thrown_;
};

// Of the tasks that failed, the one with the lowest index.
struct FirstFailure {
  void Update(size_t index_of_task, absl::Status result) {
    if (result.ok() || index_of_task >= index) return;
    index = index_of_task;
    status = std::move(result);
  }

  size_t index = SIZE_MAX;
  absl::Status status;
};

class Pipeline {
 public:
  using Step = absl::FunctionRef<absl::Status(size_t)>;

  Pipeline(std::span<const PipelineTask> tasks, size_t window, Step run)
      : tasks_(tasks),
        window_(window),
        run_(run),
        unfinished_(tasks.back().batch + 1) {
    for (const PipelineTask& task : tasks) ++unfinished_[task.batch];
  }

  void Help() {
    std::unique_lock lock(mutex_);
    ++helpers_;
    while (true) {
      changed_.wait(lock, [&] { return stopped_ || CanStart(); });
      if (stopped_) return;
      RunNext(lock);
    }
  }

  // Runs tasks only while it has no helper, so that no batch has to wait.
  void Lead(Step deliver) {
    const absl::Cleanup release_the_helpers = [&] { Stop(); };
    std::unique_lock lock(mutex_);
    while (delivered_ < unfinished_.size()) {
      const auto is_finished = [&] { return unfinished_[delivered_] == 0; };
      WaitWhilePolling(changed_, lock, [&] {
        return stopped_ || is_finished() || (helpers_ == 0 && CanStart());
      });
      if (stopped_) return;
      if (!is_finished()) {
        RunNext(lock);
        continue;
      }
      lock.unlock();
      PollCallers();
      absl::Status status = deliver(delivered_);
      lock.lock();
      if (!status.ok()) return failure_.Update(0, std::move(status));
      ++delivered_;
      changed_.notify_all();
    }
  }

  // Once the helpers have ended.
  const absl::Status& status() const { return failure_.status; }

 private:
  bool CanStart() const {
    return next_ < tasks_.size() &&
           tasks_[next_].batch < delivered_ + window_ &&
           !(tasks_[next_].is_serial && is_in_serial_task_);
  }

  void RunNext(std::unique_lock<std::mutex>& lock) {
    const size_t index = next_++;
    const PipelineTask& task = tasks_[index];
    is_in_serial_task_ |= task.is_serial;
    lock.unlock();
    absl::Cleanup stop_if_thrown = [&] { Stop(); };
    absl::Status status;
    WithMemoryLease([&] { status = run_(index); });
    std::move(stop_if_thrown).Cancel();
    lock.lock();
    stopped_ |= !status.ok();
    failure_.Update(index, std::move(status));
    if (task.is_serial) is_in_serial_task_ = false;
    if (--unfinished_[task.batch] == 0 || task.is_serial || stopped_)
      changed_.notify_all();
  }

  void Stop() {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

  const std::span<const PipelineTask> tasks_;
  const size_t window_;
  const Step run_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // For each batch, how many of its tasks are yet to end.
  std::vector<size_t> unfinished_;
  size_t next_ = 0;
  size_t delivered_ = 0;
  size_t helpers_ = 0;
  bool is_in_serial_task_ = false;
  bool stopped_ = false;
  FirstFailure failure_;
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
  std::atomic<size_t> succeeded = 0;
  std::mutex mutex;
  FirstFailure failure;
  const auto run_tasks = [&] {
    const absl::Cleanup stop_the_others = [&] { next = count; };
    for (size_t index = next++; index < count; index = next++) {
      absl::Status status;
      WithMemoryLease([&] { status = task(index); });
      if (!status.ok()) {
        const std::scoped_lock lock(mutex);
        failure.Update(index, std::move(status));
        return;
      }
      ++succeeded;
    }
  };
  Helpers helpers(run_tasks);
  helpers.Start(std::min<size_t>(count, ThreadCount(threads)) - 1,
                kHelperStackBytes);
  run_tasks();
  helpers.Finish();
  // A child that a poll forked has lost the helpers, and their tasks.
  if (failure.status.ok() && succeeded < count)
    return absl::CancelledError("the process forked");
  return failure.status;
}

absl::Status RunPipeline(
    std::span<const PipelineTask> tasks, size_t window, unsigned threads,
    absl::FunctionRef<absl::Status(size_t task)> run,
    absl::FunctionRef<absl::Status(size_t batch)> deliver) {
  if (tasks.empty()) return absl::OkStatus();
  Pipeline pipeline(tasks, window, run);
  const auto help = [&] { pipeline.Help(); };
  Helpers helpers(help);
  if (tasks.size() > 1) {
    helpers.Start(std::min<size_t>(tasks.size(), ThreadCount(threads)),
                  kHelperStackBytes);
  }
  pipeline.Lead(deliver);
  helpers.Finish();
  return pipeline.status();
}

bool RunOnLargeStack(absl::FunctionRef<void()> work) {
  bool ran = false;
  const auto run = [&] {
    work();
    ran = true;
  };
  Helpers helpers(run);
  helpers.Start(1, kLargeStackBytes);
  helpers.Finish();
  return ran;
}

}  // namespace tensorgate
