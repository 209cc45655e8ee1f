#ifndef TENSORGATE_BENCH_GGUF_RACE_H_
#define TENSORGATE_BENCH_GGUF_RACE_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

namespace tensorgate {

// The shortest time in seconds of each contender. They take turns, so that a
// busy moment of the machine meets them all.
inline std::vector<double> Race(
    int rounds, const std::vector<std::function<void()>>& contenders) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> best(contenders.size(),
                           std::numeric_limits<double>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const Clock::time_point start = Clock::now();
      contenders[i]();
      best[i] = std::min(
          best[i], std::chrono::duration<double>(Clock::now() - start).count());
    }
  }
  return best;
}

}  // namespace tensorgate

#endif  // TENSORGATE_BENCH_GGUF_RACE_H_
