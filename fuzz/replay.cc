// Runs a fuzz target as a test: over its corpus, and over mutations of it.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "fuzz/mutated_seeds.h"
#include "fuzz/worker.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
extern "C" [[gnu::weak]] size_t LLVMFuzzerCustomMutator(uint8_t* data,
                                                        size_t size,
                                                        size_t max_size,
                                                        unsigned seed);

namespace tensorgate::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> SeedPaths() {
  std::vector<fs::path> paths;
  for (const std::string_view folder :
       absl::StrSplit(std::getenv("CORPUS"), ' ')) {
    // "all" is every folder's seeds, without what other targets found.
    const bool all = folder == "all";
    fs::recursive_directory_iterator entry(fs::path("corpus") /
                                           (all ? "" : folder));
    for (; entry != fs::end(entry); ++entry) {
      if (entry->is_regular_file() && (!all || entry.depth() == 1))
        paths.push_back(entry->path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<Seed> ReadSeeds() {
  std::vector<Seed> seeds;
  for (const fs::path& path : SeedPaths()) {
    std::ifstream file(path, std::ios::binary);
    seeds.push_back({path, {std::istreambuf_iterator<char>(file), {}}});
  }
  return seeds;
}

class ReplayTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_FALSE(seeds_.empty()); }
  void TearDown() override {
    const absl::Status ending = worker_.Finish();
    EXPECT_TRUE(ending.ok()) << ending.message();
  }

  const std::vector<Seed> seeds_ = ReadSeeds();
  Worker worker_{LLVMFuzzerTestOneInput};
};

TEST_F(ReplayTest, OracleHoldsOnEverySeed) {
  for (const Seed& seed : seeds_) {
    const absl::Status result = worker_.Run(seed.bytes);
    ASSERT_TRUE(result.ok()) << seed.name << ": " << result.message();
  }
}

// RC_GTEST_FIXTURE_PROP would make a fixture, and a worker, for each input.
TEST_F(ReplayTest, OracleHoldsOnMutatedSeeds) {
  EXPECT_TRUE(rc::check([&] {
    OracleHoldsOnMutatedSeed(worker_, seeds_, &LLVMFuzzerCustomMutator);
  }));
}

}  // namespace
}  // namespace tensorgate::fuzz
