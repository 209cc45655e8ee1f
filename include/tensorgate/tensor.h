#ifndef TENSORGATE_TENSOR_H_
#define TENSORGATE_TENSOR_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"
#include "tensorgate/sink.h"

namespace tensorgate {

struct TensorRecord;
class TensorReader;

// A validated tensor whose bytes have not been read yet. Cheap to copy, safe to
// use from many threads at once, and valid after its Model is destroyed.
//
// Every read gives row-major, native-endian bytes with bools as 0 or 1, however
// the file stores them. Only a storage that is read again and again is
// cached. Errors name the file and the tensor:
// DataLoss is corruption, OutOfRange a short file, FailedPrecondition a closed
// model, and the rule `io-error` a failure of the operating system.
class Tensor {
 public:
  // Describes the caller's own row-major bytes, for writing. They are not
  // copied, and must outlive the tensor unless `owner` keeps them alive.
  static absl::StatusOr<Tensor> FromBytes(
      std::string_view name, DType dtype, std::span<const uint64_t> shape,
      ByteSpan bytes, std::shared_ptr<const void> owner = nullptr);

  std::string_view name() const;
  DType dtype() const;
  // Outermost first; empty for a scalar.
  std::span<const uint64_t> shape() const;
  uint64_t num_elements() const;
  // How many bytes Read() returns.
  uint64_t byte_length() const;

  // The file that holds the tensor: the shard, in a sharded model.
  std::string_view path() const;
  // Where the first element lies in that file; empty if it is encoded.
  std::optional<uint64_t> file_offset() const;
  // The same, from the start of its storage: safetensors' `data_offsets[0]`.
  uint64_t storage_offset() const;

  // Why every read would fail, for a tensor that is only listed.
  absl::Status readable() const;

  absl::StatusOr<Buffer> Read() const;
  // `out` must hold exactly byte_length() bytes.
  absl::Status ReadInto(MutableByteSpan out) const;

  // Converts while reading. Floats round to nearest even, and overflow to
  // infinity or, in a type without one, NaN. A conversion to an integer drops
  // the fraction and fails on a value out of range. Quantized blocks are
  // dequantized. Sub-byte and quantized types are sources only.
  absl::StatusOr<Buffer> ReadAs(DType dtype) const;
  absl::Status ReadAsInto(DType dtype, MutableByteSpan out) const;

  // Streams the tensor as `dtype` in bounded memory. A checksum failure comes
  // after the bytes that it covers.
  absl::Status WriteTo(Sink& sink, DType dtype) const;

  // Verifies the checksum of the tensor's whole storage, once per storage. A
  // read does this by itself only when it spans the storage.
  absl::Status VerifyStorage() const;

  // A private copy-on-write view of the file: writes never reach it. A tensor
  // that is misaligned or needs decoding is copied; Buffer::mapped() says
  // which.
  //
  // A view verifies no checksum and follows the file. If someone truncates the
  // file, touching the lost pages raises SIGBUS. Prefer Read() for a file that
  // others can write.
  absl::StatusOr<Buffer> Map() const;

  // Read() and Map() for an F32 tensor; InvalidArgument for any other.
  absl::StatusOr<TypedBuffer<float>> ReadF32() const;
  absl::StatusOr<TypedBuffer<float>> MapF32() const;

  // For a matrix that is stored transposed, its transpose, which reads as a
  // straight copy. Empty for every other tensor.
  std::optional<Tensor> Transposed() const;

  // `count` indices along `axis`, `step` apart from `start`, without reading.
  // Sub-byte and quantized tensors can only be cut into runs of whole rows.
  absl::StatusOr<Tensor> Slice(size_t axis, uint64_t start, uint64_t count,
                               uint64_t step = 1) const;

  Tensor WithName(std::string_view name) const;
  TensorReader reader() const;

  template <typename Out>
  friend void AbslStringify(Out& out, const Tensor& tensor) {
    out.Append(tensor.ToString());
  }

  // For the library's own use.
  explicit Tensor(std::shared_ptr<const TensorRecord> record)
      : record_(std::move(record)) {}
  const TensorRecord& record() const { return *record_; }

 private:
  std::string ToString() const;

  std::shared_ptr<const TensorRecord> record_;
};

// A tensor reduced to its read: one shared pointer, callable from any thread.
class TensorReader {
 public:
  explicit TensorReader(Tensor tensor) : tensor_(std::move(tensor)) {}
  absl::StatusOr<Buffer> operator()() const { return tensor_.Read(); }

 private:
  Tensor tensor_;
};

// How often Tensor::Map() mapped and how often it copied, in this process.
struct MapCounts {
  uint64_t mapped = 0;
  uint64_t copied = 0;
};
MapCounts GetMapCounts();

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_TENSOR_H_
