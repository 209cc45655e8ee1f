// Runs a fuzz target as a test: over its corpus, and over mutations of it.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
extern "C" [[gnu::weak]] size_t LLVMFuzzerCustomMutator(uint8_t* data,
                                                        size_t size,
                                                        size_t max_size,
                                                        unsigned seed);

namespace tensorgate::fuzz {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<uint8_t>;

const std::vector<fs::path>& Seeds() {
  static const std::vector<fs::path> seeds = [] {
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
  }();
  return seeds;
}

Bytes Contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// The oracle aborts on failure. An exact allocation lets ASan see an overread.
int RunTarget(const Bytes& bytes) {
  const Bytes exact(bytes.begin(), bytes.end());
  return LLVMFuzzerTestOneInput(exact.data(), exact.size());
}

size_t Below(size_t bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, bound));
}

void Mutate(Bytes& bytes) {
  if (bytes.empty()) return;
  const auto at = bytes.begin() + static_cast<ptrdiff_t>(Below(bytes.size()));
  const auto run = std::min<ptrdiff_t>(bytes.end() - at,
                                       static_cast<ptrdiff_t>(1 + Below(8)));
  switch (Below(6)) {
    case 0:
      *at ^= 1 << Below(8);
      break;
    case 1:
      *at = static_cast<uint8_t>(Below(256));
      break;
    case 2:
      std::fill_n(at, run, *rc::gen::element<uint8_t>(0, 0x7F, 0xFF, '9'));
      break;
    case 3:
      bytes.erase(at, at + run);
      break;
    case 4:
      bytes.insert(at, run, uint8_t{*at});
      break;
    default:
      bytes.erase(at, bytes.end());
  }
}

void MutateAsTheTargetLikes(Bytes& bytes) {
  if (&LLVMFuzzerCustomMutator == nullptr) return Mutate(bytes);
  const size_t size = bytes.size();
  bytes.resize(2 * size + 256);
  bytes.resize(LLVMFuzzerCustomMutator(bytes.data(), size, bytes.size(),
                                       static_cast<unsigned>(Below(1 << 30))));
}

TEST(ReplayTest, OracleHoldsOnEverySeed) {
  ASSERT_FALSE(Seeds().empty());
  for (const fs::path& seed : Seeds()) {
    std::fprintf(stderr, "%s\n", seed.c_str());
    EXPECT_LE(RunTarget(Contents(seed)), 0);
  }
}

RC_GTEST_PROP(ReplayTest, OracleHoldsOnMutatedSeeds, ()) {
  Bytes bytes = Contents(Seeds()[Below(Seeds().size())]);
  for (size_t left = 1 + Below(3); left > 0; --left)
    MutateAsTheTargetLikes(bytes);
  RC_ASSERT(RunTarget(bytes) <= 0);
}

}  // namespace

// Stands in for the engine, whose mutation a custom mutator falls back on.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size,
                                   size_t max_size) {
  Bytes bytes(data, data + size);
  Mutate(bytes);
  bytes.resize(std::min(bytes.size(), max_size));
  std::ranges::copy(bytes, data);
  return bytes.size();
}

}  // namespace tensorgate::fuzz
