// The libraries whose arrays are NumPy's own, or are made of them.
//
// JAX and dill wrap the three steps of NumPy's reduction in one helper, which
// calls its first argument with its second, and sets its third as the state.
#include "validators/pickle/profiles/profiles.h"

namespace tensorgate::pickle {
namespace {

// clang-format off
constexpr ElementType kBFloat16 = {"bfloat16", DType::kBF16, 2};
constexpr ElementType kE4M3 = {"float8_e4m3fn", DType::kF8E4M3, 1};
constexpr ElementType kE5M2 = {"float8_e5m2", DType::kF8E5M2, 1};
constexpr ElementType kE4M3Fnuz = {"float8_e4m3fnuz", DType::kF8E4M3Fnuz, 1};
constexpr ElementType kE5M2Fnuz = {"float8_e5m2fnuz", DType::kF8E5M2Fnuz, 1};
constexpr ElementType kE8M0 = {"float8_e8m0fnu", DType::kF8E8M0, 1};

constexpr Symbol ElementClass(const ElementType& element) {
  return {.role = Role::kInert, .element = &element};
}

// The terms are closed, since an attribute could hide a property that native code relies on.
constexpr Symbol Matrix(Family family) {
  return {.role = Role::kInstance, .new_object = "",
          .fields = "_shape:I maxprint:* format:t data:* indices:* indptr:* coords:* row:* col:* "
                    "offsets:* has_canonical_format:* _has_canonical_format:* "
                    "_has_sorted_indices:* .",
          .family = family};
}

constexpr Symbol kGeneratorMaker = {.role = Role::kFunction, .reduce = "|t|g|G|tG",
                                    .state = "Dn|Dg|tri|tribf", .fields = "",
                                    .family = Family::kRandom};
constexpr Symbol kBitGenerator = {.role = Role::kNativeClass, .family = Family::kRandom};

constexpr Row kNumpyRows[] = {
    {"numpy",
     "bool bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 "
     "complex64 complex128 number object_ str_", kInertValue},
    {"numpy",
     "exp expm1 log log10 log1p log2 mean sqrt square",
     {.role = Role::kInert, .family = Family::kArrayFunction}},
    {"numpy", "matrix memmap", {Role::kArrayClass}},
    {"numpy.ma.core",
     "_mareconstruct",
     {.role = Role::kFunction, .reduce = "GA0t|GA0y", .state = "iINbyy*|iINbtt*|iIMbly*",
      .family = Family::kMaskedArray}},
    {"numpy.ma numpy.ma.core",
     "MaskedArray", {.role = Role::kNativeClass, .family = Family::kMaskedArray}},
    {"numpy.random._pickle",
     "__randomstate_ctor __generator_ctor __bit_generator_ctor", kGeneratorMaker},
    {"numpy.random", "__RandomState_ctor", kGeneratorMaker},
    {"numpy.random._mt19937", "MT19937", kBitGenerator},
    {"numpy.random._pcg64", "PCG64 PCG64DXSM", kBitGenerator},
    {"numpy.random._philox", "Philox", kBitGenerator},
    {"numpy.random._sfc64", "SFC64", kBitGenerator},
    {"numpy.random.bit_generator",
     "__pyx_unpickle_SeedSequence",
     {.role = Role::kFunction, .reduce = "Gin", .state = "*iril", .family = Family::kSeedSequence}},
    {"numpy.random.bit_generator",
     "SeedSequence", {.role = Role::kNativeClass, .family = Family::kSeedSequence}},
};

constexpr Row kJaxRows[] = {
    {"jax._src.array", "_reconstruct_array", {Role::kWrappedArray, "HXjD"}},
    {"flax.core.frozen_dict", "FrozenDict", {Role::kInstance, "D"}},
};

constexpr Row kDillRows[] = {
    {"dill._dill dill.dill",
     "_create_array", {.role = Role::kWrappedArray, .reduce = "HXjn|HXjk", .fields = ""}},
};

constexpr Row kMlDtypesRows[] = {
    {"ml_dtypes", "bfloat16", ElementClass(kBFloat16)},
    {"ml_dtypes", "float8_e4m3fn", ElementClass(kE4M3)},
    {"ml_dtypes", "float8_e5m2", ElementClass(kE5M2)},
    {"ml_dtypes", "float8_e4m3fnuz", ElementClass(kE4M3Fnuz)},
    {"ml_dtypes", "float8_e5m2fnuz", ElementClass(kE5M2Fnuz)},
    {"ml_dtypes", "float8_e8m0fnu", ElementClass(kE8M0)},
};

constexpr Row kScipyRows[] = {
    {"scipy.sparse._csr scipy.sparse.csr", "csr_matrix csr_array", Matrix(Family::kCompressedRows)},
    {"scipy.sparse._csc scipy.sparse.csc",
     "csc_matrix csc_array", Matrix(Family::kCompressedColumns)},
    {"scipy.sparse._bsr scipy.sparse.bsr",
     "bsr_matrix bsr_array", Matrix(Family::kCompressedBlocks)},
    {"scipy.sparse._coo scipy.sparse.coo", "coo_matrix coo_array", Matrix(Family::kCoordinates)},
    {"scipy.sparse._dia scipy.sparse.dia", "dia_matrix dia_array", Matrix(Family::kDiagonals)},
};
// clang-format on

}  // namespace

constexpr Profile kNumpyProfile = {"numpy", "2.5.4", kNumpyRows};
constexpr Profile kJaxProfile = {"jax", "jax 0.12.2, flax 0.12.12", kJaxRows};
constexpr Profile kDillProfile = {"dill", "0.4.1", kDillRows};
constexpr Profile kMlDtypesProfile = {"ml_dtypes", "0.7.0", kMlDtypesRows};
constexpr Profile kScipyProfile = {"scipy", "1.7.3, 1.18.1", kScipyRows};

}  // namespace tensorgate::pickle
