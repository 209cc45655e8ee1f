// Writes pickles by hand. Each function gives the opcodes that push one value.
#ifndef TENSORGATE_TESTS_PICKLE_OPCODES_H_
#define TENSORGATE_TESTS_PICKLE_OPCODES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tensorgate::opcodes {

using Values = std::vector<std::string>;

inline constexpr char kNone[] = "N";
inline constexpr char kTrue[] = "\x88";
inline constexpr char kFalse[] = "\x89";

template <typename T>
std::string Raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

inline std::string Sized(char opcode, std::string_view bytes) {
  return absl::StrCat(std::string(1, opcode),
                      Raw(static_cast<uint32_t>(bytes.size())), bytes);
}

inline std::string Int(int64_t value) { return "\x8a\x08" + Raw(value); }
inline std::string Float(double value) {
  return absl::StrCat("F", value, "\n");
}
inline std::string Text(std::string_view text) { return Sized('X', text); }
inline std::string Bytes(std::string_view bytes) { return Sized('B', bytes); }
inline std::string Tuple(const Values& items) {
  return "(" + absl::StrJoin(items, "") + "t";
}
inline std::string List(const Values& items) {
  return "](" + absl::StrJoin(items, "") + "e";
}
inline std::string SetItems(const std::string& target,
                            const Values& keys_and_values) {
  return target + "(" + absl::StrJoin(keys_and_values, "") + "u";
}
inline std::string Dict(const Values& keys_and_values) {
  return SetItems("}", keys_and_values);
}

inline std::string Ints(const std::vector<int64_t>& values) {
  Values items;
  for (const int64_t value : values) items.push_back(Int(value));
  return Tuple(items);
}

// From "module.name".
inline std::string Global(std::string_view name) {
  const size_t dot = name.rfind('.');
  return absl::StrCat("c", name.substr(0, dot), "\n", name.substr(dot + 1),
                      "\n");
}

inline std::string Call(std::string_view name, const Values& args = {}) {
  return Global(name) + Tuple(args) + "R";
}
inline std::string New(std::string_view name, const Values& args = {}) {
  return Global(name) + Tuple(args) + "\x81";
}
inline std::string Build(const std::string& target, const std::string& state) {
  return target + state + "b";
}
inline std::string Persistent(const std::string& id) { return id + "Q"; }
inline std::string Put(const std::string& value, uint32_t index) {
  return value + "r" + Raw(index);
}
inline std::string Get(uint32_t index) { return "j" + Raw(index); }
inline std::string Pickle(const std::string& value) {
  return "\x80\x02" + value + ".";
}

inline std::string Storage(std::string_view key, int64_t elements,
                           std::string_view type = "torch.FloatStorage") {
  return Persistent(Tuple(
      {Text("storage"), Global(type), Text(key), Text("cpu"), Int(elements)}));
}

inline Values ViewArguments(const std::string& storage, int64_t offset,
                            const std::vector<int64_t>& shape,
                            const std::vector<int64_t>& strides) {
  return {storage,       Int(offset), Ints(shape),
          Ints(strides), kFalse,      Call("collections.OrderedDict")};
}

inline std::string View(const std::string& storage, int64_t offset,
                        const std::vector<int64_t>& shape,
                        const std::vector<int64_t>& strides) {
  return Call("torch._utils._rebuild_tensor_v2",
              ViewArguments(storage, offset, shape, strides));
}

inline std::string NumpyDType(std::string_view code,
                              std::string_view order = "<", int64_t flags = 0,
                              int64_t item_bytes = -1) {
  return Build(Call("numpy.dtype", {Text(code), kFalse, kTrue}),
               Tuple({Int(3), Text(order), kNone, kNone, kNone, Int(item_bytes),
                      Int(item_bytes < 0 ? -1 : 1), Int(flags)}));
}

inline std::string NumpyArray(const std::string& dtype,
                              const std::vector<int64_t>& shape,
                              const std::string& data, bool fortran = false) {
  return Build(
      Call("numpy._core.multiarray._reconstruct",
           {Global("numpy.ndarray"), Ints({0}), Bytes("b")}),
      Tuple({Int(1), Ints(shape), dtype, fortran ? kTrue : kFalse, data}));
}

}  // namespace tensorgate::opcodes

#endif  // TENSORGATE_TESTS_PICKLE_OPCODES_H_
