// Decoders for the arrays that are not stored as plain elements.
#ifndef TENSORGATE_PARSERS_COREML_STREAMS_H_
#define TENSORGATE_PARSERS_COREML_STREAMS_H_

#include <cstdint>
#include <memory>

#include "base/source.h"
#include "parsers/protobuf/document.h"
#include "tensorgate/dtype.h"

namespace tensorgate::coreml {

// How elements of less than a byte lie in their bytes.
struct Packing {
  // From 1 to 7, or zero for elements that are not packed.
  uint8_t bits = 0;
  // Neural networks fill a byte from the top, and ML programs from the bottom.
  bool from_the_top = false;
};

// Gives one byte, of type U8 or I8, for each of the `count` packed elements at
// `offset`. The source must outlive the stream.
std::unique_ptr<ByteStream> UnpackBits(const Source& source, uint64_t offset,
                                       uint64_t count, Packing packing,
                                       DType dtype);

// Gives the numbers of a repeated field, from its `first` stretch on, as
// elements of `dtype`. Like coremltools, it keeps the low bits of an integer
// that is too wide. The source and the field must outlive the stream.
std::unique_ptr<ByteStream> DecodeNumbers(const Source& source,
                                          const protobuf::Field& first,
                                          uint64_t count, DType dtype);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_PARSERS_COREML_STREAMS_H_
