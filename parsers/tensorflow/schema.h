// The messages of TensorFlow's files, and the numbers of their fields.
#ifndef TENSORGATE_PARSERS_TENSORFLOW_SCHEMA_H_
#define TENSORGATE_PARSERS_TENSORFLOW_SCHEMA_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "parsers/protobuf/document.h"
#include "parsers/protobuf/parser.h"
#include "parsers/protobuf/schema.h"

namespace tensorgate::tensorflow {

using protobuf::Field;

// Each stands for a whole file, or for a message that is stored as bytes.
extern const protobuf::FieldSpec kSavedModelRoot;
extern const protobuf::FieldSpec kMetaGraphRoot;
extern const protobuf::FieldSpec kGraphRoot;
extern const protobuf::FieldSpec kNodeRoot;
extern const protobuf::FieldSpec kAssetRoot;
extern const protobuf::FieldSpec kSaverRoot;
extern const protobuf::FieldSpec kCollectedObjectRoot;
extern const protobuf::FieldSpec kKerasMetadataRoot;
extern const protobuf::FieldSpec kBundleHeaderRoot;
extern const protobuf::FieldSpec kBundleEntryRoot;

// The structs are named after TensorFlow's messages. Those of a small message
// that lies in only one other are listed with that one.
// clang-format off
struct MapEntry { enum : uint32_t { kKey = 1, kValue = 2 }; };
struct SavedModel { enum : uint32_t { kMetaGraphs = 2 }; };
struct MetaGraphDef {
  enum : uint32_t { kInfo = 1, kGraph = 2, kSaver = 3, kCollections = 4,
                    kSignatures = 5, kAssets = 6, kObjectGraph = 7 };
};
struct MetaInfoDef {
  enum : uint32_t { kTags = 4, kVersion = 5, kFunctionAliases = 8 };
};
struct SaverDef { enum : uint32_t { kFilename = 1, kSave = 2, kRestore = 3 }; };
struct CollectionDef {
  enum : uint32_t { kNodes = 1, kBytes = 2, kAnys = 5 };
  enum : uint32_t { kItems = 1, kAnyValue = 2 };
};
struct SignatureDef { enum : uint32_t { kInputs = 1, kOutputs = 2 }; };
struct TensorInfo {
  enum : uint32_t { kName = 1, kType = 2, kShape = 3, kSparse = 4,
                    kComposite = 5 };
  enum : uint32_t { kComponents = 2 };
};
struct AssetFileDef { enum : uint32_t { kTensor = 1, kFilename = 2 }; };
struct GraphDef {
  enum : uint32_t { kNodes = 1, kLibrary = 2, kVersions = 4 };
};
struct VersionDef { enum : uint32_t { kProducer = 1, kMinConsumer = 2 }; };
struct Library {
  enum : uint32_t { kFunctions = 1, kGradients = 2, kRegisteredGradients = 3 };
  enum : uint32_t { kGradientFunction = 2, kRegisteredFunction = 1 };
};
struct FunctionDef {
  enum : uint32_t { kSignature = 1, kNodes = 3, kResults = 4, kAttributes = 5 };
};
struct OpDef {
  enum : uint32_t { kName = 1, kArguments = 2, kAttributes = 4 };
  enum : uint32_t { kDefaultValue = 3 };
};
struct ArgDef {
  enum : uint32_t { kName = 1, kType = 3, kNumber = 5, kTypeList = 6 };
};
struct NodeDef {
  enum : uint32_t { kName = 1, kOp = 2, kInputs = 3, kAttributes = 5 };
};
struct AttrValue {
  enum : uint32_t { kList = 1, kText = 2, kType = 6, kTensor = 8,
                    kFunction = 10 };
  enum : uint32_t { kListedFunctions = 9 };
};
struct NameAttrList { enum : uint32_t { kName = 1, kAttributes = 2 }; };
struct TensorProto {
  enum : uint32_t { kType = 1, kShape = 2, kContent = 4, kFloats = 5,
                    kDoubles = 6, kInts = 7, kStrings = 8, kComplex64s = 9,
                    kInt64s = 10, kBools = 11, kComplex128s = 12, kHalves = 13,
                    kUint32s = 16, kUint64s = 17, kFloat8s = 18 };
};
struct TensorShapeProto {
  enum : uint32_t { kDimensions = 2, kUnknownRank = 3 };
  enum : uint32_t { kSize = 1 };
};
struct SavedObjectGraph {
  enum : uint32_t { kObjects = 1, kConcreteFunctions = 2 };
  enum : uint32_t { kBoundInputs = 2 };
};
struct SavedObject {
  enum : uint32_t { kChildren = 1, kSlots = 3, kUserObject = 4, kAsset = 5,
                    kFunction = 6, kVariable = 7, kBareFunction = 8,
                    kConstant = 9, kCapturedTensor = 12,
                    kRegisteredName = 13 };
  enum : uint32_t { kChildName = 2, kSlotObject = 3, kFunctionNames = 1 };
};
struct SavedUserObject { enum : uint32_t { kIdentifier = 1, kMetadata = 3 }; };
struct KerasMetadata {
  enum : uint32_t { kNodes = 1 };
  enum : uint32_t { kPath = 3, kJson = 5 };
};
struct BundleHeaderProto {
  enum : uint32_t { kShards = 1, kEndianness = 2, kVersion = 3 };
};
struct BundleEntryProto {
  enum : uint32_t { kType = 1, kShape = 2, kShard = 3, kOffset = 4, kSize = 5,
                    kCrc = 6, kSlices = 7 };
};
struct TensorSliceProto {
  enum : uint32_t { kExtents = 1 };
  enum : uint32_t { kStart = 1, kLength = 2 };
};
// clang-format on

// The message in a field, or an empty one if it is absent, as in proto3.
inline const Field& Child(const Field& message, uint32_t number) {
  static constexpr Field kEmpty;
  const Field* child = message.Find(number);
  return child != nullptr ? *child : kEmpty;
}

// The value of `key` in the map `number`; null if it has no such key. The first
// entry counts, so the validators must refuse a key that is repeated.
const Field* Lookup(const Field& message, uint32_t number,
                    std::string_view key);

inline const Field* Attribute(const Field& node, std::string_view key) {
  return Lookup(node, NodeDef::kAttributes, key);
}

// Visits each NameAttrList in an AttrValue, at any depth.
void ForEachFunctionIn(const Field& value,
                       absl::FunctionRef<void(const Field&)> visit);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_SCHEMA_H_
