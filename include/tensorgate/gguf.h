// What a GGUF model says about itself, in the format's own terms.
//
//   absl::StatusOr<Gguf> gguf = Gguf::From(model);
//   absl::StatusOr<GgufValue> tokens = gguf->Find("tokenizer.ggml.tokens");
//   absl::StatusOr<GgufValue> first = tokens->At(0);
//
// Values, names and spans point into the model's memory. They stay valid as
// long as the Gguf or its Model does, also after Model::Close().
#ifndef TENSORGATE_GGUF_H_
#define TENSORGATE_GGUF_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"
#include "tensorgate/model.h"

namespace tensorgate {

// The types of metadata values, numbered as in the file.
enum class GgufType : uint8_t {
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kUint32,
  kInt32,
  kFloat32,
  kBool,
  kString,
  kArray,
  kUint64,
  kInt64,
  kFloat64,
};

// "uint8", "string" and so on.
std::string_view Name(GgufType type);

struct GgufArrays;

// A view of one metadata value. Cheap to copy, and no accessor allocates unless
// it fails. Asking for the wrong type is InvalidArgument.
class GgufValue {
 public:
  GgufType type() const { return type_; }

  // Takes any of the eight integer types; OutOfRange if T cannot hold the
  // value.
  template <std::integral T>
  absl::StatusOr<T> AsInteger() const {
    using Range = std::numeric_limits<T>;
    const absl::StatusOr<uint64_t> bits =
        IntegerWithin(Range::min(), Range::max());
    if (!bits.ok()) return bits.status();
    return static_cast<T>(*bits);
  }
  // Takes float32 and float64.
  absl::StatusOr<double> AsDouble() const;
  absl::StatusOr<bool> AsBool() const;
  // The bytes as stored, which need not be UTF-8.
  absl::StatusOr<std::string_view> AsString() const;

  // For a value that is not an array, these are empty and zero.
  std::optional<GgufType> element_type() const;
  uint64_t size() const;
  // An array's element, in constant time. OutOfRange past the end.
  absl::StatusOr<GgufValue> At(uint64_t index) const;

  // For the library's own use.
  GgufValue(const GgufArrays& arrays, GgufType type, ByteSpan bytes,
            size_t array = 0)
      : arrays_(&arrays), bytes_(bytes), array_(array), type_(type) {}
  size_t array_index() const { return array_; }
  const GgufArrays& arrays() const { return *arrays_; }
  ByteSpan stored_bytes() const { return bytes_; }

 private:
  absl::StatusOr<uint64_t> IntegerWithin(int64_t min, uint64_t max) const;

  const GgufArrays* arrays_;
  ByteSpan bytes_;
  size_t array_;
  GgufType type_;
};

struct GgufEntry {
  std::string_view key;
  GgufValue value;
  // Where the record starts in its file.
  uint64_t declared_at = 0;
};

struct GgufHeader {
  uint32_t version = 0;
  bool big_endian = false;
  // In this file alone, if it is one part of several.
  uint64_t tensor_count = 0;
  uint64_t metadata_count = 0;
  // `general.alignment`, or the default.
  uint64_t alignment = 32;
  // Where the tensor data starts in the file.
  uint64_t data_offset = 0;
};

struct GgufTensorInfo {
  std::string_view name;
  // As stored, innermost first: the reverse of Tensor::shape().
  absl::InlinedVector<uint64_t, 4> dimensions;
  // ggml's number for the type, and ours, which is kUnknown for a fork's.
  uint32_t type_id = 0;
  DType dtype = DType::kUnknown;
  // From its part's `data_offset`.
  uint64_t offset = 0;
  // An index into Gguf::parts().
  size_t part = 0;
  uint64_t declared_at = 0;
};

// One file of a model.
struct GgufPart {
  std::string path;
  GgufHeader header;
  std::span<const GgufEntry> metadata;
};

struct GgufModel;

// Cheap to copy, and safe to use from many threads at once. Read the tensors
// themselves through the Model.
class Gguf {
 public:
  // InvalidArgument if the model has another format.
  static absl::StatusOr<Gguf> From(const Model& model);

  // In the order of a split set, whichever part was opened. Never empty.
  std::span<const GgufPart> parts() const;

  // These three describe the first part, which holds a set's metadata.
  const GgufHeader& header() const { return parts().front().header; }
  std::span<const GgufEntry> metadata() const {
    return parts().front().metadata;
  }
  // NotFound if there is no such key. Searches the keys in order.
  absl::StatusOr<GgufValue> Find(std::string_view key) const;

  // Of all parts, in the order of Model::tensors().
  std::span<const GgufTensorInfo> tensors() const;
  // NotFound if there is no tensor of that name.
  absl::StatusOr<GgufTensorInfo> FindTensor(std::string_view name) const;

 private:
  Gguf(Model model, const GgufModel& details)
      : model_(std::move(model)), details_(&details) {}

  Model model_;
  const GgufModel* details_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_GGUF_H_
