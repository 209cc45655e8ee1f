#include "loaders/tensorflow/details.h"

#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/rules/tensorflow.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/tensorflow/tensor.h"

namespace tensorgate::tensorflow {
namespace {

// A Value with its key, and the copy that Metadata() makes.
constexpr uint64_t kBytesPerValue = 384;

// Builds values, and adds up what they cost. Each costs a small multiple of the
// field that it is made from, so the sum can be charged afterwards.
class Describer {
 public:
  Value Text(std::string_view text) {
    bytes_ += kBytesPerValue + 2 * text.size();
    return text;
  }

  void Put(std::string_view key, Value value, Value::Map& map) {
    bytes_ += kBytesPerValue + 2 * key.size();
    map.emplace_back(key, std::move(value));
  }

  // As in Python, a repeated key takes its last value.
  Value::Map Tensors(const Field& signature, uint32_t number) {
    std::map<std::string_view, const Field*> infos;
    for (const Field& entry : signature.All(number))
      infos[entry.Text(MapEntry::kKey)] = &Child(entry, MapEntry::kValue);
    Value::Map tensors;
    for (const auto& [key, info] : infos) Put(key, Tensor(*info), tensors);
    return tensors;
  }

  CheckedU64 bytes() const { return bytes_; }

 private:
  // A size, or a shape, that is left open is null.
  Value::Map Tensor(const Field& info) {
    const Field& shape = Child(info, TensorInfo::kShape);
    Value::List sizes{};
    for (const Field& dimension : shape.All(TensorShapeProto::kDimensions)) {
      const int64_t size = dimension.Integer(TensorShapeProto::kSize);
      bytes_ += kBytesPerValue;
      sizes.items.push_back(size >= 0 ? Value(size) : Value());
    }
    const bool has_rank = shape.Integer(TensorShapeProto::kUnknownRank) == 0;
    Value::Map map;
    Put("type", Name(FindDataType(info.Integer(TensorInfo::kType)).dtype), map);
    Put("shape", has_rank ? Value(std::move(sizes)) : Value(), map);
    return map;
  }

  CheckedU64 bytes_ = 8 * kBytesPerValue;
};

Value::List Shortened(const std::vector<Value>& items, size_t most) {
  const auto kept = Prefix(items, most);
  return {{kept.begin(), kept.end()}, items.size() - kept.size()};
}

void DescribeMetaGraph(const Field& meta_graph,
                       const std::vector<Asset>& assets, Describer& describer,
                       Value::Map& map) {
  const Field& info = Child(meta_graph, MetaGraphDef::kInfo);
  map.emplace_back("tensorflow_version",
                   describer.Text(info.Text(MetaInfoDef::kVersion)));
  Value::List tags{};
  for (const Field& tag : info.All(MetaInfoDef::kTags))
    tags.items.push_back(describer.Text(tag.text()));
  map.emplace_back("tags", std::move(tags));
  Value::Map signatures;
  for (const Field& entry : meta_graph.All(MetaGraphDef::kSignatures)) {
    const Field& signature = Child(entry, MapEntry::kValue);
    if (entry.Text(MapEntry::kKey).starts_with("__saved_model_")) continue;
    Value::Map sides;
    describer.Put("inputs", describer.Tensors(signature, SignatureDef::kInputs),
                  sides);
    describer.Put("outputs",
                  describer.Tensors(signature, SignatureDef::kOutputs), sides);
    describer.Put(entry.Text(MapEntry::kKey), std::move(sides), signatures);
  }
  map.emplace_back("signatures", std::move(signatures));
  Value::List filenames{};
  for (const Asset& asset : assets)
    filenames.items.push_back(describer.Text(asset.filename));
  map.emplace_back("assets", std::move(filenames));
}

}  // namespace

Value::Map Details::Metadata(size_t max_list_items) const {
  Value::Map map = values_;
  if (!graphs_.empty())
    map.emplace_back("graphs", Shortened(graphs_, max_list_items));
  if (!strings_.empty())
    map.emplace_back("string_tensors", Shortened(strings_, max_list_items));
  return map;
}

absl::Status Details::AddGraph(const Graph& graph, const Field& meta_graph,
                               const std::vector<Asset>& assets,
                               Budget& budget) {
  Describer describer;
  Value::Map map;
  if (meta_graph.spec != nullptr)
    DescribeMetaGraph(meta_graph, assets, describer, map);
  absl::flat_hash_map<std::string_view, uint64_t> counts;
  uint64_t nodes = 0;
  for (const Body& body : graph.bodies) {
    nodes += body.nodes.size();
    for (const Field* node : body.nodes) ++counts[node->Text(NodeDef::kOp)];
  }
  Value::Map operators;
  for (const auto& [op, count] : std::map(counts.begin(), counts.end())) {
    describer.Put(op, count, operators);
    describer.Put(op, count, operators_);
  }
  map.emplace_back(
      "producer",
      Child(*graph.proto, GraphDef::kVersions).Integer(VersionDef::kProducer));
  map.emplace_back("nodes", nodes);
  map.emplace_back("functions", uint64_t{graph.bodies.size() - 1});
  map.emplace_back("operators", std::move(operators));
  graphs_.emplace_back(std::move(map));
  return budget.Charge(describer.bytes(), "memory for metadata");
}

absl::Status Details::AddStrings(std::string_view name, const Shape& shape,
                                 const ScanContext& scan) {
  RETURN_IF_ERROR(scan.budget.Charge(
      CheckedU64(3 + shape.size()) * kBytesPerValue + 2 * name.size(),
      "memory for metadata"));
  scan.findings.Add(rules::kTensorFlowStrings,
                    "it holds strings, and is not among the tensors",
                    {.tensor = name});
  Value::List sizes{};
  sizes.items.assign(shape.begin(), shape.end());
  strings_.emplace_back(
      Value::Map{{"name", name}, {"shape", std::move(sizes)}});
  return absl::OkStatus();
}

}  // namespace tensorgate::tensorflow
