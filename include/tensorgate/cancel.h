#ifndef TENSORGATE_CANCEL_H_
#define TENSORGATE_CANCEL_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <atomic>

#include "absl/functional/function_ref.h"

namespace tensorgate {

// Runs `work` on this thread. Once `cancel` is true, the calls of the library
// in it fail with Cancelled within a second, whether or not their options have
// a flag of their own. A signal handler may set it, and it may be null.
void RunCancellable(const std::atomic<bool>* cancel,
                    absl::FunctionRef<void()> work);

// The same for a caller that has to look for itself, as an interpreter does for
// signals. While the calls in `work` are busy, they ask `should_stop` on this
// thread about ten times a second, until it returns true. It must not throw or
// switch stacks. It may use the library, but not the models that `work` uses.
// If it forks, the child should exec or exit: the calls have lost their threads
// there, so they are cancelled or never return.
void RunPolling(absl::FunctionRef<bool()> should_stop,
                absl::FunctionRef<void()> work);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_CANCEL_H_
