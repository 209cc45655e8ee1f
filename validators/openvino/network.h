#ifndef TENSORGATE_VALIDATORS_OPENVINO_NETWORK_H_
#define TENSORGATE_VALIDATORS_OPENVINO_NETWORK_H_

#include "absl/status/status.h"
#include "base/scan_context.h"
#include "parsers/openvino/network.h"

namespace tensorgate::openvino {

// Judges the layers, edges and properties. Fails only over a limit.
absl::Status ValidateNetwork(const Network& network, const ScanContext& scan);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_VALIDATORS_OPENVINO_NETWORK_H_
