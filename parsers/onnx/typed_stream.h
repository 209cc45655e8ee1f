#ifndef TENSORGATE_PARSERS_ONNX_TYPED_STREAM_H_
#define TENSORGATE_PARSERS_ONNX_TYPED_STREAM_H_

#include <array>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "base/source.h"
#include "parsers/onnx/data_type.h"
#include "parsers/protobuf/number_reader.h"

namespace tensorgate::onnx {

// The values of a tensor's typed field, as the bytes that raw_data would hold.
// Like onnx, it keeps the low bits of a value that is too wide.
class TypedStream final : public ByteStream {
 public:
  // `tensor` is a TensorProto of `source`; both must outlive the stream.
  TypedStream(const Source& source, const protobuf::Field& tensor,
              const DataType& type)
      : numbers_(source, tensor.Find(type.field)),
        unread_(tensor.CountOf(type.field)),
        value_bits_(type.value_bits) {}

  absl::Status Read(MutableByteSpan out) override;

 private:
  // Decodes the next batch into pending_.
  absl::Status Refill();

  // A multiple of four, so that a batch of 6-bit values fills whole bytes.
  static constexpr size_t kBatch = 512;

  protobuf::NumberReader numbers_;
  uint64_t unread_;
  uint32_t value_bits_;
  std::array<uint8_t, (kBatch + 1) * sizeof(uint64_t)> packed_;
  ByteSpan pending_;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_PARSERS_ONNX_TYPED_STREAM_H_
