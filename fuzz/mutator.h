// What the structure-aware mutators share. libFuzzer calls them through
// LLVMFuzzerCustomMutator, and so does the replay test.
#ifndef TENSORGATE_FUZZ_MUTATOR_H_
#define TENSORGATE_FUZZ_MUTATOR_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "fuzz/random.h"

namespace tensorgate::fuzz {

// The engine's own mutation, which knows the dictionary and what was compared.
std::string MutateBytes(std::string_view bytes);

using Mutator = std::string (*)(std::string_view file, Random& random);

// Half of the time applies `mutator` to the first file of the bundle in `data`;
// otherwise leaves the input to the engine. Returns the new size.
size_t MutateBundle(Mutator mutator, uint8_t* data, size_t size,
                    size_t max_size, unsigned seed);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_MUTATOR_H_
