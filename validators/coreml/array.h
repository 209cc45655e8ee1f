#ifndef TENSORGATE_VALIDATORS_COREML_ARRAY_H_
#define TENSORGATE_VALIDATORS_COREML_ARRAY_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "base/layout.h"
#include "parsers/coreml/arrays.h"
#include "parsers/coreml/streams.h"

namespace tensorgate::coreml {

// An array as it can be read.
struct Array {
  // Points into its claim.
  std::string_view name;
  uint64_t declared_at = 0;
  // Packed elements read as U8 or I8.
  DType dtype = DType::kUnknown;
  Shape shape;
  Packing packing;
  // Where the elements start: in the model or, once its record has been
  // checked, in the weight file.
  uint64_t offset = 0;
  // Set if the elements are protobuf numbers that must be decoded.
  const Field* numbers = nullptr;
  // The BlobFileValue, if the elements are in a weight file, the place of its
  // record, and the type that this must have.
  Message blob;
  uint64_t blob_offset = 0;
  uint32_t blob_type = 0;
  // Why it cannot be read, if it cannot.
  absl::Status fault;

  // Fails unless the elements take `length` bytes as they are stored.
  absl::Status CheckStoredLength(uint64_t length) const;
};

// Holds a claim against the numbers that the model has for it. The result is
// empty for weights that a layer leaves out.
std::optional<Array> ValidateArray(const ArrayClaim& claim);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_VALIDATORS_COREML_ARRAY_H_
