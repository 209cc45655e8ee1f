// A tensor's external_data entries.
#ifndef TENSORGATE_VALIDATORS_ONNX_EXTERNAL_DATA_H_
#define TENSORGATE_VALIDATORS_ONNX_EXTERNAL_DATA_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "parsers/protobuf/document.h"
#include "validators/onnx/context.h"

namespace tensorgate::onnx {

// Holds every path in the entries to the containment policy. That includes the
// ones that a well-behaved loader ignores, so it is no fault here if one leads
// nowhere.
void CheckExternalPaths(const protobuf::Field& tensor, Place place,
                        Context& context);

struct ExternalRange {
  DataFile* file = nullptr;
  uint64_t offset = 0;
  // Empty if the entries leave it to the file's end.
  std::optional<uint64_t> length;
  // In either letter case. Empty if there is none.
  std::string_view checksum;
};

// Accepts only known keys, each once, that give a range within a contained
// file.
absl::StatusOr<ExternalRange> ResolveExternalData(const protobuf::Field& tensor,
                                                  DataFiles& files);

// Fails with `truncated` unless the file has `length` bytes from `offset` on.
absl::Status CheckWithin(const DataFile& file, uint64_t offset,
                         uint64_t length);

absl::Status CompareChecksum(const DataFile& file, std::string_view checksum,
                             std::string_view actual);

// The value of a tensor's first `location` key.
std::string_view LocationOf(const protobuf::Field& tensor);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_EXTERNAL_DATA_H_
