// The ONNX schema, and the numbers of the fields that code refers to.
#ifndef TENSORGATE_PARSERS_ONNX_SCHEMA_H_
#define TENSORGATE_PARSERS_ONNX_SCHEMA_H_

#include <cstdint>

#include "parsers/protobuf/schema.h"

namespace tensorgate::onnx {

// The version of ONNX's intermediate representation that the schema describes.
inline constexpr int64_t kNewestIrVersion = 14;

// Stands for the whole file, a ModelProto.
extern const protobuf::FieldSpec kModelFile;

struct ModelProto {
  enum : uint32_t {
    kIrVersion = 1,
    kProducerName = 2,
    kProducerVersion = 3,
    kDomain = 4,
    kModelVersion = 5,
    kDocString = 6,
    kGraph = 7,
    kOpsetImport = 8,
    kMetadataProps = 14,
    kTrainingInfo = 20,
    kFunctions = 25
  };
};
struct GraphProto {
  enum : uint32_t {
    kNode = 1,
    kName = 2,
    kInitializer = 5,
    kInput = 11,
    kOutput = 12,
    kSparseInitializer = 15
  };
};
struct NodeProto {
  enum : uint32_t {
    kOutput = 2,
    kName = 3,
    kOpType = 4,
    kAttribute = 5,
    kDomain = 7
  };
};
struct AttributeProto {
  enum : uint32_t {
    kName = 1,
    kI = 3,
    kS = 4,
    kT = 5,
    kG = 6,
    kTensors = 10,
    kGraphs = 11,
    kRefAttrName = 21,
    kSparseTensor = 22,
    kSparseTensors = 23
  };
};
struct TensorProto {
  enum : uint32_t {
    kDims = 1,
    kDataType = 2,
    kSegment = 3,
    kFloatData = 4,
    kInt32Data = 5,
    kStringData = 6,
    kInt64Data = 7,
    kName = 8,
    kRawData = 9,
    kDoubleData = 10,
    kUint64Data = 11,
    kExternalData = 13,
    kDataLocation = 14
  };
  // The value of data_location for a tensor in another file.
  static constexpr int64_t kExternal = 1;
  // The fields that can hold a tensor's values.
  static constexpr uint32_t kDataFields[] = {
      kFloatData, kInt32Data,  kStringData, kInt64Data,
      kRawData,   kDoubleData, kUint64Data};
};
struct SparseTensorProto {
  enum : uint32_t { kValues = 1, kIndices = 2, kDims = 3 };
};
struct FunctionProto {
  enum : uint32_t { kName = 1, kNode = 7, kDomain = 10, kAttributeProto = 11 };
};
struct TrainingInfoProto {
  enum : uint32_t { kInitialization = 1, kAlgorithm = 2 };
};
struct OperatorSetIdProto {
  enum : uint32_t { kDomain = 1, kVersion = 2 };
};
struct StringStringEntryProto {
  enum : uint32_t { kKey = 1, kValue = 2 };
};
struct ValueInfoProto {
  enum : uint32_t { kName = 1, kType = 2 };
};
struct TypeProto {
  enum : uint32_t {
    kTensorType = 1,
    kSequenceType = 4,
    kMapType = 5,
    kOpaqueType = 7,
    kSparseTensorType = 8,
    kOptionalType = 9
  };
  // In the messages that it nests.
  enum : uint32_t { kElemType = 1, kShape = 2, kKeyType = 1, kValueType = 2 };
};
struct TensorShapeProto {
  enum : uint32_t { kDim = 1 };
  // In a dimension.
  enum : uint32_t { kDimValue = 1, kDimParam = 2 };
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_PARSERS_ONNX_SCHEMA_H_
