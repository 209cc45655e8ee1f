#ifndef TENSORGATE_VALIDATORS_COREML_BLOBS_H_
#define TENSORGATE_VALIDATORS_COREML_BLOBS_H_

#include <span>

#include "absl/status/status.h"
#include "base/findings.h"
#include "base/source.h"
#include "validators/coreml/array.h"

namespace tensorgate::coreml {

// Holds the arrays that a model keeps in one weight file against the records
// there, and sets their offsets. It reorders `arrays`, and fails at the first
// that cannot be read.
absl::Status ValidateBlobs(const Source& file, std::span<Array*> arrays,
                           Findings& findings);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_VALIDATORS_COREML_BLOBS_H_
