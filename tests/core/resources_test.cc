#include "base/resources.h"

#include <map>
#include <string>

#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

TEST(ControlGroupTest, TheTightestLimitCounts) {
  constexpr uint64_t kNone = UINT64_MAX;
  const struct {
    std::string_view name;
    std::string_view groups;
    std::map<std::string, std::string> files;
    ControlGroupLimits want;
  } cases[] = {
      {"no groups", "", {}, {kNone, kNone}},
      {"no limits",
       "0::/\n",
       {{"cpu.max", "max 100000\n"}, {"memory.max", "max\n"}},
       {kNone, kNone}},
      {"a container's own root",
       "0::/outside/pod\n",
       {{"cpu.max", "200000 100000\n"}, {"memory.max", "4096\n"}},
       {2, 4096}},
      {"a fraction", "0::/\n", {{"cpu.max", "200001 100000\n"}}, {3, kNone}},
      {"an ancestor",
       "0::/a/b\n",
       {{"a/cpu.max", "50000 100000\n"}, {"a/b/cpu.max", "800000 100000\n"}},
       {1, kNone}},
      {"version 1",
       "4:memory:/m\n1:cpu,cpuacct:/c\n",
       {{"cpu/cpu.cfs_quota_us", "-1\n"},
        {"cpu/cpu.cfs_period_us", "100000\n"},
        {"cpu/c/cpu.cfs_quota_us", "400000\n"},
        {"cpu/c/cpu.cfs_period_us", "100000\n"},
        {"memory/m/memory.limit_in_bytes", "8192\n"}},
       {4, 8192}},
      {"nonsense", "0::/\nx\n", {{"cpu.max", "5 0\n"}}, {kNone, kNone}},
  };
  for (const auto& c : cases) {
    const TempFolder root;
    root.Write("proc/self/cgroup", c.groups);
    for (const auto& [name, text] : c.files)
      root.Write("sys/fs/cgroup/" + name, text);
    const ControlGroupLimits limits = ReadControlGroupLimits(root / "");
    EXPECT_EQ(limits.processors, c.want.processors) << c.name;
    EXPECT_EQ(limits.memory_bytes, c.want.memory_bytes) << c.name;
  }
}

}  // namespace
}  // namespace tensorgate::test
