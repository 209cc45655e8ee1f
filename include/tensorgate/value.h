#ifndef TENSORGATE_VALUE_H_
#define TENSORGATE_VALUE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "tensorgate/sink.h"

namespace tensorgate {

// A metadata value of any format. Strings are bytes, and need not be UTF-8.
struct Value {
  struct List {
    std::vector<Value> items;
    // How many more items the file holds, when the list was shortened.
    uint64_t omitted;
  };
  // In the file's order.
  using Map = std::vector<std::pair<std::string, Value>>;

  // NOLINTBEGIN(google-explicit-constructor): a Value is any one of these.
  Value();
  Value(bool value);
  Value(int64_t value);
  Value(uint64_t value);
  Value(double value);
  Value(const char* value);
  Value(std::string_view value);
  Value(std::string value);
  Value(List value);
  Value(Map value);
  // NOLINTEND(google-explicit-constructor)
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string,
               List, Map>
      data;

  // Null if the value is of another type.
  template <typename T>
  const T* get() const {
    return std::get_if<T>(&data);
  }
};

// Always valid JSON: NaN and the infinities become strings, bytes that are not
// UTF-8 become U+FFFD, and a shortened list becomes {"length": N, "first": []}.
// An `indent` of zero gives the compact form.
std::string ToJson(const Value& value, int indent = 0);
// The same in pieces, so that the text is never held whole.
absl::Status WriteJson(const Value& value, Sink& sink, int indent = 0);

// A string as it is; anything else as compact JSON.
std::string ToText(const Value& value);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_VALUE_H_
