// One interface to zlib-ng, libbz2, liblzma, liblz4 and libzstd.
#ifndef TENSORGATE_PARSERS_CODECS_DECOMPRESSOR_H_
#define TENSORGATE_PARSERS_CODECS_DECOMPRESSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Errors have no rule yet: DataLoss says how the stream is corrupt, and
// ResourceExhausted that it needs more memory than it may have.
class Decompressor {
 public:
  struct Progress {
    size_t read = 0;
    size_t written = 0;
    // The stream is complete, and its checksum was right.
    bool ended = false;
    // What was written before an error still counts.
    absl::Status status;
  };

  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  // Gets ready for a stream: the first, or one after the last has ended.
  virtual absl::Status Start() = 0;
  // Both spans are shorter than 4 GiB.
  virtual Progress Step(ByteSpan in, MutableByteSpan out) = 0;
  // What it holds now, or at most if the library does not say.
  virtual uint64_t memory() const = 0;
  // A copy that goes on from the same place. Null if the library has none.
  virtual std::unique_ptr<Decompressor> Fork() const { return nullptr; }
};

// None allocates a window of more than `max_memory` bytes for a stream that
// asks for one.
std::unique_ptr<Decompressor> NewDeflate(uint64_t max_memory);
std::unique_ptr<Decompressor> NewZlib(uint64_t max_memory);
std::unique_ptr<Decompressor> NewGzip(uint64_t max_memory);
std::unique_ptr<Decompressor> NewBzip2(uint64_t max_memory);
std::unique_ptr<Decompressor> NewXz(uint64_t max_memory);
std::unique_ptr<Decompressor> NewLzma(uint64_t max_memory);
std::unique_ptr<Decompressor> NewLz4(uint64_t max_memory);
std::unique_ptr<Decompressor> NewZstd(uint64_t max_memory);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_CODECS_DECOMPRESSOR_H_
