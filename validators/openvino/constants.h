#ifndef TENSORGATE_VALIDATORS_OPENVINO_CONSTANTS_H_
#define TENSORGATE_VALIDATORS_OPENVINO_CONSTANTS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/layout.h"
#include "parsers/openvino/element_type.h"
#include "parsers/openvino/network.h"

namespace tensorgate::openvino {

// An array whose size fits its type and shape. Whether the .bin file has its
// range is still to be seen.
struct Constant {
  uint64_t declared_at = 0;
  std::string_view name;
  // Null if it is not known, and `unreadable` then says why.
  const ElementType* type = nullptr;
  absl::Status unreadable;
  Shape shape;
  uint64_t elements = 0;
  // Each is below 2^63, so their sum does not wrap.
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Every array of the network, in the file's order. One that is malformed gives
// a finding instead. Fails only over a limit.
absl::StatusOr<std::vector<Constant>> ValidateConstants(const Network& network,
                                                        Budget& budget,
                                                        Findings& findings);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_VALIDATORS_OPENVINO_CONSTANTS_H_
