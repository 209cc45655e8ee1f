#ifndef TENSORGATE_C_THREAD_VARIABLES_H_
#define TENSORGATE_C_THREAD_VARIABLES_H_

#include <cstdlib>
#include <exception>

#include "tensorgate/cancel.h"

namespace tensorgate {

// In a shared library, a thread's variables are allocated at their first use,
// and glibc ends the process if that fails. Throwing is such a use. Returns
// false if there is no memory for them.
inline bool SetUpThreadVariables() {
  void* volatile probe = std::malloc(16 << 10);
  if (probe == nullptr) return false;
  std::free(probe);
  [[maybe_unused]] const volatile int used = std::uncaught_exceptions();
  RunCancellable(nullptr, [] {});
  return true;
}

}  // namespace tensorgate

#endif  // TENSORGATE_C_THREAD_VARIABLES_H_
