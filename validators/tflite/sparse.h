#ifndef TENSORGATE_VALIDATORS_TFLITE_SPARSE_H_
#define TENSORGATE_VALIDATORS_TFLITE_SPARSE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/layout.h"
#include "parsers/flatbuffers/reader.h"
#include "parsers/tflite/sparse.h"

namespace tensorgate::tflite {

// Checks that each of a sparse tensor's values has one place in `shape`, whose
// size in elements of `element_bytes` fits 63 bits. Reads the indexes and not
// the values. The plan's values have their count and width, but no offset yet.
absl::StatusOr<SparsePlan> ValidateSparsity(const Sparsity& sparsity,
                                            const Shape& shape,
                                            uint32_t element_bytes,
                                            flatbuffers::Reader& in);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_VALIDATORS_TFLITE_SPARSE_H_
