// What the tensors that are computed from others share: reading those others
// piece by piece, and handing out the result block by block.
#ifndef TENSORGATE_OBJECTS_DERIVED_STREAM_H_
#define TENSORGATE_OBJECTS_DERIVED_STREAM_H_

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "model/tensor_record.h"
#include "tensorgate/buffer.h"

namespace tensorgate::objects {

// Reads a tensor in row-major order, as a type whose elements fill whole bytes.
class PartReader {
 public:
  PartReader(const TensorRecord& record, DType dtype)
      : record_(record), dtype_(dtype), left_(record.elements) {}

  // Between one and `most` elements, which stay valid until the next call. The
  // caller knows that there is one left.
  absl::StatusOr<ByteSpan> Next(uint64_t most);
  // The next element of a tensor that is read as I64.
  absl::StatusOr<int64_t> NextInteger();

 private:
  absl::Status Refill();

  const TensorRecord& record_;
  const DType dtype_;
  uint64_t left_;
  std::unique_ptr<ByteStream> stream_;
  Buffer chunk_;
  ByteSpan unread_;
};

// Fills `out` with all of a tensor, as `dtype`.
absl::Status ReadPart(const TensorRecord& record, DType dtype,
                      MutableByteSpan out);

template <typename T>
MutableByteSpan BytesOf(std::vector<T>& values) {
  return {reinterpret_cast<uint8_t*>(values.data()), values.size() * sizeof(T)};
}

// The bytes of a derived storage.
class DerivedStream : public ByteStream {
 public:
  explicit DerivedStream(std::vector<const TensorRecord*> parts)
      : parts_(std::move(parts)) {}

  absl::Status Read(MutableByteSpan out) final;
  // Verifies the storages of the parts, which may be only views of them.
  absl::Status Finish() final;

 protected:
  const TensorRecord& part(size_t index) const { return *parts_[index]; }

 private:
  // At least one byte, valid until the next call.
  virtual absl::StatusOr<ByteSpan> NextBlock() = 0;

  std::vector<const TensorRecord*> parts_;
  ByteSpan unread_;
};

// Decodes to the bytes of `view` in row-major order. That lets them be taken as
// a type whose size does not divide the view's strides.
Decoder CopyingDecoder(const TensorRecord& view);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_DERIVED_STREAM_H_
