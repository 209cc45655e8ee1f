// Plants faults in small targets, to see what the replay says about them.
#include "fuzz/mutated_seeds.h"

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include "fuzz/oracle.h"
#include "fuzz/worker.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"

namespace tensorgate::fuzz {
namespace {

using testing::AllOf;
using testing::HasSubstr;

int FailsOnAnythingButDots(const uint8_t* data, size_t size) {
  FUZZ_CHECK(std::all_of(data, data + size, [](uint8_t c) { return c == '.'; }),
             "the planted fault");
  return 0;
}

// What RapidCheck reports, or nothing if the property holds.
std::string FailureOf(Worker::Target target, CustomMutator mutator = nullptr) {
  const Seed seeds[] = {{"dots", "........"}};
  Worker worker(target);
  std::ostringstream report;
  std::streambuf* const terminal = std::cerr.rdbuf(report.rdbuf());
  const bool holds =
      rc::check([&] { OracleHoldsOnMutatedSeed(worker, seeds, mutator); });
  std::cerr.rdbuf(terminal);
  return holds ? "" : report.str();
}

TEST(MutatedSeedsTest, ASoundTargetPasses) {
  EXPECT_EQ(FailureOf([](const uint8_t*, size_t) { return 0; }), "");
}

TEST(MutatedSeedsTest, AFailedCheckShrinksToTheSmallestEdit) {
  EXPECT_THAT(
      FailureOf(FailsOnAnythingButDots),
      AllOf(HasSubstr("[set at 0 (run 1, value 0)]"), HasSubstr("seed: dots\n"),
            HasSubstr(R"(input: "\x00.......")"),
            HasSubstr("the planted fault")));
}

TEST(MutatedSeedsTest, ACustomMutatorShrinksToOneCall) {
  const CustomMutator append = [](uint8_t* data, size_t size, size_t,
                                  unsigned) {
    data[size] = '!';
    return size + 1;
  };
  EXPECT_THAT(FailureOf(FailsOnAnythingButDots, append),
              HasSubstr(R"(input: "........!")"));
}

TEST(WorkerTest, OutlivesACrash) {
  Worker worker([](const uint8_t*, size_t size) {
    return size == 1 ? std::raise(SIGSEGV) : 0;
  });
  EXPECT_TRUE(worker.Run("").ok());
  EXPECT_FALSE(worker.Run("x").ok());
  EXPECT_TRUE(worker.Run(std::string(1 << 20, 'x')).ok());
  EXPECT_TRUE(worker.Finish().ok());
}

#if __has_feature(address_sanitizer)
TEST(WorkerTest, ReportsALeakWhenItFinishes) {
  Worker worker([](const uint8_t*, size_t size) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the planted fault.
    return std::malloc(size) == nullptr ? -1 : 0;
  });
  // A stale register may still point to the last allocation.
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(worker.Run("x").ok());
  EXPECT_THAT(worker.Finish().message(), HasSubstr("LeakSanitizer"));
}
#endif

}  // namespace
}  // namespace tensorgate::fuzz
