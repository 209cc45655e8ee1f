// Describes a Core ML model for `inspect`. Each item stands for a field that
// the parser has paid for, so the result is a small multiple of that.
#include "loaders/coreml/details.h"

#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/strip.h"
#include "parsers/coreml/model.h"

namespace tensorgate::coreml {
namespace {

// ArrayFeatureType.ArrayDataType.
constexpr std::pair<uint64_t, DType> kFeatureTypes[] = {{0x10010, DType::kF16},
                                                        {0x10020, DType::kF32},
                                                        {0x10040, DType::kF64},
                                                        {0x20008, DType::kI8},
                                                        {0x20020, DType::kI32}};

// Builds a map, and leaves out what the model does not have.
class MapBuilder {
 public:
  MapBuilder(Message message, size_t max_list_items)
      : message_(message), max_list_items_(max_list_items) {}

  void Add(std::string_view key, Value value) {
    map_.emplace_back(key, std::move(value));
  }

  void AddText(std::string_view key, std::string_view text) {
    if (!text.empty()) Add(key, text);
  }

  void AddList(std::string_view key, protobuf::FieldRange fields,
               absl::FunctionRef<Value(const Field&)> describe) {
    Value::List list = {.omitted = 0};
    for (const Field& field : fields) {
      if (list.items.size() < max_list_items_) {
        list.items.push_back(describe(field));
      } else {
        ++list.omitted;
      }
    }
    if (fields.begin() != fields.end()) Add(key, std::move(list));
  }

  // The inputs, outputs and states of a model or of one of its functions.
  void AddFeatures() {
    for (const auto& [key, field] :
         {std::pair{"inputs", "input"}, std::pair{"outputs", "output"},
          std::pair{"states", "state"}}) {
      AddList(key, message_.All(field), [this](const Field& feature) {
        return DescribeFeature(Message(&feature));
      });
    }
  }

  Value::Map Finish() && { return std::move(map_); }

 private:
  Value DescribeFeature(Message feature) const {
    const Message type = feature.At("type");
    MapBuilder map(feature, max_list_items_);
    map.Add("name", feature.Text("name"));
    map.AddText("type", absl::StripSuffix(type.ChoiceName(), "Type"));
    const Message array = type.At("stateType")
                              ? type.At("stateType").At("arrayType")
                              : type.At("multiArrayType");
    for (const auto& [code, dtype] : kFeatureTypes) {
      if (array.Number("dataType") == code) map.Add("dtype", Name(dtype));
    }
    map.AddList("shape", array.All("shape"), [](const Field& size) {
      return static_cast<int64_t>(size.value);
    });
    if (const Message image = type.At("imageType")) {
      map.Add("width", image.Number("width"));
      map.Add("height", image.Number("height"));
    }
    return std::move(map).Finish();
  }

  Message message_;
  size_t max_list_items_;
  Value::Map map_;
};

void AddAuthorsMetadata(Message metadata, MapBuilder& map) {
  map.AddText("description", metadata.Text("shortDescription"));
  map.AddText("version", metadata.Text("versionString"));
  map.AddText("author", metadata.Text("author"));
  map.AddText("license", metadata.Text("license"));
  Value::Map own;
  for (const Field& field : metadata.All("userDefined"))
    own.emplace_back(Message(&field).Text("key"),
                     Message(&field).Text("value"));
  if (!own.empty()) map.Add("user_defined", std::move(own));
}

class Details final : public FormatDetails {
 public:
  Details(std::shared_ptr<const protobuf::ParsedMessage> message,
          OperatorCounts operators)
      : message_(std::move(message)), operators_(std::move(operators)) {}

  Value::Map Metadata(size_t max_list_items) const override {
    const Message model(message_->root);
    const Message description = model.At("description");
    MapBuilder map(description, max_list_items);
    map.Add("specification_version", model.Number("specificationVersion"));
    map.AddText("kind", model.ChoiceName());
    AddAuthorsMetadata(description.At("metadata"), map);
    map.AddFeatures();
    map.AddList("functions", description.All("functions"),
                [max_list_items](const Field& field) {
                  MapBuilder function(Message(&field), max_list_items);
                  function.Add("name", Message(&field).Text("name"));
                  function.AddFeatures();
                  return std::move(function).Finish();
                });
    const Message kind(model.Choice());
    const Message pipeline = kind.At("pipeline") ? kind.At("pipeline") : kind;
    map.AddList("stages", pipeline.All("models"), [](const Field& stage) {
      return Message(&stage).ChoiceName();
    });
    if (!operators_.empty()) map.Add("operators", Operators());
    return std::move(map).Finish();
  }

  Value::Map Operators() const override {
    return {operators_.begin(), operators_.end()};
  }

 private:
  std::shared_ptr<const protobuf::ParsedMessage> message_;
  OperatorCounts operators_;
};

}  // namespace

std::unique_ptr<const FormatDetails> MakeDetails(
    std::shared_ptr<const protobuf::ParsedMessage> message,
    OperatorCounts operators) {
  return std::make_unique<Details>(std::move(message), std::move(operators));
}

}  // namespace tensorgate::coreml
