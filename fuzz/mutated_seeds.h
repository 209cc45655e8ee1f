// The RapidCheck property that every fuzz target's test runs.
#ifndef TENSORGATE_FUZZ_MUTATED_SEEDS_H_
#define TENSORGATE_FUZZ_MUTATED_SEEDS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "fuzz/worker.h"

namespace tensorgate::fuzz {

struct Seed {
  std::string name;
  std::string bytes;
};

// The type of LLVMFuzzerCustomMutator.
using CustomMutator = size_t (*)(uint8_t* data, size_t size, size_t max_size,
                                 unsigned seed);

// The body of a property: gives `worker` one of `seeds` after a few edits,
// which `mutator` makes unless it is null. A failure shrinks to fewer and
// smaller edits, and shows the seed's name, the input and the target's message.
void OracleHoldsOnMutatedSeed(Worker& worker, std::span<const Seed> seeds,
                              CustomMutator mutator);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_MUTATED_SEEDS_H_
