// Reads a strided view into row-major order without holding its storage.
#ifndef TENSORGATE_MODEL_GATHER_H_
#define TENSORGATE_MODEL_GATHER_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/layout.h"
#include "base/source.h"

namespace tensorgate {

// Bytes that are gathered from where they lie, without a window between.
class HeldSource final : public Source {
 public:
  static absl::StatusOr<std::shared_ptr<const Source>> Read(ByteStream& stream,
                                                            uint64_t length);

  explicit HeldSource(Buffer buffer) : buffer_(std::move(buffer)) {}
  uint64_t size() const override { return buffer_.size(); }
  ByteSpan bytes() const { return buffer_.bytes(); }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    return MemorySource(bytes()).ReadAt(offset, out);
  }

  Buffer buffer_;
};

// Whether some axis steps within the span of a finer one, so that no order of
// reading passes over the source just once.
bool IsInterleaved(const Layout& layout);

// What copying the view's runs costs besides their bytes.
uint64_t GatherWork(const Layout& layout);

// `layout` is validated, strided and not empty, and its first element is at
// `first` in `source`. `out` holds the whole view.
absl::Status Gather(const Source& source, uint64_t first, const Layout& layout,
                    MutableByteSpan out, unsigned threads);

// The same as a stream, gathered a band of at most `band_bytes` at a time.
std::unique_ptr<ByteStream> GatherInBands(const Source& source, uint64_t first,
                                          const Layout& layout,
                                          unsigned threads,
                                          uint64_t band_bytes = 16 << 20);

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_GATHER_H_
