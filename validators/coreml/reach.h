#ifndef TENSORGATE_VALIDATORS_COREML_REACH_H_
#define TENSORGATE_VALIDATORS_COREML_REACH_H_

#include <cstdint>
#include <string_view>

#include "absl/container/btree_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/scan_context.h"
#include "parsers/coreml/model.h"

namespace tensorgate::coreml {

// How often each operator or kind of layer occurs. It points into the model.
using OperatorCounts = absl::btree_map<std::string_view, uint64_t>;

// Reports all that would make a loader leave the model: paths, classes and
// unknown operators. `model` may be incomplete, since damage must not hide
// them. It recurses as deep as the messages nest.
absl::Status ValidateReach(Message model, const ScanContext& scan,
                           OperatorCounts& operators);

// Checks a model that was parsed to its end for a kind, and for a size and a
// depth that protobuf takes.
absl::Status ValidateWhole(const protobuf::ParsedMessage& message,
                           Findings& findings);

// The path of a BlobFileValue's file, relative to the model's folder.
absl::StatusOr<std::string_view> BlobPath(Message blob);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_VALIDATORS_COREML_REACH_H_
