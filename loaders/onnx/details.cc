#include "loaders/onnx/details.h"

#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "parsers/onnx/data_type.h"
#include "parsers/onnx/schema.h"
#include "validators/checksum.h"
#include "validators/onnx/external_data.h"
#include "validators/onnx/nodes.h"

namespace tensorgate::onnx {
namespace {

template <typename Describe>
Value::List ListOf(const Field& message, uint32_t number, size_t max_items,
                   Describe describe) {
  Value::List list{};
  for (const Field& item : message.All(number)) {
    if (list.items.size() < max_items) {
      list.items.emplace_back(describe(item));
    } else {
      ++list.omitted;
    }
  }
  return list;
}

// As in onnx's own dictionaries, a repeated key takes its last value.
template <typename Describe>
Value::Map MapOf(const Field& message, uint32_t number, Describe describe) {
  Value::Map map;
  absl::flat_hash_map<std::string_view, size_t> positions;
  for (const Field& item : message.All(number)) {
    std::pair<std::string_view, Value> entry = describe(item);
    const auto [position, added] =
        positions.try_emplace(entry.first, map.size());
    if (added) map.emplace_back(entry.first, Value());
    map[position->second].second = std::move(entry.second);
  }
  return map;
}

std::string_view ElementName(int64_t code) {
  const DataType* type = FindDataType(code);
  return Name(type != nullptr ? type->dtype : DType::kUnknown);
}

// "F32", "sequence<map<I64, F32>>".
void AppendType(const Field* type, std::string& out) {
  const auto find = [&](uint32_t number) {
    return type != nullptr ? type->Find(number) : nullptr;
  };
  if (const Field* tensor = find(TypeProto::kTensorType)) {
    out += ElementName(tensor->Integer(TypeProto::kElemType));
  } else if (const Field* sparse = find(TypeProto::kSparseTensorType)) {
    absl::StrAppend(&out, "sparse<",
                    ElementName(sparse->Integer(TypeProto::kElemType)), ">");
  } else if (const Field* map = find(TypeProto::kMapType)) {
    absl::StrAppend(&out, "map<",
                    ElementName(map->Integer(TypeProto::kKeyType)), ", ");
    AppendType(map->Find(TypeProto::kValueType), out);
    out += '>';
  } else if (const Field* sequence = find(TypeProto::kSequenceType)) {
    out += "sequence<";
    AppendType(sequence->Find(TypeProto::kElemType), out);
    out += '>';
  } else if (const Field* optional = find(TypeProto::kOptionalType)) {
    out += "optional<";
    AppendType(optional->Find(TypeProto::kElemType), out);
    out += '>';
  } else {
    out += find(TypeProto::kOpaqueType) != nullptr ? "opaque" : "unspecified";
  }
}

// A number, a symbol, or null where the model does not say.
Value DescribeDimension(const Field& dimension) {
  if (dimension.Find(TensorShapeProto::kDimValue) != nullptr)
    return dimension.Integer(TensorShapeProto::kDimValue);
  if (dimension.Find(TensorShapeProto::kDimParam) != nullptr)
    return dimension.Text(TensorShapeProto::kDimParam);
  return {};
}

Value DescribeValue(const Field& info) {
  const Field* type = info.Find(ValueInfoProto::kType);
  std::string type_name;
  AppendType(type, type_name);
  Value::Map map = {{"name", info.Text(ValueInfoProto::kName)},
                    {"type", std::move(type_name)}};
  for (const uint32_t number :
       {TypeProto::kTensorType, TypeProto::kSparseTensorType}) {
    const Field* tensor = type != nullptr ? type->Find(number) : nullptr;
    if (const Field* shape =
            tensor != nullptr ? tensor->Find(TypeProto::kShape) : nullptr) {
      map.emplace_back("shape", ListOf(*shape, TensorShapeProto::kDim, SIZE_MAX,
                                       DescribeDimension));
    }
  }
  return map;
}

std::pair<std::string_view, Value> DescribeOpset(const Field& opset) {
  const std::string_view domain = opset.Text(OperatorSetIdProto::kDomain);
  return {domain.empty() ? "ai.onnx" : domain,
          opset.Integer(OperatorSetIdProto::kVersion)};
}

std::pair<std::string_view, Value> DescribeEntry(const Field& entry) {
  return {entry.Text(StringStringEntryProto::kKey),
          entry.Text(StringStringEntryProto::kValue)};
}

// Those that nodes use: optimizers import many that the graph never needs.
Value::List CustomDomains(const ModelClaims& claims) {
  Value::List list{};
  absl::flat_hash_set<std::string_view> seen;
  for (const Field* node : claims.nodes) {
    const std::string_view domain = node->Text(NodeProto::kDomain);
    if (!IsStandardDomain(domain) && seen.insert(domain).second)
      list.items.emplace_back(domain);
  }
  return list;
}

// The versions, the producer, the inputs and outputs, and the custom domains.
Value::Map DescribeModel(const ModelClaims& claims, size_t max_list_items) {
  const Field& model = *claims.message.root;
  const Field& graph = *model.Find(ModelProto::kGraph);
  Value::Map map;
  map.emplace_back("ir_version", model.Integer(ModelProto::kIrVersion));
  map.emplace_back("opsets",
                   MapOf(model, ModelProto::kOpsetImport, DescribeOpset));
  for (const Field& field : model.fields()) {
    if (field.spec->type == protobuf::Type::kString && field.value > 0)
      map.emplace_back(field.spec->name, field.text());
  }
  if (const int64_t version = model.Integer(ModelProto::kModelVersion);
      version != 0)
    map.emplace_back("model_version", version);
  map.emplace_back("graph_name", graph.Text(GraphProto::kName));
  map.emplace_back("inputs", ListOf(graph, GraphProto::kInput, max_list_items,
                                    DescribeValue));
  map.emplace_back("outputs", ListOf(graph, GraphProto::kOutput, max_list_items,
                                     DescribeValue));
  map.emplace_back("nodes", uint64_t{claims.nodes.size()});
  map.emplace_back("custom_domains", CustomDomains(claims));
  if (model.Find(ModelProto::kMetadataProps) != nullptr) {
    map.emplace_back("metadata_props",
                     MapOf(model, ModelProto::kMetadataProps, DescribeEntry));
  }
  return map;
}

// The elements of a TensorProto of strings, in row-major order.
Value DescribeStrings(const Field& tensor, size_t max_list_items) {
  return ListOf(tensor, TensorProto::kStringData, max_list_items,
                [](const Field& item) { return item.text(); });
}

}  // namespace

CheckedU64 DescriptionBytes(const ModelClaims& claims) {
  constexpr uint64_t kBytesPerValue = 512;
  const Field& graph = *claims.message.root->Find(ModelProto::kGraph);
  return CheckedU64(graph.CountOf(GraphProto::kInput) +
                    graph.CountOf(GraphProto::kOutput)) *
         kBytesPerValue;
}

Value::Map Details::Metadata(size_t max_list_items) const {
  Value::Map metadata = DescribeModel(*claims, max_list_items);
  // Strings have no layout as bytes, so they are read here.
  Value::Map strings;
  for (const ValidTensor& tensor : tensors) {
    const Field& proto = *tensor.claim->proto;
    if (tensor.claim->sparse || contents.at(&proto).dtype() != DType::kString)
      continue;
    strings.emplace_back(contents.at(&proto).name(),
                         DescribeStrings(proto, max_list_items));
  }
  if (!strings.empty())
    metadata.emplace_back("string_tensors", std::move(strings));
  return metadata;
}

Value::Map Details::Operators() const {
  std::map<std::string, uint64_t> counts;
  for (const Field* node : claims->nodes) {
    const std::string_view domain = node->Text(NodeProto::kDomain);
    ++counts[absl::StrCat(domain, domain.empty() ? "" : ".",
                          node->Text(NodeProto::kOpType))];
  }
  return {counts.begin(), counts.end()};
}

absl::Status Details::VerifyChecksums() const {
  std::vector<std::string> digests(data_files.size());
  for (const ValidTensor& tensor : tensors) {
    for (const DenseTensor& part : tensor.parts) {
      if (part.checksum.empty()) continue;
      std::string& digest = digests[part.file->index];
      if (digest.empty()) {
        ASSIGN_OR_RETURN(const std::shared_ptr<const Source> source,
                         FileOf(*part.file).Pin());
        ASSIGN_OR_RETURN(digest, DigestOf(*source, Hash::kSha1));
      }
      RETURN_IF_ERROR(At(CompareChecksum(*part.file, part.checksum, digest),
                         {part.proto->offset, tensor.claim->name}));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::onnx
