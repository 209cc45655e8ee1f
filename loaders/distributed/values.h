// The items of a distributed checkpoint that are no tensors, as metadata.
#ifndef TENSORGATE_LOADERS_DISTRIBUTED_VALUES_H_
#define TENSORGATE_LOADERS_DISTRIBUTED_VALUES_H_

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "model/model_state.h"
#include "objects/checkpoint.h"
#include "tensorgate/value.h"

namespace tensorgate::distributed {

// The saved object without its arrays. Empty if it holds nothing else.
std::optional<Value> ValueOf(const objects::Checkpoint& checkpoint,
                             const Budget& budget);

// Pays for keeping and printing a value.
absl::Status ChargeValue(const Value& value, Budget& budget);

class Details final : public FormatDetails {
 public:
  explicit Details(Value::Map values) : values_(std::move(values)) {}

  Value::Map Metadata(size_t max_list_items) const override;
  bool IsPlaceholder(std::string_view text) const override;
  // transformers refuses a file that does not say which framework wrote it.
  Value::Map ConversionMetadata() const override { return {{"format", "pt"}}; }

 private:
  Value::Map values_;
};

}  // namespace tensorgate::distributed

#endif  // TENSORGATE_LOADERS_DISTRIBUTED_VALUES_H_
