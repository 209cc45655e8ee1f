#include "base/ambient.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tensorgate/cancel.h"

namespace tensorgate {
namespace {

constinit thread_local Ambient current;

}  // namespace

const Ambient& CurrentAmbient() { return current; }

void RunIn(const Ambient& ambient, absl::FunctionRef<void()> work) {
  const absl::Cleanup restore = [outer = std::exchange(current, ambient)] {
    current = outer;
  };
  work();
}

void KeepingBytes(bool keeps_bytes, absl::FunctionRef<void()> work) {
  Ambient ambient = current;
  ambient.keeps_bytes = keeps_bytes;
  RunIn(ambient, work);
}

void WithLock(std::mutex& mutex, absl::FunctionRef<void()> work) {
  const std::scoped_lock lock(mutex);
  work();
}

void RunCancellable(const std::atomic<bool>* cancel,
                    absl::FunctionRef<void()> work) {
  Ambient ambient = current;
  const CancelFlags flags{cancel, ambient.cancel};
  if (cancel != nullptr) ambient.cancel = &flags;
  RunIn(ambient, work);
}

}  // namespace tensorgate
