// The one read path: fetch or decode, verify, gather, normalize, convert.
// Errors are bare faults, which ReadFailure() completes.
// Callers run a read, to its end, within Metered() (base/work.h).
#ifndef TENSORGATE_MODEL_READ_H_
#define TENSORGATE_MODEL_READ_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "model/tensor_record.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

// The bytes that reading `record` as `dtype` gives, or why it cannot be read.
absl::StatusOr<uint64_t> LengthAs(const TensorRecord& record, DType dtype);

// Fresh memory is all of a buffer from Buffer::Allocate().
enum class Memory : uint8_t { kCallers, kFresh };

// `out` holds LengthAs(record, dtype) bytes.
absl::Status ReadRecord(const TensorRecord& record, DType dtype,
                        MutableByteSpan out, Memory memory = Memory::kCallers);

// Whether the tensor is one run of stored bytes, so that threads can share it.
bool IsPlainRun(const TensorRecord& record);

// Where the first element lies in the source, for a storage without a decoder.
inline uint64_t StartOf(const TensorRecord& record) {
  return record.storage->offset + record.layout.byte_offset;
}

// Some elements of a plain run. `first` is a multiple of ChunkElements().
struct Part {
  uint64_t first;
  uint64_t count;
};

// `out` holds the part as `dtype`. Gives the value for PartChecker.
absl::StatusOr<uint32_t> ReadPart(const TensorRecord& record, DType dtype,
                                  Part part, MutableByteSpan out);

// The same as ReadRecord() for a plain run, given the bytes that it has in the
// file.
absl::Status ReadRecordFrom(ByteSpan stored, const TensorRecord& record,
                            DType dtype, MutableByteSpan out);

// Reads bytes of the file that `storage` lies in, for ReadRecordFrom(). The
// tensors in them have `wanted_bytes`.
absl::Status ReadAround(const Storage& storage, uint64_t offset,
                        uint64_t wanted_bytes, MutableByteSpan out);

// Takes all the parts of a plain run in order, and verifies the storage at the
// last one, as ReadRecord() does.
class PartChecker {
 public:
  absl::Status Add(const TensorRecord& record, Part part, uint32_t crc);

 private:
  uint32_t crc_ = 0;
};

// The same bytes as ReadRecord() gives, in order and in bounded memory. Each
// read but the last takes a multiple of ChunkElements(). Finish() verifies a
// read of a whole storage.
absl::StatusOr<std::unique_ptr<ByteStream>> StreamRecord(
    const TensorRecord& record, DType dtype);

// Whole blocks of every type, and about kChunkBytes of the wider of the two.
uint64_t ChunkElements(DType from, DType to);

// Whether reading the tensor reads, and so verifies, all of its storage.
bool SpansStorage(const TensorRecord& record);

// Whether the tensor's bytes in the file are aligned and need no decoding.
bool IsMappable(const TensorRecord& record);

// A view of the file, if the tensor is mappable and the file can be mapped.
absl::StatusOr<std::optional<Buffer>> MapRecord(const TensorRecord& record);

// For GetMapCounts().
void CountMapped(uint64_t tensors);

// InvalidArgument, with the file and the tensor, unless `out` has this length.
absl::Status CheckRoom(const Tensor& tensor, uint64_t length,
                       MutableByteSpan out);

// Completes a fault of these with the file, the tensor and the storage.
absl::Status ReadFailure(const Tensor& tensor, const absl::Status& status);

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_READ_H_
