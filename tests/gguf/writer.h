// Writes GGUF files for tests, sound or not, sharing no code with the parser.
#ifndef TENSORGATE_TESTS_GGUF_WRITER_H_
#define TENSORGATE_TESTS_GGUF_WRITER_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorgate/gguf.h"

namespace tensorgate::gguf_test {

struct TestValue {
  GgufType type = GgufType::kUint8;
  // A number's bits; or an array's length, if it is to lie about it.
  std::optional<uint64_t> bits;
  std::string text;
  GgufType element_type = GgufType::kUint8;
  std::vector<TestValue> items;
};

inline TestValue Number(GgufType type, uint64_t bits) {
  return {.type = type, .bits = bits};
}
inline TestValue U32(uint32_t value) {
  return Number(GgufType::kUint32, value);
}
inline TestValue Text(std::string text) {
  return {.type = GgufType::kString, .text = std::move(text)};
}
inline TestValue Array(GgufType element_type, std::vector<TestValue> items) {
  return {.type = GgufType::kArray,
          .element_type = element_type,
          .items = std::move(items)};
}
inline TestValue Texts(const std::vector<std::string>& texts) {
  TestValue array = Array(GgufType::kString, {});
  for (const std::string& text : texts) array.items.push_back(Text(text));
  return array;
}

inline size_t Width(GgufType type) {
  constexpr size_t kWidths[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
  return type <= GgufType::kFloat64 ? kWidths[static_cast<int>(type)] : 0;
}

// What the public accessors show of a value.
inline TestValue Copy(const GgufValue& value) {
  const GgufType type = value.type();
  switch (type) {
    case GgufType::kString:
      return Text(std::string(*value.AsString()));
    case GgufType::kBool:
      return Number(type, *value.AsBool() ? 1 : 0);
    case GgufType::kFloat32:
      return Number(
          type, std::bit_cast<uint32_t>(static_cast<float>(*value.AsDouble())));
    case GgufType::kFloat64:
      return Number(type, std::bit_cast<uint64_t>(*value.AsDouble()));
    case GgufType::kUint64:
      return Number(type, *value.AsInteger<uint64_t>());
    case GgufType::kArray:
      break;
    default:
      return Number(type, *value.AsInteger<int64_t>());
  }
  TestValue array = Array(*value.element_type(), {});
  for (uint64_t i = 0; i < value.size(); ++i)
    array.items.push_back(Copy(*value.At(i)));
  return array;
}

// Some of ggml's type ids.
enum TypeId : uint32_t {
  kF32 = 0,
  kF16 = 1,
  kQ4_0 = 2,
  kQ8_0 = 8,
  kQ4_K = 12,
  kI8 = 24
};

struct TestTensor {
  std::string name;
  std::vector<uint64_t> dimensions;
  uint32_t type_id = kF32;
  // Always laid out in order and padded, whatever `offset` claims.
  std::string data;
  std::optional<uint64_t> offset;
};

// An F32 vector of zeros.
inline TestTensor Zeros(std::string name, uint64_t count,
                        std::optional<uint64_t> offset = std::nullopt) {
  return {std::move(name), {count}, kF32, std::string(4 * count, '\0'), offset};
}

using TestMetadata = std::vector<std::pair<std::string, TestValue>>;

struct TestFile {
  TestMetadata metadata;
  std::vector<TestTensor> tensors;
  uint32_t version = 3;
  bool big_endian = false;
  // Only pads. The key is the caller's to add.
  uint64_t alignment = 32;
};

class Writer {
 public:
  explicit Writer(const TestFile& file) : file_(file) {}

  std::string Write() && {
    out_ = "GGUF";
    PutNumber(file_.version, 4);
    PutCount(file_.tensors.size());
    PutCount(file_.metadata.size());
    for (const auto& [key, value] : file_.metadata) {
      PutString(key);
      PutNumber(static_cast<uint32_t>(value.type), 4);
      PutValue(value);
    }
    std::string data;
    for (const TestTensor& tensor : file_.tensors) {
      PutTensorInfo(tensor, tensor.offset.value_or(data.size()));
      Pad(data += tensor.data);
    }
    if (!file_.tensors.empty()) Pad(out_);
    return out_ + data;
  }

 private:
  void Pad(std::string& bytes) const {
    bytes.append(-bytes.size() % file_.alignment, '\0');
  }

  void PutNumber(uint64_t bits, size_t width) {
    for (size_t i = 0; i < width; ++i)
      out_ +=
          static_cast<char>(bits >> 8 * (file_.big_endian ? width - 1 - i : i));
  }
  void PutCount(uint64_t count) {
    PutNumber(count, file_.version == 1 ? 4 : 8);
  }
  void PutString(const std::string& text) {
    PutCount(text.size());
    out_ += text;
  }
  void PutValue(const TestValue& value) {
    if (value.type == GgufType::kString) return PutString(value.text);
    if (value.type != GgufType::kArray)
      return PutNumber(*value.bits, Width(value.type));
    PutNumber(static_cast<uint32_t>(value.element_type), 4);
    PutCount(value.bits.value_or(value.items.size()));
    for (const TestValue& item : value.items) PutValue(item);
  }
  void PutTensorInfo(const TestTensor& tensor, uint64_t offset) {
    PutString(tensor.name);
    PutNumber(tensor.dimensions.size(), 4);
    for (const uint64_t dimension : tensor.dimensions) PutCount(dimension);
    PutNumber(tensor.type_id, 4);
    PutNumber(offset, 8);
  }

  const TestFile& file_;
  std::string out_;
};

inline std::string Write(const TestFile& file) { return Writer(file).Write(); }

}  // namespace tensorgate::gguf_test

#endif  // TENSORGATE_TESTS_GGUF_WRITER_H_
