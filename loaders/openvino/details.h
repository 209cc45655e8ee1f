#ifndef TENSORGATE_LOADERS_OPENVINO_DETAILS_H_
#define TENSORGATE_LOADERS_OPENVINO_DETAILS_H_

#include "absl/status/status.h"
#include "model/builder.h"
#include "parsers/openvino/network.h"

namespace tensorgate::openvino {

// Makes `network`, whose text is in the model's arena, the model's metadata.
absl::Status AddDetails(Network network, ModelBuilder& model);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_LOADERS_OPENVINO_DETAILS_H_
