// The allow-list of TensorFlow's operators, for every format that embeds them.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_OPERATORS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_OPERATORS_H_

#include <cstdint>
#include <string_view>

#include "base/fault.h"
#include "base/scan_context.h"
#include "parsers/protobuf/document.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Reports an operator unless it only computes, whatever its inputs and
// attributes are, or is admitted by --allow-global.
void CheckTensorFlowOperator(std::string_view name, Place place,
                             const ScanContext& scan);

// Judges the operator of one NodeDef that stands outside any graph, and those
// that its attributes name. `node_def` may hold any bytes, and starts at
// `offset` of the file.
void CheckNodeDef(ByteSpan node_def, uint64_t offset, const ScanContext& scan);

namespace tensorflow {

// Whether TensorFlow has an operator of this name, allowed or not.
bool IsRegistered(std::string_view name);

// Reports the operator `name` unless it is admitted. `why` reads like "is not
// on the allow-list".
void RefuseUnlessAdmitted(std::string_view name, std::string_view why,
                          Place place, const ScanContext& scan);

// Judges the operator of a parsed node. A few pass only with attributes that
// name no file.
void CheckOperatorOf(const protobuf::Field& node, Place place,
                     const ScanContext& scan);

// Reports a map that two protobuf libraries would read differently. The
// message's offsets count from `base` of the file.
void CheckMap(const protobuf::Field& message, uint32_t number, uint64_t base,
              Findings& findings);

}  // namespace tensorflow
}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_OPERATORS_H_
