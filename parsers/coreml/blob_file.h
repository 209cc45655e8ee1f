#ifndef TENSORGATE_PARSERS_COREML_BLOB_FILE_H_
#define TENSORGATE_PARSERS_COREML_BLOB_FILE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate::coreml {

// The size of the header and of a record, and the alignment of everything.
inline constexpr uint64_t kBlobBlockBytes = 64;

// What a weight file claims of one array.
struct BlobRecord {
  uint32_t type = 0;
  uint64_t size = 0;
  uint64_t data_offset = 0;
  // The unused bits of the last byte. Old writers left garbage here, so it
  // means something only for elements of less than a byte.
  uint64_t padding_bits = 0;
};

// Whether `head`, the start of a file, has a weight file's header, and then
// ends or has a record.
bool LooksLikeBlobFile(ByteSpan head);

// Gives the number of records that the header claims.
absl::StatusOr<uint32_t> ParseBlobHeader(ByteSpan head);

absl::StatusOr<BlobRecord> ReadBlobRecord(const Source& file, uint64_t offset);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_PARSERS_COREML_BLOB_FILE_H_
