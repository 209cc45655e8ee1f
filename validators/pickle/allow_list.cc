// The allow-list: the names that torch.save, NumPy and the standard library's
// picklers write for tensors and plain data.
//
// A row gives the modules, the names, their role, and then the arguments that
// REDUCE and NEWOBJ may pass, in the letters of signature.h. A name without a
// signature may never be called. Keep docs/pickle.md in step with the table.
#include "validators/pickle/allow_list.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/made_once.h"
#include "validators/pickle/profiles/profiles.h"

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kUtils = "torch._utils";
constexpr std::string_view kMultiarray =
    "numpy.core.multiarray numpy._core.multiarray";

// clang-format off
constexpr Row kRows[] = {
    {kUtils, "_rebuild_tensor",                        {Role::kTensorV1, "Sizz"}},
    {kUtils, "_rebuild_tensor_v2",                     {Role::kTensorV2, "Sizzbh|Sizzbhm"}},
    {kUtils, "_rebuild_tensor_v3",                     {Role::kTensorV3, "Sizzbhd|Sizzbhdm"}},
    {kUtils, "_rebuild_parameter",                     {Role::kParameter, "Tbh"}},
    {kUtils, "_rebuild_parameter_with_state",          {Role::kParameter, "Tbha"}},
    {kUtils, "_rebuild_sparse_tensor",                 {Role::kSparse, "Ys"}},
    {kUtils, "_rebuild_sparse_csr_tensor",             {Role::kSparse, "Ys"}},
    {kUtils, "_rebuild_nested_tensor",                 {Role::kNested, "TTTT"}},
    {kUtils, "_rebuild_qtensor",                       {Role::kQuantized, "Sizzqbh"}},
    {kUtils, "_rebuild_meta_tensor_no_storage",        {Role::kMeta, "dzzb"}},
    {kUtils, "_rebuild_wrapper_subclass",              {Role::kWrapperSubclass, "CdzziYvb"}},
    {kUtils, "_rebuild_device_tensor_from_cpu_tensor", {Role::kDeviceTensor, "Tdvb"}},
    {kUtils, "_rebuild_device_tensor_from_numpy",      {Role::kDeviceTensor, "Tdvb"}},
    {kUtils, "_rebuild_xla_tensor",                    {Role::kDeviceTensor, "Tdvb"}},
    {"torch._tensor torch.tensor", "_rebuild_from_type _rebuild_from_type_v2",
                                                       {Role::kFromType, "RCXa"}},
    {"torch.nn.parameter", "Parameter",                {Role::kParameterClass, "|T|Tb", "|T"}},
    {"torch torch._tensor torch.tensor", "Tensor",     {Role::kTensorClass}},
    {"torch.storage", "_load_from_bytes",              {Role::kNestedLoad, "y"}},
    {"torch", "Size",                                  {Role::kSize, "I"}},
    {"torch", "device",                                {Role::kDevice, "t|ti"}},
    {"torch.serialization", "_get_layout",             {Role::kLayout, "t"}},
    {"torch.torch_version", "TorchVersion",            {Role::kVersion, "t", "t"}},
    {"torch", "per_tensor_affine per_tensor_symmetric per_channel_affine "
              "per_channel_symmetric per_channel_affine_float_qparams",
                                                       {Role::kQuantizationScheme}},

    {"collections", "OrderedDict",                     {Role::kOrderedDict, "|p"}},
    {"collections", "defaultdict",                     {Role::kDefaultDict, "|F"}},
    {"collections", "Counter",                         {Role::kCounter, "|D"}},
    {"collections", "deque",                           {Role::kDeque, "|l|li|ln"}},
    {"builtins", "set",                                {Role::kSet, "|l"}},
    {"builtins", "frozenset",                          {Role::kFrozenSet, "|l"}},
    {"builtins", "bytes",                              {Role::kBytes, "|y"}},
    {"builtins", "bytearray",                          {Role::kByteArray, "|y|t1"}},
    {"builtins", "complex",                            {Role::kComplex, "ff", "ff"}},
    {"builtins", "slice",                              {Role::kSlice, "***"}},
    {"builtins", "range",                              {Role::kRange, "iii"}},
    {"builtins", "object",                             {Role::kObjectClass}},
    {"datetime", "datetime",                           {Role::kDateTime, "y|yZ"}},
    {"datetime", "date",                               {Role::kDate, "y"}},
    {"datetime", "time",                               {Role::kTime, "y|yZ"}},
    {"datetime", "timedelta",                          {Role::kTimeDelta, "iii"}},
    {"datetime", "timezone",                           {Role::kTimeZone, "e|et"}},
    {"pathlib pathlib._local", "Path PosixPath WindowsPath PurePath PurePosixPath PureWindowsPath",
                                                       {Role::kPath, "t+"}},
    {"argparse", "Namespace",                          {Role::kNamespace, "", ""}},
    {"_codecs", "encode",                              {Role::kEncode, "tL"}},
    {"copyreg", "_reconstructor",                      {Role::kReconstructor, "KOn|UB*"}},

    {kMultiarray, "_reconstruct",                      {Role::kArray, "A0y|A0t"}},
    {kMultiarray, "scalar",                            {Role::kScalar, "Ny|Nt"}},
    {"numpy.core.numeric numpy._core.numeric", "_frombuffer",
                                                       {Role::kArrayFromBuffer, "yNzt|yNztz|yNztn"}},
    {"numpy", "ndarray",                               {Role::kArrayClass}},
    {"numpy", "dtype",                                 {Role::kArrayDType, "cb!|xb!"}},

    // parsers/pickle reads the array that follows such an object.
    {"joblib.numpy_pickle sklearn.externals.joblib.numpy_pickle", "NumpyArrayWrapper",
     {.role = Role::kInstance, .new_object = "",
      .fields = "subclass:A shape:I order:t dtype:M allow_mmap:b numpy_array_alignment_bytes:* .",
      .family = Family::kJoblibArray}},
};

// A torch dtype, its other names, and the stem of its legacy classes.
constexpr struct {
  ElementType type;
  std::string_view aliases;
  std::string_view stem;
} kElementTypes[] = {
    {{"float64", DType::kF64, 8}, "double", "Double"},
    {{"float32", DType::kF32, 4}, "float", "Float"},
    {{"float16", DType::kF16, 2}, "half", "Half"},
    {{"bfloat16", DType::kBF16, 2}, "", "BFloat16"},
    {{"int64", DType::kI64, 8}, "long", "Long"},
    {{"int32", DType::kI32, 4}, "int", "Int"},
    {{"int16", DType::kI16, 2}, "short", "Short"},
    {{"int8", DType::kI8, 1}, "", "Char"},
    {{"uint8", DType::kU8, 1}, "", "Byte"},
    {{"bool", DType::kBool, 1}, "", "Bool"},
    {{"complex128", DType::kC128, 16}, "cdouble", "ComplexDouble"},
    {{"complex64", DType::kC64, 8}, "cfloat", "ComplexFloat"},
    {{"uint16", DType::kU16, 2}},
    {{"uint32", DType::kU32, 4}},
    {{"uint64", DType::kU64, 8}},
    {{"float8_e5m2", DType::kF8E5M2, 1}},
    {{"float8_e4m3fn", DType::kF8E4M3, 1}},
    {{"float8_e5m2fnuz", DType::kF8E5M2Fnuz, 1}},
    {{"float8_e4m3fnuz", DType::kF8E4M3Fnuz, 1}},
    {{"float8_e8m0fnu", DType::kF8E8M0, 1}},
    {{"float4_e2m1fn_x2", DType::kF4, 1}},
    {{"qint8", DType::kI8, 1, 1}, "", "QInt8"},
    {{"quint8", DType::kU8, 1, 1}, "", "QUInt8"},
    {{"qint32", DType::kI32, 4, 1}, "", "QInt32"},
    {{"quint4x2", DType::kU4, 1, 2}, "", "QUInt4x2"},
    {{"quint2x4", DType::kU2, 1, 4}, "", "QUInt2x4"},
    {{"complex32", DType::kUnknown, 4}, "chalf"},
    {{"bits16", DType::kUnknown, 2}},
    {{"bits8", DType::kUnknown, 1}, "bits1x8 bits2x4 bits4x2 int1 int2 int3 int4 int5 int6 int7 "
                                    "uint1 uint2 uint3 uint4 uint5 uint6 uint7"},
};
// clang-format on

constexpr ElementType kUntyped = {"uint8", DType::kU8, 1};

using Table = absl::flat_hash_map<std::pair<std::string, std::string>, Symbol>;

void Add(const Row& row, Table& table) {
  for (const std::string_view module : absl::StrSplit(row.modules, ' ')) {
    for (const std::string_view name :
         absl::StrSplit(row.names, ' ', absl::SkipEmpty())) {
      table.emplace(std::pair(module, name), row.symbol);
    }
  }
}

Table MakeTable() {
  Table table;
  for (const Row& row : kRows) Add(row, table);
  for (const Profile* profile : AllProfiles()) {
    for (Row row : profile->rows) {
      row.symbol.profile = profile;
      Add(row, table);
    }
  }
  Add({"torch torch.storage",
       "UntypedStorage _UntypedStorage",
       {.role = Role::kStorageClass, .element = &kUntyped}},
      table);
  for (const auto& [type, aliases, stem] : kElementTypes) {
    Add({"torch",
         absl::StrCat(type.name, " ", aliases),
         {.role = Role::kDType, .element = &type}},
        table);
    if (stem.empty()) continue;
    Add({"torch torch.cuda",
         absl::StrCat(stem, "Storage"),
         {.role = Role::kStorageClass, .element = &type}},
        table);
    if (type.quantized_values != 0 ||
        Info(type.dtype).kind == DTypeKind::kComplex)
      continue;
    Add({"torch torch.cuda",
         absl::StrCat(stem, "Tensor"),
         {Role::kLegacyTensorClass, "", "", &type}},
        table);
  }
  return table;
}

std::string_view ModernMember(std::string_view module, std::string_view name) {
  if (module != "__builtin__") return name;
  if (name == "xrange") return "range";
  if (name == "unicode") return "str";
  if (name == "long") return "int";
  return name;
}

}  // namespace

std::string_view ModernModule(std::string_view module) {
  if (module == "__builtin__") return "builtins";
  if (module == "copy_reg") return "copyreg";
  return module;
}

const Symbol& FindSymbol(std::string_view module, std::string_view name) {
  const Table& table = MadeOnce([] { return MakeTable(); });
  constexpr size_t kLongestPair = 160;
  if (module.size() + name.size() > kLongestPair) return kUnlistedSymbol;
  const auto found = table.find(
      Table::key_type(ModernModule(module), ModernMember(module, name)));
  return found == table.end() ? kUnlistedSymbol : found->second;
}

std::string SpelledName(const Global& global) {
  return absl::StrCat(global.module, ".", global.name);
}

std::string ModernName(const Global& global) {
  return absl::StrCat(ModernModule(global.module), ".",
                      ModernMember(global.module, global.name));
}

}  // namespace tensorgate::pickle
