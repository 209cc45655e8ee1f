#ifndef TENSORGATE_PARSERS_OPENVINO_ELEMENT_TYPE_H_
#define TENSORGATE_PARSERS_OPENVINO_ELEMENT_TYPE_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/checked.h"
#include "base/source.h"
#include "tensorgate/dtype.h"

namespace tensorgate::openvino {

enum class Packing : uint8_t {
  // The bytes are those of the DType.
  kAsStored,
  // Unsigned numbers that fill each byte from this end, and become a byte each.
  kLowBitsFirst,
  kHighBitsFirst,
  // Indexes into the 16 values of NormalFloat4, the low half of a byte first.
  kNormalFloat,
  // A table of offsets and the text, listed as those bytes.
  kStrings,
};

struct ElementType {
  // The bytes that `elements` take in the file. Not for strings.
  CheckedU64 StoredBytes(uint64_t elements) const;
  bool is_unpacked() const {
    return packing != Packing::kAsStored && packing != Packing::kStrings;
  }

  // As a Const and as a port spell it. OpenVINO takes either in both places.
  std::string_view name;
  std::string_view precision;
  // What its tensors are listed as.
  DType dtype;
  uint32_t bits;
  Packing packing = Packing::kAsStored;
  // How it is read, where a reader of the tensor could expect something else.
  std::string_view remark;
};

// Null for an unknown name.
const ElementType* FindElementType(std::string_view name);

// Streams `elements` of a type that is_unpacked(), as its DType. They start at
// `offset` of `source`, which must outlive the stream.
std::unique_ptr<ByteStream> Unpack(const ElementType& type,
                                   const Source& source, uint64_t offset,
                                   uint64_t elements);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_PARSERS_OPENVINO_ELEMENT_TYPE_H_
