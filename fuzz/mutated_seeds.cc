// RapidCheck generates a list of edits and not the mutated bytes, so it shrinks
// a failure by dropping edits and by lowering the numbers in those that remain.
#include "fuzz/mutated_seeds.h"

#include <algorithm>
#include <optional>
#include <ostream>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "fuzz/random.h"
#include "rapidcheck.h"

namespace tensorgate::fuzz {
namespace {

// Shrinking prefers the earlier ones.
enum class Action : uint8_t { kSet, kFlip, kFill, kErase, kRepeat, kCut };
constexpr const char* kActionNames[] = {"set",   "flip",   "fill",
                                        "erase", "repeat", "cut"};
constexpr size_t kLongestRun = 8;
constexpr int kMostEdits = 3;

struct Edit {
  Action action;
  size_t at;
  size_t run;
  uint8_t value;
};

std::ostream& operator<<(std::ostream& out, const Edit& edit) {
  return out << kActionNames[static_cast<size_t>(edit.action)] << " at "
             << edit.at << " (run " << edit.run << ", value " << +edit.value
             << ")";
}

void Apply(const Edit& edit, std::string& bytes) {
  if (bytes.empty()) return;
  // An earlier edit may have shortened the bytes.
  const size_t at = edit.at % bytes.size();
  const size_t run = std::min(edit.run, bytes.size() - at);
  constexpr char kFillers[] = {0, 0x7F, '\xFF', '9'};
  switch (edit.action) {
    case Action::kSet:
      bytes[at] = static_cast<char>(edit.value);
      break;
    case Action::kFlip:
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << edit.value % 8));
      break;
    case Action::kFill:
      bytes.replace(at, run, run, kFillers[edit.value % std::size(kFillers)]);
      break;
    case Action::kErase:
      bytes.erase(at, run);
      break;
    case Action::kRepeat:
      bytes.insert(at, run, bytes[at]);
      break;
    case Action::kCut:
      bytes.resize(at);
  }
}

// Uniform from the first test on, where inRange() starts near `low`.
template <typename T>
rc::Gen<T> Between(size_t low, size_t high) {
  return rc::gen::cast<T>(
      rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)));
}

template <typename T>
rc::Gen<std::vector<T>> AFew(const rc::Gen<T>& item) {
  return rc::gen::resize(
      kMostEdits, rc::gen::nonEmpty(rc::gen::container<std::vector<T>>(item)));
}

std::string WithEdits(std::string bytes) {
  const rc::Gen<Edit> any_edit = rc::gen::construct<Edit>(
      Between<Action>(0, std::size(kActionNames) - 1),
      Between<size_t>(0, std::max<size_t>(bytes.size(), 1) - 1),
      Between<size_t>(1, kLongestRun), Between<uint8_t>(0, UINT8_MAX));
  for (const Edit& edit : *AFew(any_edit).as("edits")) Apply(edit, bytes);
  return bytes;
}

// The source of LLVMFuzzerMutate's edits, which has no argument for one.
std::optional<Random> engine_random;

std::string WithCustomEdits(std::string bytes, CustomMutator mutator) {
  // A smaller seed makes no smaller edit, so only the list shrinks.
  const auto any_seed = rc::gen::noShrink(Between<unsigned>(0, 1 << 30));
  for (const unsigned seed : *AFew(any_seed).as("seeds of the mutator")) {
    engine_random.emplace(~seed);
    const size_t size = bytes.size();
    bytes.resize(2 * size + 256);
    bytes.resize(mutator(reinterpret_cast<uint8_t*>(bytes.data()), size,
                         bytes.size(), seed));
  }
  return bytes;
}

}  // namespace

void OracleHoldsOnMutatedSeed(Worker& worker, std::span<const Seed> seeds,
                              CustomMutator mutator) {
  // Edits that break one seed mean nothing for another.
  const Seed& seed =
      seeds[*rc::gen::noShrink(Between<size_t>(0, seeds.size() - 1))
                 .as("index of the seed")];
  const std::string input = mutator == nullptr
                                ? WithEdits(seed.bytes)
                                : WithCustomEdits(seed.bytes, mutator);
  const absl::Status result = worker.Run(input);
  if (result.ok()) return;
  RC_FAIL(absl::StrCat("seed: ", seed.name, "\ninput: \"",
                       absl::CHexEscape(input), "\"\n", result.message()));
}

// Stands in for the engine, whose mutation a custom mutator falls back on.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size,
                                   size_t max_size) {
  if (size == 0 || !engine_random) return size;
  Random& random = *engine_random;
  std::string bytes(data, data + size);
  Apply({.action = static_cast<Action>(random.Below(std::size(kActionNames))),
         .at = random.Below(size),
         .run = 1 + random.Below(kLongestRun),
         .value = static_cast<uint8_t>(random.Below(256))},
        bytes);
  bytes.resize(std::min(bytes.size(), max_size));
  std::ranges::copy(bytes, data);
  return bytes.size();
}

}  // namespace tensorgate::fuzz
