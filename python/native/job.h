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

namespace tensorgate::python {
// For work that is over too soon to be worth a thread.
void WithoutGil(absl::FunctionRef<void()> work);

// Work on a thread of its own. The thread that started it waits, runs signal
// handlers and callbacks, and rethrows the first exception of any of them.
class Job {
 public:
  enum class OnInterrupt {
    // For writes, which must clean up before the caller goes on.
    kWait,
    // For reads, which may be unable to stop at once. The work ends in the
    // background, so it must own all that it uses, and no Python object.
    kLeave,
  };

  // `work` takes a Job&, and must not touch Python except through Call().
  template <typename Work>
  static auto Run(OnInterrupt on_interrupt, Work work) {
    auto result =
        std::make_shared<std::optional<decltype(work(std::declval<Job&>()))>>();
    RunErased(on_interrupt, [result, work = std::move(work)](Job& job) {
      result->emplace(work(job));
    });
    return std::move(**result);
  }

  // Set once a signal handler or a callback has raised.
  const std::atomic<bool>* cancelled() const { return &cancelled_; }

  // Runs `callback` on the waiting thread, with the GIL. False, perhaps without
  // running it, once the job is cancelled. Any thread of the work may call it.
  bool Call(absl::FunctionRef<void()> callback);

 private:
  static void RunErased(OnInterrupt on_interrupt,
                        std::function<void(Job&)> work);
  void Finish(std::exception_ptr failure);
  std::exception_ptr Serve(OnInterrupt on_interrupt);

  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  const absl::FunctionRef<void()>* request_ = nullptr;
  bool finished_ = false;
  std::exception_ptr failure_;
};

}  // namespace tensorgate::python

#endif  // TENSORGATE_PYTHON_NATIVE_JOB_H_
