#ifndef TENSORGATE_FUZZ_RANDOM_H_
#define TENSORGATE_FUZZ_RANDOM_H_

#include <cstdint>
#include <iterator>
#include <random>

namespace tensorgate::fuzz {

// Choices that follow from a seed alone, so that a failure can be repeated.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) { engine_.discard(2); }

  // `bound` is at least one, and far below 2^31.
  uint64_t Below(uint64_t bound) { return engine_() % bound; }
  bool OneIn(uint64_t chances) { return Below(chances) == 0; }

  // Below 2^bits, and as likely to have few digits as many.
  uint64_t AnyMagnitude(uint64_t bits) {
    return Below(uint64_t{2} << Below(bits));
  }

  // Small, or beside a power of two, where arithmetic wraps.
  uint64_t EdgeNumber() {
    if (!OneIn(3)) return AnyMagnitude(6);
    constexpr uint64_t kExponents[] = {7, 8, 15, 16, 31, 32, 61, 62, 63, 64};
    const uint64_t exponent = Pick(kExponents);
    return (exponent == 64 ? 0 : uint64_t{1} << exponent) + Below(4) - 2;
  }

  template <typename Range>
  auto Pick(const Range& items) -> std::remove_cvref_t<decltype(items[0])> {
    return items[Below(std::size(items))];
  }

 private:
  std::minstd_rand engine_;
};

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_RANDOM_H_
