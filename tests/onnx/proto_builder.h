// Builds ONNX models byte by byte, independently of the library's encoder.
#ifndef TENSORGATE_TESTS_ONNX_PROTO_BUILDER_H_
#define TENSORGATE_TESTS_ONNX_PROTO_BUILDER_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tensorgate::proto {

inline std::string Varint(uint64_t value) {
  std::string bytes;
  do {
    bytes += static_cast<char>(value % 128 + (value >= 128 ? 128 : 0));
    value /= 128;
  } while (value > 0);
  return bytes;
}

inline std::string Tag(uint64_t number, uint64_t wire) {
  return Varint(number * 8 + wire);
}
inline std::string Int(uint64_t number, int64_t value) {
  return Tag(number, 0) + Varint(value);
}
inline std::string Len(uint64_t number, const std::string& body) {
  return Tag(number, 2) + Varint(body.size()) + body;
}

inline std::string Packed(uint64_t number, const std::vector<int64_t>& values) {
  std::string body;
  for (const int64_t value : values) body += Varint(value);
  return Len(number, body);
}

template <typename T>
std::string Raw(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()),
          values.size() * sizeof(T)};
}

// ONNX's codes for the types that the tests use most.
inline constexpr int kFloat = 1;
inline constexpr int kUint8 = 2;
inline constexpr int kInt64 = 7;

// The body of a TensorProto; `data` is any further fields.
inline std::string TensorOf(const std::string& name, int type,
                            const std::vector<int64_t>& dims,
                            const std::string& data) {
  std::string body;
  for (const int64_t dim : dims) body += Int(1, dim);
  return body + Int(2, type) + Len(8, name) + data;
}

inline std::string InlineBytes(const std::string& name,
                               const std::string& bytes) {
  return TensorOf(name, kUint8, {std::ssize(bytes)}, Len(9, bytes));
}

using Entries = std::vector<std::pair<std::string, std::string>>;

inline std::string EntriesOf(uint64_t number, const Entries& entries) {
  std::string fields;
  for (const auto& [key, value] : entries)
    fields += Len(number, Len(1, key) + Len(2, value));
  return fields;
}

inline std::string External(const Entries& entries) {
  return EntriesOf(13, entries) + Int(14, 1);
}

inline std::string ExternalBytes(const std::string& name,
                                 const std::string& location, int64_t offset,
                                 int64_t length) {
  return TensorOf(name, kUint8, {length},
                  External({{"location", location},
                            {"offset", std::to_string(offset)},
                            {"length", std::to_string(length)}}));
}

// A field of a NodeProto.
inline std::string Attribute(const std::string& name,
                             const std::string& value) {
  return Len(5, Len(1, name) + value);
}

inline std::string NodeBody(const std::string& op_type,
                            const std::string& output,
                            const std::string& more) {
  return Len(2, output) + Len(4, op_type) + more;
}

// Fields of a GraphProto.
inline std::string Initializer(const std::string& tensor) {
  return Len(5, tensor);
}
inline std::string Node(const std::string& op_type, const std::string& output,
                        const std::string& more = "") {
  return Len(1, NodeBody(op_type, output, more));
}
inline std::string Constant(const std::string& output,
                            const std::string& tensor) {
  return Node("Constant", output,
              Attribute("value", Len(5, tensor) + Int(20, 4)));
}
inline std::string Branch(const std::string& graph) {
  return Node("If", "out", Attribute("then_branch", Len(6, graph)));
}
inline std::string Sparse(const std::string& values, const std::string& indices,
                          const std::vector<int64_t>& dims) {
  return Len(15, Len(1, values) + Len(2, indices) + Packed(3, dims));
}

// A whole file; `more` is further fields of the ModelProto.
inline std::string ModelOf(const std::string& graph,
                           const std::string& more = "") {
  return Int(1, 9) + Len(2, "test") + Len(7, Len(2, "g") + graph) +
         Len(8, Int(2, 17)) + more;
}

}  // namespace tensorgate::proto

#endif  // TENSORGATE_TESTS_ONNX_PROTO_BUILDER_H_
