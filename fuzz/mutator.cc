#include "fuzz/mutator.h"

#include <algorithm>

#include "tensorgate/buffer.h"

// An engine that lacks this never calls a custom mutator.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size,
                                                 size_t max_size);

namespace tensorgate::fuzz {

std::string MutateBytes(std::string_view bytes) {
  constexpr size_t kRoomToGrow = 48;
  std::string mutated(bytes);
  mutated.resize(bytes.size() + kRoomToGrow);
  mutated.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(mutated.data()),
                                  bytes.size(), mutated.size()));
  return mutated;
}

size_t MutateBundle(Mutator mutator, uint8_t* data, size_t size,
                    size_t max_size, unsigned seed) {
  Random random(seed);
  if (random.OneIn(2)) {
    const std::string_view input = AsText({data, size});
    const std::string_view first = input.substr(0, input.find("\n@@file "));
    const std::string mutated =
        mutator(first, random).append(input.substr(first.size()));
    if (mutated.size() <= max_size && mutated != input) {
      std::ranges::copy(AsBytes(mutated), data);
      return mutated.size();
    }
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

}  // namespace tensorgate::fuzz
