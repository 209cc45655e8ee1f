#ifndef TENSORGATE_VALIDATORS_SAFETENSORS_HEADER_H_
#define TENSORGATE_VALIDATORS_SAFETENSORS_HEADER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/findings.h"
#include "parsers/safetensors/header.h"

namespace tensorgate::safetensors {

// The header must lie in the file and under the cap, before it is read.
absl::Status ValidateHeaderLength(uint64_t length, uint64_t file_size,
                                  const Budget& budget);

// `text` starts at file offset `offset`.
absl::Status ValidateUtf8(ByteSpan text, uint64_t offset);

// The entry's type if its shape and range agree with it.
absl::StatusOr<DType> ValidateEntry(const Entry& entry);

// The entries must tile the `payload_length` bytes at `payload_offset`.
void ValidatePayload(const Header& header, uint64_t payload_offset,
                     uint64_t payload_length, Findings& findings);

void ReportUnknownFields(const Header& header, Findings& findings);

// Each key once, with its last value.
std::vector<Field> DistinctMetadata(std::span<const Field> metadata,
                                    Findings& findings);

}  // namespace tensorgate::safetensors

#endif  // TENSORGATE_VALIDATORS_SAFETENSORS_HEADER_H_
