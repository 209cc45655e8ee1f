#include "python/native/job.h"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "nanobind/nanobind.h"

namespace tensorgate::python {
namespace {

constexpr std::chrono::milliseconds kSignalPeriod(20);

// Python ends a daemon thread that wants the GIL during shutdown by unwinding
// it, which C++ frames answer with an abort. Such a thread sleeps instead.
void RetakeGil(PyThreadState* state) {
  absl::Cleanup sleep_if_unwound = [] {
    for (;;) pause();
  };
  PyEval_RestoreThread(state);
  std::move(sleep_if_unwound).Cancel();
}

// Jobs that were left behind, which must not see static objects destroyed.
std::atomic<int> left_behind = 0;
// A forked child inherits the count, but not the threads.
std::atomic<pid_t> left_by = 0;

void AwaitJobsLeftBehind() {
  while (left_behind > 0 && left_by == getpid())
    std::this_thread::sleep_for(kSignalPeriod);
}

void LeaveBehind(std::thread worker) {
  if (left_by.exchange(getpid()) != getpid()) {
    left_behind = 0;
    // An uncaught KeyboardInterrupt ends the process without running this.
    std::atexit(AwaitJobsLeftBehind);
  }
  ++left_behind;
  std::thread([worker = std::move(worker)]() mutable {
    worker.join();
    --left_behind;
  }).detach();
}

std::exception_ptr Catching(absl::FunctionRef<void()> function) {
  try {
    function();
  } catch (const std::exception&) {
    return std::current_exception();
  }
  return nullptr;
}

void RunSignalHandlers() {
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace

void WithoutGil(absl::FunctionRef<void()> work) {
  PyThreadState* state = PyEval_SaveThread();
  const std::exception_ptr failure = Catching(work);
  RetakeGil(state);
  if (failure) std::rethrow_exception(failure);
}

bool Job::Call(absl::FunctionRef<void()> callback) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return request_ == nullptr; });
  if (cancelled_) return false;
  request_ = &callback;
  changed_.notify_all();
  changed_.wait(lock, [&] { return request_ != &callback; });
  return !cancelled_;
}

void Job::Finish(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::move(failure);
  finished_ = true;
  changed_.notify_all();
}

// Returns what Python raised, if anything.
std::exception_ptr Job::Serve(OnInterrupt on_interrupt) {
  std::exception_ptr raised;
  for (;;) {
    const absl::FunctionRef<void()>* request = nullptr;
    bool finished = false;
    WithoutGil([&] {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kSignalPeriod,
                        [&] { return finished_ || request_ != nullptr; });
      request = request_;
      finished = finished_;
    });
    if (finished) return raised;
    if (!raised) raised = Catching(RunSignalHandlers);
    if (!raised && request != nullptr) raised = Catching(*request);

    const std::scoped_lock lock(mutex_);
    cancelled_ = raised != nullptr;
    if (request != nullptr || cancelled_) {
      request_ = nullptr;
      changed_.notify_all();
    }
    if (raised && on_interrupt == OnInterrupt::kLeave) return raised;
  }
}

void Job::RunErased(OnInterrupt on_interrupt, std::function<void(Job&)> work) {
  struct Task {
    Job job;
    std::function<void(Job&)> work;
  };
  const auto task = std::make_shared<Task>();
  task->work = std::move(work);
  std::thread worker(
      [task] { task->job.Finish(Catching([&] { task->work(task->job); })); });
  const std::exception_ptr raised = task->job.Serve(on_interrupt);
  if (raised && on_interrupt == OnInterrupt::kLeave) {
    LeaveBehind(std::move(worker));
  } else {
    worker.join();
  }
  if (raised) std::rethrow_exception(raised);
  if (task->job.failure_) std::rethrow_exception(task->job.failure_);
}

}  // namespace tensorgate::python
