// Reads a strided view into row-major order without holding its storage.
#ifndef TENSORGATE_MODEL_GATHER_H_
#define TENSORGATE_MODEL_GATHER_H_

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "base/layout.h"
#include "base/source.h"

namespace tensorgate {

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
