// Runs the library without the GIL, and keeps Ctrl-C working meanwhile.
#ifndef TENSORGATE_PYTHON_NATIVE_JOB_H_
#define TENSORGATE_PYTHON_NATIVE_JOB_H_

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "nanobind/nanobind.h"

namespace tensorgate::python {
// For work that is over too soon to be worth a thread.
void WithoutGil(absl::FunctionRef<void()> work);

// For a thread that does not hold the GIL, or may not.
void WithGil(absl::FunctionRef<void()> work);

// The same for work that may wait for long, as on a network. The exit does not
// wait for it, and once the exit has begun it is not run.
void FromAnyThread(absl::FunctionRef<void()> work);

// The only safe way into Python code, which may let go of the GIL and be ended
// by the interpreter's exit.
nanobind::object CallPython(nanobind::handle function,
                            nanobind::handle arguments);

// Work on a thread of its own. The thread that started it waits, runs signal
// handlers and callbacks, and rethrows the first exception of any of them. If
// no thread can be started, it does the work itself, and signals have to wait.
class Job {
 public:
  enum class OnInterrupt {
    // For writes, which must clean up before the caller goes on.
    kWait,
    // For reads, which may be unable to stop at once. The work ends in the
    // background, so it must own all that it uses, and no Python object.
    kLeave,
  };

  // `work` takes a Job&, and must not touch Python except through Call(). The
  // library's calls in it are cancelled once a signal handler or a callback
  // raises.
  template <typename Function>
  static auto Run(OnInterrupt on_interrupt, Function work) {
    auto result =
        std::make_shared<std::optional<decltype(work(std::declval<Job&>()))>>();
    RunErased(on_interrupt, [result, work = std::move(work)](Job& job) {
      result->emplace(work(job));
    });
    return std::move(**result);
  }

  // The same as kLeave, for work that calls no Python and is often over before
  // a thread would have started. The main thread does it itself, and runs the
  // signal handlers in between. Another may be a daemon, whose work the exit
  // must be able to cancel.
  template <typename Function>
  static auto RunBrief(Function work) {
    if (!IsMainThread())
      return Run(OnInterrupt::kLeave,
                 [work = std::move(work)](Job&) { return work(); });
    std::optional<decltype(work())> result;
    RunOnMainThread([&] { result.emplace(work()); });
    return *std::move(result);
  }

  // Runs `callback` on the waiting thread, with the GIL. False, perhaps without
  // running it, once the job is cancelled. Any thread of the work may call it.
  bool Call(absl::FunctionRef<void()> callback);

 private:
  static void RunErased(OnInterrupt on_interrupt,
                        std::function<void(Job&)> work);
  static bool IsMainThread();
  static void RunOnMainThread(absl::FunctionRef<void()> work);
  static void* RunOnThread(void* argument);
  void Work();
  std::exception_ptr Serve(OnInterrupt on_interrupt);
  bool CallInline(absl::FunctionRef<void()> callback);

  std::function<void(Job&)> work_;
  bool is_inline_ = false;
  // Set if the thread had no memory to begin the work with.
  bool gave_up_ = false;
  std::exception_ptr raised_inline_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  const absl::FunctionRef<void()>* request_ = nullptr;
  bool finished_ = false;
  std::exception_ptr failure_;
};

}  // namespace tensorgate::python

#endif  // TENSORGATE_PYTHON_NATIVE_JOB_H_
