#include "base/prefault.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace tensorgate {

void Prefault(void* memory, size_t bytes) {
  // MADV_POPULATE_WRITE, which kernels before 5.14 refuse without harm.
  constexpr int kPopulateWrite = 23;
  constexpr size_t kFewestPages = 16;
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (bytes / page < kFewestPages) return;
  const size_t lead = -reinterpret_cast<uintptr_t>(memory) % page;
  madvise(static_cast<char*>(memory) + lead, (bytes - lead) / page * page,
          kPopulateWrite);
}

}  // namespace tensorgate
