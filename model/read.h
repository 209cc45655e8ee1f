// The one read path: fetch or decode, verify, gather, normalize, convert.
// Errors are bare faults, which Tensor completes with the file and the name.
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

namespace tensorgate {

// The bytes that reading `record` as `dtype` gives, or why it cannot be read.
absl::StatusOr<uint64_t> LengthAs(const TensorRecord& record, DType dtype);

// `out` holds LengthAs(record, dtype) bytes.
absl::Status ReadRecord(const TensorRecord& record, DType dtype,
                        MutableByteSpan out);

// The same bytes in order and in bounded memory. Each read but the last takes a
// multiple of ChunkElements(). Finish() verifies a read of a whole storage.
absl::StatusOr<std::unique_ptr<ByteStream>> StreamRecord(
    const TensorRecord& record, DType dtype);

// Whole blocks of every type, and about kChunkBytes of the wider of the two.
uint64_t ChunkElements(DType from, DType to);

// Whether reading the tensor reads, and so verifies, all of its storage.
bool SpansStorage(const TensorRecord& record);

// A view of the file, if the bytes there are aligned and need no decoding.
absl::StatusOr<std::optional<Buffer>> MapRecord(const TensorRecord& record);

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_READ_H_
