// How many processors and how much memory this process may use. In a container
// that is far less than the machine has.
#ifndef TENSORGATE_BASE_RESOURCES_H_
#define TENSORGATE_BASE_RESOURCES_H_

#include <cstdint>
#include <string>

namespace tensorgate {

// UINT64_MAX where there is no limit.
struct ControlGroupLimits {
  // The quota of processor time, rounded up to whole processors.
  uint64_t processors = UINT64_MAX;
  uint64_t memory_bytes = UINT64_MAX;
};

// The tightest limits of this process's control groups and their ancestors, in
// either version of cgroups. `root` is put before /proc and /sys, for tests.
ControlGroupLimits ReadControlGroupLimits(const std::string& root = "");

// By the affinity mask and the control groups. At least one.
unsigned AvailableProcessors();

// By the machine, the control groups and the limit on address space.
uint64_t AvailableMemory();

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_RESOURCES_H_
