#include "cli/progress_bar.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/terminal.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {

constexpr std::string_view kEraseLine = "\r\x1b[K";

void ProgressBar::Update(uint64_t bytes_done, uint64_t bytes_total) {
  const Terminal& terminal = Terminal::Err();
  if (!terminal.interactive() || bytes_total == 0) return;
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  const double share = std::min(
      1.0, static_cast<double>(bytes_done) / static_cast<double>(bytes_total));
  const double seconds = std::chrono::duration<double>(now - started_).count();
  constexpr size_t kCells = 24;
  const auto filled = static_cast<size_t>(share * kCells);
  std::string line = absl::StrFormat(
      "[%s%s] %3.0f%% of %s", std::string(filled, '#'),
      std::string(kCells - filled, '.'), 100 * share, HumanBytes(bytes_total));
  if (share > 0 && seconds >= 0.1) {
    const auto left =
        static_cast<uint64_t>(std::min(seconds * (1 - share) / share, 1e9));
    absl::StrAppendFormat(&line, ", %s/s, %d:%02d left",
                          HumanBytes(static_cast<uint64_t>(
                              static_cast<double>(bytes_done) / seconds)),
                          left / 60, left % 60);
  }
  terminal.Print(
      absl::StrCat(kEraseLine, line.substr(0, terminal.width() - 1)));
  visible_ = true;
}

ByteProgress ProgressBar::AsCallback() {
  if (!Terminal::Err().interactive()) return nullptr;
  return [this](uint64_t bytes_done, uint64_t bytes_total) {
    Update(bytes_done, bytes_total);
    return true;
  };
}

void ProgressBar::Clear() {
  if (visible_) Terminal::Err().Print(kEraseLine);
  visible_ = false;
}

}  // namespace tensorgate::cli
