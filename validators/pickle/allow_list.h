// The globals that a pickle may import, and how each may be used.
#ifndef TENSORGATE_VALIDATORS_PICKLE_ALLOW_LIST_H_
#define TENSORGATE_VALIDATORS_PICKLE_ALLOW_LIST_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "parsers/pickle/graph.h"
#include "tensorgate/dtype.h"

namespace tensorgate::pickle {

// What a global is, or what calling it gives.
enum class Role : uint8_t {
  kUnlisted,
  // Tensors.
  kTensorV1,
  kTensorV2,
  kTensorV3,
  kParameter,
  kParameterClass,
  kLegacyTensorClass,
  kFromType,
  kSparse,
  kNested,
  kQuantized,
  kMeta,
  kWrapperSubclass,
  kDeviceTensor,
  kArray,
  kArrayFromBuffer,
  // Classes that are only ever named.
  kTensorClass,
  kStorageClass,
  kArrayClass,
  kObjectClass,
  // Constants.
  kDType,
  kQuantizationScheme,
  // Containers.
  kOrderedDict,
  kDefaultDict,
  kCounter,
  kDeque,
  kSet,
  kFrozenSet,
  // Other values.
  kNestedLoad,
  kSize,
  kDevice,
  kLayout,
  kVersion,
  kBytes,
  kByteArray,
  kEncode,
  kComplex,
  kSlice,
  kRange,
  kDateTime,
  kDate,
  kTime,
  kTimeDelta,
  kTimeZone,
  kPath,
  kNamespace,
  kReconstructor,
  kArrayDType,
  kScalar,
};

constexpr bool MakesTensor(Role role) {
  return role >= Role::kTensorV1 && role <= Role::kArrayFromBuffer;
}
constexpr bool IsConstant(Role role) {
  return role == Role::kDType || role == Role::kQuantizationScheme;
}
constexpr bool MakesDict(Role role) {
  return role >= Role::kOrderedDict && role <= Role::kCounter;
}
constexpr bool MakesContainer(Role role) {
  return role >= Role::kOrderedDict && role <= Role::kFrozenSet;
}

// The element type that a dtype, a storage class or a tensor class stands for.
struct ElementType {
  std::string_view name;  // As in torch: "float32".
  DType dtype = DType::kUnknown;
  uint8_t bytes = 0;
  // Of a quantized type, how many values share those bytes; otherwise zero.
  uint8_t quantized_values = 0;
};

struct Symbol {
  Role role = Role::kUnlisted;
  // The argument lists that REDUCE and NEWOBJ may pass, in the notation of
  // signature.h. Null where that opcode is not accepted.
  const char* reduce = nullptr;
  const char* new_object = nullptr;
  const ElementType* element = nullptr;
};

inline constexpr Symbol kUnlistedSymbol;

// Takes Python 2's spellings too. kUnlistedSymbol for any other pair.
const Symbol& FindSymbol(std::string_view module, std::string_view name);

// "module.name" as the file spells it, and as Python 3 does.
std::string SpelledName(const Global& global);
std::string ModernName(const Global& global);
std::string_view ModernModule(std::string_view module);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ALLOW_LIST_H_
