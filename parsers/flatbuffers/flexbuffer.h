// FlexBuffers, the form of FlatBuffers that needs no schema.
#ifndef TENSORGATE_PARSERS_FLATBUFFERS_FLEXBUFFER_H_
#define TENSORGATE_PARSERS_FLATBUFFERS_FLEXBUFFER_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"

namespace tensorgate::flatbuffers {

struct FlexString {
  ByteSpan bytes;
  // In the file.
  uint64_t offset;
};

// Both take bytes that lie at `offset` in the file, and fail with
// `flatbuffer-structure`.

// Checks that every value lies inside `bytes`.
absl::Status VerifyFlexBuffer(ByteSpan bytes, uint64_t offset);

// The elements of a root that is a vector of `count` strings. They point into
// `bytes`.
absl::StatusOr<std::vector<FlexString>> ParseFlexStrings(ByteSpan bytes,
                                                         uint64_t offset,
                                                         uint64_t count);

}  // namespace tensorgate::flatbuffers

#endif  // TENSORGATE_PARSERS_FLATBUFFERS_FLEXBUFFER_H_
