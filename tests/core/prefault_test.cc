#include "base/prefault.h"

#include <chrono>

#include "gtest/gtest.h"

namespace tensorgate {
namespace {

using namespace std::chrono_literals;

constexpr HugePageJudge::Clock::time_point kNow(1h);

TEST(HugePageJudgeTest, ForgivesLoneSlowFaults) {
  HugePageJudge judge;
  for (const auto taken : {5000us, 100us, 5000us, 100us, 100us, 5000us}) {
    judge.RecordFault(taken, kNow);
    EXPECT_FALSE(judge.are_slow(kNow));
  }
}

TEST(HugePageJudgeTest, PausesAfterTwoSlowFaultsAndThenTriesAgain) {
  HugePageJudge judge;
  // The one between them met a page that was there already.
  for (const auto taken : {5000us, 1us, 5000us}) judge.RecordFault(taken, kNow);
  EXPECT_TRUE(judge.are_slow(kNow + 100ms));
  EXPECT_FALSE(judge.are_slow(kNow + 1s));
  judge.RecordFault(5ms, kNow + 1s);
  EXPECT_TRUE(judge.are_slow(kNow + 1s));
  judge.RecordFault(100us, kNow + 2s);
  EXPECT_FALSE(judge.are_slow(kNow + 2s));
}

}  // namespace
}  // namespace tensorgate
