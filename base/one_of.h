#ifndef TENSORGATE_BASE_ONE_OF_H_
#define TENSORGATE_BASE_ONE_OF_H_

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace tensorgate {

inline bool IsOneOf(std::string_view text,
                    std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_ONE_OF_H_
