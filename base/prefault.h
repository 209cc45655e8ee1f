#ifndef TENSORGATE_BASE_PREFAULT_H_
#define TENSORGATE_BASE_PREFAULT_H_

#include <cstddef>

namespace tensorgate {

// For fresh memory that is about to be filled. One call gets all its pages in
// about half the time that a fault for each would take.
void Prefault(void* memory, size_t bytes);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_PREFAULT_H_
