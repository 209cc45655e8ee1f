// TensorFlow's messages (tensorflow/core/framework and core/protobuf), as
// tables for parsers/protobuf.
//
//   SavedModel    meta graphs
//   MetaGraphDef  a graph, and what runs it: saver, collections, signatures,
//                 assets and, since TensorFlow 2, a graph of Python objects
//   GraphDef      nodes, and a library of functions that have nodes too
//   NodeDef       an operator, its inputs by name, and a map of attributes
//
// Only the fields that we look at are listed, and the others are passed over.
// A oneof is listed whole, because a later member replaces an earlier one.
#include "parsers/tensorflow/schema.h"

#include <vector>

#include "parsers/protobuf/schema_terms.h"

namespace tensorgate::tensorflow {
namespace {

using protobuf::FieldSpec;
using protobuf::kBulk;
using protobuf::kOneOf;
using protobuf::kPayload;
using protobuf::kRepeated;
using protobuf::Many;
using protobuf::MessageSpec;
using protobuf::One;
using enum protobuf::Type;

// A member of a oneof whose content we do not need.
constexpr FieldSpec Unread(uint32_t number, std::string_view name) {
  return {number, name, kBytes, kOneOf | kPayload};
}

template <const MessageSpec& kValue>
constexpr FieldSpec kEntryFields[] = {{1, "key", kString},
                                      One(2, "value", kValue)};
template <const MessageSpec& kValue>
constexpr MessageSpec kMapOf = {"map entry", kEntryFields<kValue>};

// The two messages that contain themselves.
extern const MessageSpec kAttribute;
extern const MessageSpec kTensorInfo;

// Tensors.

constexpr FieldSpec kDimensionFields[] = {{1, "size", kInt64}};
constexpr MessageSpec kDimension = {"TensorShapeProto.Dim", kDimensionFields};

constexpr FieldSpec kShapeFields[] = {Many(2, "dim", kDimension),
                                      {3, "unknown_rank", kUint64}};
constexpr MessageSpec kShape = {"TensorShapeProto", kShapeFields};

constexpr FieldSpec kTensorFields[] = {
    {1, "dtype", kInt32},
    One(2, "tensor_shape", kShape),
    {4, "tensor_content", kBytes, kPayload},
    {5, "float_val", kFloat, kBulk},
    {6, "double_val", kDouble, kBulk},
    {7, "int_val", kInt32, kBulk},
    {8, "string_val", kBytes, kRepeated},
    {9, "scomplex_val", kFloat, kBulk},
    {10, "int64_val", kInt64, kBulk},
    {11, "bool_val", kUint64, kBulk},
    {12, "dcomplex_val", kDouble, kBulk},
    {13, "half_val", kInt32, kBulk},
    {16, "uint32_val", kUint64, kBulk},
    {17, "uint64_val", kUint64, kBulk},
    {18, "float8_val", kBytes, kPayload},
};
constexpr MessageSpec kTensor = {"TensorProto", kTensorFields};

// Graphs.

constexpr FieldSpec kCalleeFields[] = {{1, "name", kString},
                                       Many(2, "attr", kMapOf<kAttribute>)};
constexpr MessageSpec kCallee = {"NameAttrList", kCalleeFields};

constexpr FieldSpec kListFields[] = {Many(9, "func", kCallee)};
constexpr MessageSpec kList = {"AttrValue.ListValue", kListFields};

constexpr FieldSpec kAttributeFields[] = {
    One(1, "list", kList, kOneOf),
    {2, "s", kBytes, kOneOf},
    {3, "i", kInt64, kOneOf},
    {4, "f", kFloat, kOneOf},
    {5, "b", kUint64, kOneOf},
    {6, "type", kInt32, kOneOf},
    Unread(7, "shape"),
    One(8, "tensor", kTensor, kOneOf),
    Unread(9, "placeholder"),
    One(10, "func", kCallee, kOneOf),
};
constexpr MessageSpec kAttribute = {"AttrValue", kAttributeFields};

constexpr FieldSpec kNodeFields[] = {{1, "name", kString},
                                     {2, "op", kString},
                                     {3, "input", kString, kRepeated},
                                     Many(5, "attr", kMapOf<kAttribute>)};
constexpr MessageSpec kNode = {"NodeDef", kNodeFields};

constexpr FieldSpec kArgumentFields[] = {{1, "name", kString},
                                         {3, "type", kInt32},
                                         {5, "number_attr", kString},
                                         {6, "type_list_attr", kString}};
constexpr MessageSpec kArgument = {"OpDef.ArgDef", kArgumentFields};

constexpr FieldSpec kParameterFields[] = {One(3, "default_value", kAttribute)};
constexpr MessageSpec kParameter = {"OpDef.AttrDef", kParameterFields};

constexpr FieldSpec kOpFields[] = {{1, "name", kString},
                                   Many(2, "input_arg", kArgument),
                                   Many(4, "attr", kParameter)};
constexpr MessageSpec kOp = {"OpDef", kOpFields};

constexpr FieldSpec kResultFields[] = {{2, "value", kString}};
constexpr MessageSpec kResult = {"map entry", kResultFields};

constexpr FieldSpec kFunctionFields[] = {
    One(1, "signature", kOp), Many(3, "node_def", kNode),
    Many(4, "ret", kResult), Many(5, "attr", kMapOf<kAttribute>)};
constexpr MessageSpec kFunction = {"FunctionDef", kFunctionFields};

constexpr FieldSpec kGradientFields[] = {{2, "gradient_func", kString}};
constexpr MessageSpec kGradient = {"GradientDef", kGradientFields};

constexpr FieldSpec kRegisteredFields[] = {{1, "gradient_func", kString}};
constexpr MessageSpec kRegistered = {"RegisteredGradient", kRegisteredFields};

constexpr FieldSpec kLibraryFields[] = {
    Many(1, "function", kFunction), Many(2, "gradient", kGradient),
    Many(3, "registered_gradients", kRegistered)};
constexpr MessageSpec kLibrary = {"FunctionDefLibrary", kLibraryFields};

constexpr FieldSpec kVersionFields[] = {{1, "producer", kInt32},
                                        {2, "min_consumer", kInt32}};
constexpr MessageSpec kVersion = {"VersionDef", kVersionFields};

constexpr FieldSpec kGraphFields[] = {Many(1, "node", kNode),
                                      One(2, "library", kLibrary),
                                      One(4, "versions", kVersion)};
constexpr MessageSpec kGraph = {"GraphDef", kGraphFields};

// The objects that tf.saved_model.load() builds.

constexpr FieldSpec kChildFields[] = {{2, "local_name", kString}};
constexpr MessageSpec kChild = {"ObjectReference", kChildFields};

constexpr FieldSpec kSlotFields[] = {{3, "slot_variable_node_id", kInt32}};
constexpr MessageSpec kSlot = {"SlotVariableReference", kSlotFields};

constexpr FieldSpec kUserFields[] = {{1, "identifier", kString},
                                     {3, "metadata", kString}};
constexpr MessageSpec kUser = {"SavedUserObject", kUserFields};

// A SavedBareConcreteFunction has one name, in the same place.
constexpr FieldSpec kTracesFields[] = {
    {1, "concrete_functions", kString, kRepeated}};
constexpr MessageSpec kTraces = {"SavedFunction", kTracesFields};

constexpr FieldSpec kObjectFields[] = {
    Many(1, "children", kChild),
    Many(3, "slot_variables", kSlot),
    One(4, "user_object", kUser, kOneOf),
    Unread(5, "asset"),
    One(6, "function", kTraces, kOneOf),
    Unread(7, "variable"),
    One(8, "bare_concrete_function", kTraces, kOneOf),
    Unread(9, "constant"),
    Unread(10, "resource"),
    Unread(12, "captured_tensor"),
    {13, "registered_name", kString},
};
constexpr MessageSpec kObject = {"SavedObject", kObjectFields};

constexpr FieldSpec kConcreteFields[] = {
    {2, "bound_inputs", kInt32, kRepeated}};
constexpr MessageSpec kConcrete = {"SavedConcreteFunction", kConcreteFields};

constexpr FieldSpec kObjectGraphFields[] = {
    Many(1, "nodes", kObject),
    Many(2, "concrete_functions", kMapOf<kConcrete>)};
constexpr MessageSpec kObjectGraph = {"SavedObjectGraph", kObjectGraphFields};

// Meta graphs.

constexpr FieldSpec kAliasFields[] = {{1, "key", kString}};
constexpr MessageSpec kAlias = {"map entry", kAliasFields};

constexpr FieldSpec kInfoFields[] = {{4, "tags", kString, kRepeated},
                                     {5, "tensorflow_version", kString},
                                     Many(8, "function_aliases", kAlias)};
constexpr MessageSpec kInfo = {"MetaInfoDef", kInfoFields};

constexpr FieldSpec kSaverFields[] = {{1, "filename_tensor_name", kString},
                                      {2, "save_tensor_name", kString},
                                      {3, "restore_op_name", kString}};
constexpr MessageSpec kSaver = {"SaverDef", kSaverFields};

constexpr FieldSpec kTextsFields[] = {{1, "value", kBytes, kRepeated}};
constexpr MessageSpec kTexts = {"CollectionDef's list", kTextsFields};

constexpr FieldSpec kAnyFields[] = {{2, "value", kBytes}};
constexpr MessageSpec kAny = {"Any", kAnyFields};

constexpr FieldSpec kAnysFields[] = {Many(1, "value", kAny)};
constexpr MessageSpec kAnys = {"CollectionDef.AnyList", kAnysFields};

constexpr FieldSpec kCollectionFields[] = {
    One(1, "node_list", kTexts, kOneOf), One(2, "bytes_list", kTexts, kOneOf),
    Unread(3, "int64_list"), Unread(4, "float_list"),
    One(5, "any_list", kAnys, kOneOf)};
constexpr MessageSpec kCollection = {"CollectionDef", kCollectionFields};

// The fields in which a VariableDef or a QueueRunnerDef names nodes.
constexpr FieldSpec kCollectedFields[] = {{1, "name", kString, kRepeated},
                                          {2, "name", kString, kRepeated},
                                          {3, "name", kString, kRepeated},
                                          {4, "name", kBytes, kRepeated},
                                          {6, "name", kString, kRepeated}};
constexpr MessageSpec kCollected = {"collection's item", kCollectedFields};

constexpr FieldSpec kSparseFields[] = {{1, "values_tensor_name", kString},
                                       {2, "indices_tensor_name", kString},
                                       {3, "dense_shape_tensor_name", kString}};
constexpr MessageSpec kSparse = {"TensorInfo.CooSparse", kSparseFields};

constexpr FieldSpec kCompositeFields[] = {Many(2, "components", kTensorInfo)};
constexpr MessageSpec kComposite = {"CompositeTensor", kCompositeFields};

constexpr FieldSpec kTensorInfoFields[] = {
    {1, "name", kString, kOneOf},
    {2, "dtype", kInt32},
    One(3, "tensor_shape", kShape),
    One(4, "coo_sparse", kSparse, kOneOf),
    One(5, "composite_tensor", kComposite, kOneOf)};
constexpr MessageSpec kTensorInfo = {"TensorInfo", kTensorInfoFields};

constexpr FieldSpec kSignatureFields[] = {
    Many(1, "inputs", kMapOf<kTensorInfo>),
    Many(2, "outputs", kMapOf<kTensorInfo>)};
constexpr MessageSpec kSignature = {"SignatureDef", kSignatureFields};

constexpr FieldSpec kAssetFields[] = {One(1, "tensor_info", kTensorInfo),
                                      {2, "filename", kString}};
constexpr MessageSpec kAsset = {"AssetFileDef", kAssetFields};

constexpr FieldSpec kMetaGraphFields[] = {
    One(1, "meta_info_def", kInfo),
    One(2, "graph_def", kGraph),
    One(3, "saver_def", kSaver),
    Many(4, "collection_def", kMapOf<kCollection>),
    Many(5, "signature_def", kMapOf<kSignature>),
    Many(6, "asset_file_def", kAsset),
    One(7, "object_graph_def", kObjectGraph)};
constexpr MessageSpec kMetaGraph = {"MetaGraphDef", kMetaGraphFields};

constexpr FieldSpec kSavedModelFields[] = {Many(2, "meta_graphs", kMetaGraph)};
constexpr MessageSpec kSavedModel = {"SavedModel", kSavedModelFields};

constexpr FieldSpec kLayerFields[] = {{3, "node_path", kString},
                                      {5, "metadata", kString}};
constexpr MessageSpec kLayer = {"SavedObject", kLayerFields};

constexpr FieldSpec kKerasFields[] = {Many(1, "nodes", kLayer)};
constexpr MessageSpec kKeras = {"SavedMetadata", kKerasFields};

// Checkpoints.

constexpr FieldSpec kHeaderFields[] = {{1, "num_shards", kInt32},
                                       {2, "endianness", kInt32},
                                       One(3, "version", kVersion)};
constexpr MessageSpec kHeader = {"BundleHeaderProto", kHeaderFields};

constexpr FieldSpec kExtentFields[] = {{1, "start", kInt64},
                                       {2, "length", kInt64}};
constexpr MessageSpec kExtent = {"TensorSliceProto.Extent", kExtentFields};

constexpr FieldSpec kSliceFields[] = {Many(1, "extent", kExtent)};
constexpr MessageSpec kSlice = {"TensorSliceProto", kSliceFields};

// The checksum is a fixed32, whose bits are read like those of a float.
constexpr FieldSpec kBundleEntryFields[] = {
    {1, "dtype", kInt32},     One(2, "shape", kShape), {3, "shard_id", kInt32},
    {4, "offset", kInt64},    {5, "size", kInt64},     {6, "crc32c", kFloat},
    Many(7, "slices", kSlice)};
constexpr MessageSpec kBundleEntry = {"BundleEntryProto", kBundleEntryFields};

}  // namespace

constexpr FieldSpec kSavedModelRoot = One(0, "model", kSavedModel);
constexpr FieldSpec kMetaGraphRoot = One(0, "meta graph", kMetaGraph);
constexpr FieldSpec kGraphRoot = One(0, "graph", kGraph);
constexpr FieldSpec kNodeRoot = One(0, "node", kNode);
constexpr FieldSpec kAssetRoot = One(0, "asset", kAsset);
constexpr FieldSpec kSaverRoot = One(0, "saver", kSaver);
constexpr FieldSpec kCollectedObjectRoot = One(0, "item", kCollected);
constexpr FieldSpec kKerasMetadataRoot = One(0, "metadata", kKeras);
constexpr FieldSpec kBundleHeaderRoot = One(0, "header", kHeader);
constexpr FieldSpec kBundleEntryRoot = One(0, "entry", kBundleEntry);

const Field* Lookup(const Field& message, uint32_t number,
                    std::string_view key) {
  for (const Field& entry : message.All(number)) {
    if (entry.Text(MapEntry::kKey) == key)
      return &Child(entry, MapEntry::kValue);
  }
  return nullptr;
}

void ForEachFunctionIn(const Field& value,
                       absl::FunctionRef<void(const Field&)> visit) {
  std::vector<const Field*> pending;
  const auto gather = [&pending](const Field& attribute) {
    for (const Field& function : attribute.All(AttrValue::kFunction))
      pending.push_back(&function);
    for (const Field& function :
         Child(attribute, AttrValue::kList).All(AttrValue::kListedFunctions))
      pending.push_back(&function);
  };
  gather(value);
  while (!pending.empty()) {
    const Field& function = *pending.back();
    pending.pop_back();
    visit(function);
    for (const Field& entry : function.All(NameAttrList::kAttributes))
      gather(Child(entry, MapEntry::kValue));
  }
}

}  // namespace tensorgate::tensorflow
