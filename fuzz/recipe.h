#ifndef TENSORGATE_FUZZ_RECIPE_H_
#define TENSORGATE_FUZZ_RECIPE_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/cursor.h"

namespace tensorgate::fuzz {

// A fuzzer's input, read as choices. Past its end every choice is zero.
class Recipe {
 public:
  explicit Recipe(ByteSpan input) : in_(input) {}

  bool at_end() const { return in_.at_end(); }

  template <typename T = uint8_t>
  T Take() {
    if (in_.available() >= sizeof(T)) return *in_.Read<T>("");
    TakeText(sizeof(T));
    return 0;
  }

  // Shorter than `length` at the end of the input.
  std::string_view TakeText(size_t length) {
    return *in_.ReadString(std::min(length, in_.available()), "");
  }

 private:
  Cursor in_;
};

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_RECIPE_H_
