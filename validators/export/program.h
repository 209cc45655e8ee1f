#ifndef TENSORGATE_VALIDATORS_EXPORT_PROGRAM_H_
#define TENSORGATE_VALIDATORS_EXPORT_PROGRAM_H_

#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "base/scan_context.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::torch_export {

// Reports whatever in models/NAME.json would make torch.export.load, .module()
// or a call of that module do more than compute. `stored` has the names of the
// program's weights and constants. Fails only when the budget is spent.
absl::Status CheckProgram(const JsonNode& program,
                          std::span<const std::string_view> stored,
                          const ScanContext& scan);

}  // namespace tensorgate::torch_export

#endif  // TENSORGATE_VALIDATORS_EXPORT_PROGRAM_H_
