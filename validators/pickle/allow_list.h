// The globals that a pickle may import, and how each may be used.
#ifndef TENSORGATE_VALIDATORS_PICKLE_ALLOW_LIST_H_
#define TENSORGATE_VALIDATORS_PICKLE_ALLOW_LIST_H_

#include <cstdint>
#include <span>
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
  kWrappedArray,  // Another library's helper around NumPy's own reduction.
  kArrayFromBuffer,
  // Classes that are only ever named.
  kTensorClass,
  kStorageClass,
  kArrayClass,
  kObjectClass,
  kTensorSubclass,
  kNativeClass,  // The argument of a function of its family.
  // Constants.
  kInert,  // Harmless whoever calls it, so it may be a value. No pickle may.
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
  // Objects that only hold data, and that we look into as into foreign ones.
  kInstance,
  kEnum,
  kFunction,
};

// Objects that the same terms, or the same checks of their state, apply to.
enum class Family : uint8_t {
  kNone,
  kJoblibArray,
  kMaskedArray,
  kArrayFunction,
  kRandom,
  kSeedSequence,
  kModule,
  kJagged,
  kConfiguration,
  kConfigurationMetadata,
  kCompressedRows,
  kCompressedColumns,
  kCompressedBlocks,
  kCoordinates,
  kDiagonals,
  kLoss,
  kMetric,
  kTree,
  kBinaryTree,
  kTreePredictor,
  kBinMapper,
  // scikit-learn's estimators come last.
  kEstimator,
  kVocabulary,
  // These rely on their own methods to check the input for native code.
  kTreeModel,
  kBoosting,
  kHistogramBoosting,
  kNeighbors,
  kSupportVectors,
  kCenters,
};

constexpr bool MakesTensor(Role role) {
  return role >= Role::kTensorV1 && role <= Role::kArrayFromBuffer;
}
constexpr bool MakesArray(Role role) {
  return role >= Role::kArray && role <= Role::kArrayFromBuffer;
}
constexpr bool IsConstant(Role role) {
  return role >= Role::kInert && role <= Role::kQuantizationScheme;
}
constexpr bool MakesPlainObject(Role role) { return role >= Role::kInstance; }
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

struct Profile;

struct Symbol {
  Role role = Role::kUnlisted;
  // The argument lists that REDUCE and NEWOBJ may pass, in the notation of
  // signature.h. Null where that opcode is not accepted.
  const char* reduce = nullptr;
  const char* new_object = nullptr;
  const ElementType* element = nullptr;
  // The same for a tuple that BUILD may pass.
  const char* state = nullptr;
  // The terms for a dict that BUILD may pass, which signature.h also describes.
  const char* fields = nullptr;
  Family family = Family::kNone;
  // Whether SETITEM may fill it, as a subclass of dict.
  bool takes_entries = false;
  // Null on the bare allow-list.
  const Profile* profile = nullptr;
};

inline constexpr Symbol kUnlistedSymbol;
// A class that is never called, and whose instances get any attributes.
inline constexpr Symbol kPlainInstance = {
    .role = Role::kInstance, .new_object = "", .fields = ""};
inline constexpr Symbol kPlainEnum = {.role = Role::kEnum, .reduce = "t|i"};
inline constexpr Symbol kInertValue = {.role = Role::kInert};

// `modules` and `names` are separated by spaces. Every name is allowed in every
// module.
struct Row {
  std::string_view modules;
  std::string_view names;
  Symbol symbol;
};

// One library's classes whose unpickling only stores data.
struct Profile {
  std::string_view name;
  // The releases whose source was read.
  std::string_view versions;
  std::span<const Row> rows;
};

// Looks in the profiles too, and takes Python 2's spellings. kUnlistedSymbol
// for any other pair.
const Symbol& FindSymbol(std::string_view module, std::string_view name);

// "module.name" as the file spells it, and as Python 3 does.
std::string SpelledName(const Global& global);
std::string ModernName(const Global& global);
std::string_view ModernModule(std::string_view module);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ALLOW_LIST_H_
