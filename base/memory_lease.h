// Makes one limit on memory hold for all the threads of a call.
//
// Tasks take small amounts from a common eighth of the limit. One task at a
// time may go beyond that, up to the limit that its own budget keeps, and any
// other that needs to waits for its turn. So no task fails for what another
// has used, and results do not depend on the number of threads.
#ifndef TENSORGATE_BASE_MEMORY_LEASE_H_
#define TENSORGATE_BASE_MEMORY_LEASE_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace tensorgate {

// Starts sharing `max_memory_bytes`, unless an outer call already does.
void WithMemoryLimit(uint64_t max_memory_bytes, absl::FunctionRef<void()> work);

// Runs one of several tasks, and then gives back all that it took.
void WithMemoryLease(absl::FunctionRef<void()> task);

// Waits until this task may use `bytes` more. Hold no lock that another task
// could need.
void TakeMemory(uint64_t bytes);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_MEMORY_LEASE_H_
