// /proc/self/cgroup has a line "ID:CONTROLLERS:PATH" for each hierarchy.
// Version 2 has one, without controllers, mounted at /sys/fs/cgroup. Version 1
// has a folder there for each controller. A container often sees its own group
// as the root of the mount, whatever PATH says, so every ancestor is tried.
#include "base/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/made_once.h"

namespace tensorgate {
namespace {

// Empty if the file cannot be read.
std::string ReadSmallFile(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(path.c_str(), "re"), std::fclose);
  if (file == nullptr) return "";
  std::array<char, 8192> text;
  return {text.data(), std::fread(text.data(), 1, text.size(), file.get())};
}

// Empty for "max" and "-1", which stand for no limit.
std::optional<uint64_t> PositiveNumber(std::string_view text) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(text, &number) || number == 0) return std::nullopt;
  return number;
}

void ApplyQuota(std::string_view quota_text, std::string_view period_text,
                ControlGroupLimits& limits) {
  const std::optional<uint64_t> quota = PositiveNumber(quota_text);
  const std::optional<uint64_t> period = PositiveNumber(period_text);
  if (quota && period)
    limits.processors = std::min(limits.processors, (*quota - 1) / *period + 1);
}

void ApplyMemory(std::string_view text, ControlGroupLimits& limits) {
  limits.memory_bytes =
      std::min(limits.memory_bytes, PositiveNumber(text).value_or(UINT64_MAX));
}

// `controller` is empty for version 2.
void ApplyGroup(const std::string& folder, std::string_view controller,
                ControlGroupLimits& limits) {
  if (controller.empty()) {
    const std::pair<std::string, std::string> quota =
        absl::StrSplit(ReadSmallFile(folder + "/cpu.max"), ' ');
    ApplyQuota(quota.first, quota.second, limits);
    ApplyMemory(ReadSmallFile(folder + "/memory.max"), limits);
  } else if (controller == "cpu") {
    ApplyQuota(ReadSmallFile(folder + "/cpu.cfs_quota_us"),
               ReadSmallFile(folder + "/cpu.cfs_period_us"), limits);
  } else if (controller == "memory") {
    ApplyMemory(ReadSmallFile(folder + "/memory.limit_in_bytes"), limits);
  }
}

// Read once, because every large read asks for a number of threads.
const ControlGroupLimits& OwnLimits() {
  return MadeOnce([] { return ReadControlGroupLimits(); });
}

}  // namespace

ControlGroupLimits ReadControlGroupLimits(const std::string& root) {
  ControlGroupLimits limits;
  const std::string groups = ReadSmallFile(root + "/proc/self/cgroup");
  for (const std::string_view line : absl::StrSplit(groups, '\n')) {
    const std::vector<std::string_view> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    for (const std::string_view controller : absl::StrSplit(fields[1], ',')) {
      std::string folder = absl::StrCat(root, "/sys/fs/cgroup/", controller);
      ApplyGroup(folder, controller, limits);
      for (const std::string_view step :
           absl::StrSplit(fields[2], '/', absl::SkipEmpty())) {
        absl::StrAppend(&folder, "/", step);
        ApplyGroup(folder, controller, limits);
      }
    }
  }
  return limits;
}

unsigned AvailableProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return static_cast<unsigned>(
      std::clamp<uint64_t>(CPU_COUNT(&allowed), 1, OwnLimits().processors));
}

uint64_t AvailableMemory() {
  uint64_t bytes = OwnLimits().memory_bytes;
  if (const int64_t pages = sysconf(_SC_PHYS_PAGES); pages > 0)
    bytes = std::min<uint64_t>(bytes, pages * sysconf(_SC_PAGESIZE));
  if (rlimit limit; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min<uint64_t>(bytes, limit.rlim_cur);
  return bytes;
}

}  // namespace tensorgate
