#include "loaders/string_metadata.h"

#include <memory>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "validators/safetensors/header.h"

namespace tensorgate {
namespace {

class TextMetadata final : public FormatDetails {
 public:
  explicit TextMetadata(std::vector<safetensors::Field> fields)
      : fields_(std::move(fields)) {}

  Value::Map Metadata(size_t /*max_list_items*/) const override {
    Value::Map map;
    for (const safetensors::Field& field : fields_)
      map.emplace_back(field.key, field.value);
    return map;
  }

 private:
  std::vector<safetensors::Field> fields_;
};

}  // namespace

absl::Status AddTextMetadata(LoadContext& context,
                             std::span<const safetensors::Field> fields) {
  if (fields.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(context.budget().Charge(
      CheckedU64(fields.size()) * 2 * sizeof(Value::Map::value_type),
      "memory for metadata"));
  context.model().AddDetails(std::make_unique<TextMetadata>(
      safetensors::DistinctMetadata(fields, context.findings())));
  return absl::OkStatus();
}

}  // namespace tensorgate
