#include "python/native/job.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <new>
#include <thread>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "c/thread_variables.h"
#include "python/native/bridge.h"
#include "tensorgate/cancel.h"

namespace tensorgate::python {
namespace {

constexpr std::chrono::milliseconds kSignalPeriod(20);
constexpr size_t kStackBytes = 2 << 20;

// Python ends a daemon thread that wants the GIL during shutdown by unwinding
// it, which C++ frames answer with an abort. Such a thread sleeps instead.
template <typename Function>
auto SleepIfUnwound(Function function) {
  absl::Cleanup sleep = [] {
    for (;;) pause();
  };
  const auto result = function();
  std::move(sleep).Cancel();
  return result;
}

// At exit the jobs are cancelled and awaited, so that a write cleans up and no
// work sees static objects destroyed.
std::atomic<bool> exiting = false;
std::atomic<int> running = 0;
// A forked child inherits the count, but not the threads.
std::atomic<pid_t> running_in = 0;
// By then, a thread that is in Python will never return.
std::atomic<int> in_python = 0;

void EndJobs() {
  exiting = true;
  while (running > 0 && in_python == 0 && running_in == getpid())
    std::this_thread::sleep_for(kSignalPeriod);
}

void CountJob() {
  if (running_in.exchange(getpid()) != getpid()) {
    running = 0;
    in_python = 0;
    // An uncaught KeyboardInterrupt ends the process without running this.
    std::atexit(EndJobs);
  }
  ++running;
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

bool StartThread(pthread_t& thread, void* (*run)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

}  // namespace

void WithoutGil(absl::FunctionRef<void()> work) {
  PyThreadState* state = PyEval_SaveThread();
  const std::exception_ptr failure = Catching(work);
  SleepIfUnwound([state] {
    PyEval_RestoreThread(state);
    return true;
  });
  if (failure) std::rethrow_exception(failure);
}

void WithGil(absl::FunctionRef<void()> work) {
  const absl::Cleanup release = [state = SleepIfUnwound(PyGILState_Ensure)] {
    PyGILState_Release(state);
  };
  work();
}

void FromAnyThread(absl::FunctionRef<void()> work) {
  if (Py_IsInitialized() == 0) return;
  ++in_python;
  WithGil(work);
  --in_python;
}

nanobind::object CallPython(nanobind::handle function,
                            nanobind::handle arguments) {
  return Checked(SleepIfUnwound(
      [&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
}

bool Job::Call(absl::FunctionRef<void()> callback) {
  if (is_inline_) return CallInline(callback);
  std::unique_lock lock(mutex_);
  // At exit nobody may be left to serve it.
  const auto await = [&](auto is_ready) {
    while (!exiting && !changed_.wait_for(lock, kSignalPeriod, is_ready)) {
    }
    return !exiting && !cancelled_;
  };
  if (!await([&] { return request_ == nullptr; })) return false;
  request_ = &callback;
  changed_.notify_all();
  return await([&] { return request_ != &callback; });
}

bool Job::CallInline(absl::FunctionRef<void()> callback) {
  const std::scoped_lock lock(mutex_);
  if (cancelled_ || Py_IsInitialized() == 0) return false;
  // The exit must not wait for a thread that Python has put to sleep.
  --running;
  WithGil([&] { raised_inline_ = Catching(callback); });
  ++running;
  cancelled_ = raised_inline_ != nullptr;
  return !cancelled_;
}

void Job::Work() {
  failure_ = Catching([this] {
    RunCancellable(&exiting, [this] {
      RunCancellable(&cancelled_, [this] { work_(*this); });
    });
  });
}

void* Job::RunOnThread(void* argument) {
  const std::unique_ptr<std::shared_ptr<Job>> owner(
      static_cast<std::shared_ptr<Job>*>(argument));
  Job& job = **owner;
  job.gave_up_ = !SetUpThreadVariables();
  if (!job.gave_up_) job.Work();
  --running;
  const std::scoped_lock lock(job.mutex_);
  job.finished_ = true;
  job.changed_.notify_all();
  return nullptr;
}

// Returns what Python raised, if anything. In a child that a handler or a
// callback forked, it throws: the job's thread is gone, perhaps with the lock.
std::exception_ptr Job::Serve(OnInterrupt on_interrupt) {
  std::exception_ptr raised;
  const auto run_python = [&,
                           process = getpid()](absl::FunctionRef<void()> code) {
    if (raised) return;
    raised = Catching(code);
    if (getpid() == process) return;
    if (raised) std::rethrow_exception(raised);
    RaiseIfError(absl::CancelledError("the process forked"));
  };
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
    run_python(RunSignalHandlers);
    if (request != nullptr) run_python(*request);

    const std::scoped_lock lock(mutex_);
    cancelled_ = raised != nullptr;
    if (request != nullptr || cancelled_) {
      request_ = nullptr;
      changed_.notify_all();
    }
    if (raised && on_interrupt == OnInterrupt::kLeave) return raised;
  }
}

bool Job::IsMainThread() { return syscall(SYS_gettid) == getpid(); }

void Job::RunOnMainThread(absl::FunctionRef<void()> work) {
  SetUpThreadVariables();
  std::exception_ptr raised;
  const auto is_interrupted = [&] {
    WithGil([&] { raised = Catching(RunSignalHandlers); });
    return raised != nullptr;
  };
  const std::exception_ptr failure =
      Catching([&] { WithoutGil([&] { RunPolling(is_interrupted, work); }); });
  if (raised || failure) std::rethrow_exception(raised ? raised : failure);
}

void Job::RunErased(OnInterrupt on_interrupt, std::function<void(Job&)> work) {
  SetUpThreadVariables();
  const auto job = std::make_shared<Job>();
  job->work_ = std::move(work);
  auto for_thread = std::make_unique<std::shared_ptr<Job>>(job);
  CountJob();
  std::exception_ptr raised;
  if (pthread_t thread; StartThread(thread, RunOnThread, for_thread.get())) {
    std::ignore = for_thread.release();
    raised = job->Serve(on_interrupt);
    if (raised && on_interrupt == OnInterrupt::kLeave) {
      pthread_detach(thread);
    } else {
      pthread_join(thread, nullptr);
    }
    if (!raised && job->gave_up_) throw std::bad_alloc();
  } else {
    job->is_inline_ = true;
    WithoutGil([&] {
      job->Work();
      --running;
    });
    raised = job->raised_inline_;
  }
  if (raised) std::rethrow_exception(raised);
  if (job->failure_) std::rethrow_exception(job->failure_);
}

}  // namespace tensorgate::python
