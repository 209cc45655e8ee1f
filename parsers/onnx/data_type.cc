#include "parsers/onnx/data_type.h"

#include "parsers/onnx/schema.h"

namespace tensorgate::onnx {
namespace {

using enum DType;
constexpr uint32_t kInts = TensorProto::kInt32Data;

// TensorProto.DataType, in the order of its codes, which FindDataType() needs.
constexpr DataType kDataTypes[] = {
    {1, kF32, TensorProto::kFloatData, 32},
    {2, kU8, kInts, 8},
    {3, kI8, kInts, 8},
    {4, kU16, kInts, 16},
    {5, kI16, kInts, 16},
    {6, kI32, kInts, 32},
    {7, kI64, TensorProto::kInt64Data, 64},
    {8, kString, TensorProto::kStringData, 0},
    {9, kBool, kInts, 8},
    {10, kF16, kInts, 16},
    {11, kF64, TensorProto::kDoubleData, 64},
    {12, kU32, TensorProto::kUint64Data, 32},
    {13, kU64, TensorProto::kUint64Data, 64},
    {14, kC64, TensorProto::kFloatData, 32},
    {15, kC128, TensorProto::kDoubleData, 64},
    {16, kBF16, kInts, 16},
    {17, kF8E4M3, kInts, 8},
    {18, kF8E4M3Fnuz, kInts, 8},
    {19, kF8E5M2, kInts, 8},
    {20, kF8E5M2Fnuz, kInts, 8},
    {21, kU4, kInts, 8},
    {22, kI4, kInts, 8},
    {23, kF4, kInts, 8},
    {24, kF8E8M0, kInts, 8},
    {25, kU2, kInts, 8},
    {26, kI2, kInts, 8},
    {27, kF6E2M3, kInts, 6},
    {28, kF6E3M2, kInts, 6},
};

}  // namespace

std::span<const DataType> AllDataTypes() { return kDataTypes; }

const DataType* FindDataType(int64_t code) {
  return code >= 1 && code <= std::ssize(kDataTypes) ? &kDataTypes[code - 1]
                                                     : nullptr;
}

}  // namespace tensorgate::onnx
