#ifndef TENSORGATE_PARSERS_CODECS_INFLATE_H_
#define TENSORGATE_PARSERS_CODECS_INFLATE_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "base/source.h"

namespace tensorgate {

// Inflates the raw deflate stream in a range of `source`, which must outlive
// it. Memory is constant, and nothing is inflated beyond what is read. Finish()
// fails unless the stream ends there and fills the range. A damaged stream is
// `bad-deflate`.
absl::StatusOr<std::unique_ptr<ByteStream>> Inflate(const Source& source,
                                                    uint64_t offset,
                                                    uint64_t length);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_CODECS_INFLATE_H_
