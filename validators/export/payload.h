#ifndef TENSORGATE_VALIDATORS_EXPORT_PAYLOAD_H_
#define TENSORGATE_VALIDATORS_EXPORT_PAYLOAD_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/layout.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::torch_export {

// Whether a `path_name` can only mean a member of its own folder.
bool IsPayloadName(std::string_view name);

// Fills `layout` from the `tensor_meta` of a weight or a constant, as far as it
// can. Fails unless that describes a strided tensor of a known type.
absl::Status ReadLayout(const JsonNode& meta, Layout& layout);

}  // namespace tensorgate::torch_export

#endif  // TENSORGATE_VALIDATORS_EXPORT_PAYLOAD_H_
