// The messages of ONNX's onnx/onnx.proto, as tables for parsers/protobuf.
//
// Every message is listed, even those that no check looks at, so that a field
// which is missing here can be reported as unknown. Fields marked kPayload can
// be large, and stay in the file.
#include "parsers/onnx/schema.h"

#include <string_view>

#include "parsers/protobuf/schema_terms.h"

namespace tensorgate::onnx {
namespace {

using protobuf::FieldSpec;
using protobuf::kBulk;
using protobuf::kOneOf;
using protobuf::kOptional;
using protobuf::kPayload;
using protobuf::kRepeated;
using protobuf::Many;
using protobuf::MessageSpec;
using protobuf::One;
using enum protobuf::Type;

// The two messages that contain themselves.
extern const MessageSpec kGraph;
extern const MessageSpec kType;

constexpr FieldSpec kEntryFields[] = {{1, "key", kString},
                                      {2, "value", kString}};
constexpr MessageSpec kEntry = {"StringStringEntryProto", kEntryFields};

constexpr FieldSpec kOpsetFields[] = {{1, "domain", kString},
                                      {2, "version", kInt64}};
constexpr MessageSpec kOpset = {"OperatorSetIdProto", kOpsetFields};

// Tensors.

constexpr FieldSpec kSegmentFields[] = {{1, "begin", kInt64},
                                        {2, "end", kInt64}};
constexpr MessageSpec kSegment = {"TensorProto.Segment", kSegmentFields};

constexpr std::string_view kDataLocations[] = {"DEFAULT", "EXTERNAL"};
constexpr FieldSpec kTensorFields[] = {
    {1, "dims", kInt64, kRepeated},
    {2, "data_type", kInt32},
    One(3, "segment", kSegment),
    {4, "float_data", kFloat, kBulk},
    {5, "int32_data", kInt32, kBulk},
    {6, "string_data", kBytes, kRepeated},
    {7, "int64_data", kInt64, kBulk},
    {8, "name", kString},
    {9, "raw_data", kBytes, kPayload},
    {10, "double_data", kDouble, kBulk},
    {11, "uint64_data", kUint64, kBulk},
    {12, "doc_string", kString},
    Many(13, "external_data", kEntry),
    {14, "data_location", kEnum, kOptional, nullptr, kDataLocations},
    Many(16, "metadata_props", kEntry),
};
constexpr MessageSpec kTensor = {"TensorProto", kTensorFields};

constexpr FieldSpec kSparseFields[] = {One(1, "values", kTensor),
                                       One(2, "indices", kTensor),
                                       {3, "dims", kInt64, kRepeated}};
constexpr MessageSpec kSparse = {"SparseTensorProto", kSparseFields};

// Types.

constexpr FieldSpec kDimensionFields[] = {{1, "dim_value", kInt64, kOneOf},
                                          {2, "dim_param", kString, kOneOf},
                                          {3, "denotation", kString}};
constexpr MessageSpec kDimension = {"TensorShapeProto.Dimension",
                                    kDimensionFields};

constexpr FieldSpec kShapeFields[] = {Many(1, "dim", kDimension)};
constexpr MessageSpec kShape = {"TensorShapeProto", kShapeFields};

constexpr FieldSpec kTensorTypeFields[] = {{1, "elem_type", kInt32},
                                           One(2, "shape", kShape)};
constexpr MessageSpec kTensorType = {"TypeProto.Tensor", kTensorTypeFields};
constexpr MessageSpec kSparseType = {"TypeProto.SparseTensor",
                                     kTensorTypeFields};

constexpr FieldSpec kElementFields[] = {One(1, "elem_type", kType)};
constexpr MessageSpec kSequenceType = {"TypeProto.Sequence", kElementFields};
constexpr MessageSpec kOptionalType = {"TypeProto.Optional", kElementFields};

constexpr FieldSpec kMapTypeFields[] = {{1, "key_type", kInt32},
                                        One(2, "value_type", kType)};
constexpr MessageSpec kMapType = {"TypeProto.Map", kMapTypeFields};

constexpr FieldSpec kOpaqueTypeFields[] = {{1, "domain", kString},
                                           {2, "name", kString}};
constexpr MessageSpec kOpaqueType = {"TypeProto.Opaque", kOpaqueTypeFields};

constexpr FieldSpec kTypeFields[] = {
    One(1, "tensor_type", kTensorType, kOneOf),
    One(4, "sequence_type", kSequenceType, kOneOf),
    One(5, "map_type", kMapType, kOneOf),
    {6, "denotation", kString},
    One(7, "opaque_type", kOpaqueType, kOneOf),
    One(8, "sparse_tensor_type", kSparseType, kOneOf),
    One(9, "optional_type", kOptionalType, kOneOf),
};
const MessageSpec kType = {"TypeProto", kTypeFields};

constexpr FieldSpec kValueInfoFields[] = {{1, "name", kString},
                                          One(2, "type", kType),
                                          {3, "doc_string", kString},
                                          Many(4, "metadata_props", kEntry)};
constexpr MessageSpec kValueInfo = {"ValueInfoProto", kValueInfoFields};

// Devices.

constexpr FieldSpec kSimpleShardFields[] = {{1, "dim_value", kInt64, kOneOf},
                                            {2, "dim_param", kString, kOneOf},
                                            {3, "num_shards", kInt64}};
constexpr MessageSpec kSimpleShard = {"SimpleShardedDimProto",
                                      kSimpleShardFields};

constexpr FieldSpec kShardedDimFields[] = {
    {1, "axis", kInt64}, Many(2, "simple_sharding", kSimpleShard)};
constexpr MessageSpec kShardedDim = {"ShardedDimProto", kShardedDimFields};

constexpr FieldSpec kIntListFields[] = {{1, "key", kInt64},
                                        {2, "value", kInt64, kRepeated}};
constexpr MessageSpec kIntList = {"IntIntListEntryProto", kIntListFields};

constexpr FieldSpec kShardingFields[] = {
    {1, "tensor_name", kString},
    {2, "device", kInt64, kRepeated},
    Many(3, "index_to_device_group_map", kIntList),
    Many(4, "sharded_dim", kShardedDim)};
constexpr MessageSpec kSharding = {"ShardingSpecProto", kShardingFields};

constexpr FieldSpec kNodeDevicesFields[] = {{1, "configuration_id", kString},
                                            Many(2, "sharding_spec", kSharding),
                                            {3, "pipeline_stage", kInt32}};
constexpr MessageSpec kNodeDevices = {"NodeDeviceConfigurationProto",
                                      kNodeDevicesFields};

constexpr FieldSpec kDevicesFields[] = {{1, "name", kString},
                                        {2, "num_devices", kInt32},
                                        {3, "device", kString, kRepeated}};
constexpr MessageSpec kDevices = {"DeviceConfigurationProto", kDevicesFields};

// Graphs.

constexpr std::string_view kAttributeTypes[] = {
    "UNDEFINED",      "FLOAT",      "INT",        "STRING",
    "TENSOR",         "GRAPH",      "FLOATS",     "INTS",
    "STRINGS",        "TENSORS",    "GRAPHS",     "SPARSE_TENSOR",
    "SPARSE_TENSORS", "TYPE_PROTO", "TYPE_PROTOS"};
constexpr FieldSpec kAttributeFields[] = {
    {1, "name", kString},
    {2, "f", kFloat},
    {3, "i", kInt64},
    {4, "s", kBytes, kPayload},
    One(5, "t", kTensor),
    One(6, "g", kGraph),
    {7, "floats", kFloat, kBulk},
    {8, "ints", kInt64, kBulk},
    {9, "strings", kBytes, kBulk},
    Many(10, "tensors", kTensor),
    Many(11, "graphs", kGraph),
    {13, "doc_string", kString},
    One(14, "tp", kType),
    Many(15, "type_protos", kType),
    {20, "type", kEnum, kOptional, nullptr, kAttributeTypes},
    {21, "ref_attr_name", kString},
    One(22, "sparse_tensor", kSparse),
    Many(23, "sparse_tensors", kSparse),
};
constexpr MessageSpec kAttribute = {"AttributeProto", kAttributeFields};

constexpr FieldSpec kNodeFields[] = {
    {1, "input", kString, kRepeated},
    {2, "output", kString, kRepeated},
    {3, "name", kString},
    {4, "op_type", kString},
    Many(5, "attribute", kAttribute),
    {6, "doc_string", kString},
    {7, "domain", kString},
    {8, "overload", kString},
    Many(9, "metadata_props", kEntry),
    Many(10, "device_configurations", kNodeDevices),
};
constexpr MessageSpec kNode = {"NodeProto", kNodeFields};

constexpr FieldSpec kAnnotationFields[] = {
    {1, "tensor_name", kString},
    Many(2, "quant_parameter_tensor_names", kEntry)};
constexpr MessageSpec kAnnotation = {"TensorAnnotation", kAnnotationFields};

constexpr FieldSpec kGraphFields[] = {
    Many(1, "node", kNode),
    {2, "name", kString},
    Many(5, "initializer", kTensor),
    {10, "doc_string", kString},
    Many(11, "input", kValueInfo),
    Many(12, "output", kValueInfo),
    Many(13, "value_info", kValueInfo),
    Many(14, "quantization_annotation", kAnnotation),
    Many(15, "sparse_initializer", kSparse),
    Many(16, "metadata_props", kEntry),
};
const MessageSpec kGraph = {"GraphProto", kGraphFields};

constexpr FieldSpec kFunctionFields[] = {
    {1, "name", kString},
    {4, "input", kString, kRepeated},
    {5, "output", kString, kRepeated},
    {6, "attribute", kString, kRepeated},
    Many(7, "node", kNode),
    {8, "doc_string", kString},
    Many(9, "opset_import", kOpset),
    {10, "domain", kString},
    Many(11, "attribute_proto", kAttribute),
    Many(12, "value_info", kValueInfo),
    {13, "overload", kString},
    Many(14, "metadata_props", kEntry),
};
constexpr MessageSpec kFunction = {"FunctionProto", kFunctionFields};

constexpr FieldSpec kTrainingFields[] = {
    One(1, "initialization", kGraph), One(2, "algorithm", kGraph),
    Many(3, "initialization_binding", kEntry),
    Many(4, "update_binding", kEntry)};
constexpr MessageSpec kTraining = {"TrainingInfoProto", kTrainingFields};

constexpr FieldSpec kModelFields[] = {
    {1, "ir_version", kInt64},
    {2, "producer_name", kString},
    {3, "producer_version", kString},
    {4, "domain", kString},
    {5, "model_version", kInt64},
    {6, "doc_string", kString},
    One(7, "graph", kGraph),
    Many(8, "opset_import", kOpset),
    Many(14, "metadata_props", kEntry),
    Many(20, "training_info", kTraining),
    Many(25, "functions", kFunction),
    Many(26, "configuration", kDevices),
};
constexpr MessageSpec kModel = {"ModelProto", kModelFields};

}  // namespace

constinit const FieldSpec kModelFile =
    One(0, "model", kModel, protobuf::kListsUnknown);

}  // namespace tensorgate::onnx
