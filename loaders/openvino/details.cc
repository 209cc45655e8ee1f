// The metadata of an IR: its name and version, its inputs, how many layers it
// has of each type and set, and the properties that its writers left in it.
#include "loaders/openvino/details.h"

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "base/status_macros.h"

namespace tensorgate::openvino {
namespace {

template <typename Item>
Value::Map AsMap(const std::map<std::string_view, Item>& items) {
  Value::Map map;
  for (const auto& [key, item] : items) map.emplace_back(key, item);
  return map;
}

class Details final : public FormatDetails {
 public:
  explicit Details(Network network) : network_(std::move(network)) {}

  Value::Map Metadata(size_t max_list_items) const override {
    Value::Map map = {{"name", network_.name},
                      {"ir_version", network_.version},
                      {"inputs", Inputs(max_list_items)},
                      {"opsets", CountBy(&Layer::version)},
                      {"layers", CountBy(&Layer::type)}};
    // OpenVINO keeps the last value of a key too.
    std::map<std::string_view, std::string_view> properties;
    for (const Property& property : network_.properties)
      properties[property.path] = property.value;
    for (const Blob& mean : network_.means) {
      if (mean.data.value) properties[mean.name] = *mean.data.value;
    }
    if (!properties.empty()) map.emplace_back("rt_info", AsMap(properties));
    return map;
  }

  Value::Map Operators() const override { return CountBy(&Layer::type); }

 private:
  Value::List Inputs(size_t most) const {
    Value::List inputs{};
    for (const Layer& layer : network_.layers) {
      if (layer.graph != 0 || layer.type != "Parameter") continue;
      if (inputs.items.size() == most) {
        ++inputs.omitted;
        continue;
      }
      inputs.items.emplace_back(
          Value::Map{{"name", layer.name},
                     {"type", layer.data.element_type.value_or("")},
                     {"shape", layer.data.shape.value_or("")}});
    }
    return inputs;
  }

  Value::Map CountBy(std::string_view Layer::* field) const {
    std::map<std::string_view, uint64_t> counts;
    for (const Layer& layer : network_.layers) ++counts[layer.*field];
    return AsMap(counts);
  }

  Network network_;
};

}  // namespace

absl::Status AddDetails(Network network, ModelBuilder& model) {
  // The values and tree nodes that one layer or property can become.
  constexpr uint64_t kBytesPerEntry = 512;
  CheckedU64 bytes = CheckedU64(network.layers.size() + network.means.size() +
                                network.properties.size()) *
                     kBytesPerEntry;
  for (const Property& property : network.properties)
    bytes += property.path.size() + property.value.size();
  RETURN_IF_ERROR(model.budget().Charge(bytes, "memory for metadata"));
  model.AddDetails(std::make_unique<Details>(std::move(network)));
  return absl::OkStatus();
}

}  // namespace tensorgate::openvino
