#include "base/prefault.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <ctime>

#include "base/huge_pages.h"

namespace tensorgate {
namespace {

using Clock = HugePageJudge::Clock;

constinit HugePageJudge judge;

// Unlike the time of day, it stands still while another thread has the core.
std::chrono::nanoseconds ThreadTime() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) +
         std::chrono::nanoseconds(time.tv_nsec);
}

void TimeFault(void* page) {
  const std::chrono::nanoseconds start = ThreadTime();
  *static_cast<volatile char*>(page) = 0;
  judge.RecordFault(ThreadTime() - start, Clock::now());
}

}  // namespace

void HugePageJudge::RecordFault(std::chrono::nanoseconds taken,
                                Clock::time_point now) {
  // About twice what as many bytes take in small pages.
  constexpr std::chrono::milliseconds kSlowFault(1);
  // After it, one more slow fault starts the next pause.
  constexpr std::chrono::milliseconds kPause(250);
  // A fault that is over this soon has cleared no huge page.
  constexpr std::chrono::microseconds kNoFault(10);
  if (taken < kNoFault) return;
  const bool is_slow = taken > kSlowFault;
  if (was_slow_.exchange(is_slow) && is_slow) slow_until_ = now + kPause;
}

void ChoosePages(void* memory, size_t bytes) {
  const bool are_slow = judge.are_slow(Clock::now());
  madvise(memory, bytes, are_slow ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  if (!are_slow) TimeFault(memory);
}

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

void FreshBuffer::Prepare(MutableByteSpan part) {
  if (whole_.size() >= kHugePageBytes && !part.empty() && !has_small_pages_) {
    if (!judge.are_slow(Clock::now())) {
      TimeFault(part.data());
    } else if (!has_small_pages_.exchange(true)) {
      madvise(whole_.data(), whole_.size(), MADV_NOHUGEPAGE);
    }
  }
  Prefault(part.data(), part.size());
}

}  // namespace tensorgate
