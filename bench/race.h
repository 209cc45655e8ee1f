#ifndef TENSORGATE_BENCH_RACE_H_
#define TENSORGATE_BENCH_RACE_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace tensorgate {

struct Timing {
  double median_seconds;
  // The interquartile range, as a share of the median.
  double spread;
};

// The contenders take turns, so that a busy moment of the machine meets them
// all.
inline std::vector<Timing> Race(
    size_t rounds, const std::vector<std::function<void()>>& contenders) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::vector<double>> times(contenders.size());
  for (size_t round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const Clock::time_point start = Clock::now();
      contenders[i]();
      times[i].push_back(
          std::chrono::duration<double>(Clock::now() - start).count());
    }
  }
  std::vector<Timing> timings;
  for (std::vector<double>& seconds : times) {
    std::ranges::sort(seconds);
    const double median = seconds[rounds / 2];
    timings.push_back(
        {median, (seconds[rounds * 3 / 4] - seconds[rounds / 4]) / median});
  }
  return timings;
}

}  // namespace tensorgate

#endif  // TENSORGATE_BENCH_RACE_H_
