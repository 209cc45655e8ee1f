#ifndef TENSORGATE_CLI_PROGRESS_BAR_H_
#define TENSORGATE_CLI_PROGRESS_BAR_H_

#include <chrono>
#include <cstdint>

#include "tensorgate/check.h"

namespace tensorgate::cli {

// A line on standard error with the share done, the rate and the time left.
// Drawn only on a terminal, and erased by Clear() and the destructor.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Clear(); }

  void Update(uint64_t bytes_done, uint64_t bytes_total);
  void Clear();
  // Empty if nothing would be drawn. The bar must outlive it.
  ByteProgress AsCallback();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point started_ = Clock::now();
  Clock::time_point next_draw_ = started_;
  bool visible_ = false;
};

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_PROGRESS_BAR_H_
