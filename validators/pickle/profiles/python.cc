// Plain types as values, such as the factory of a defaultdict.
#include "validators/pickle/profiles/profiles.h"

namespace tensorgate::pickle {
namespace {

// clang-format off
constexpr Row kPythonRows[] = {
    {"builtins", "list dict tuple int float bool str", kInertValue},
    {"typing", "Any Dict List Tuple", kInertValue},
    {"types", "SimpleNamespace", {.role = Role::kInstance, .reduce = "", .fields = ""}},
    // Python 3.11 pickles the member of an enum by its name.
    {"builtins", "getattr", {Role::kEnum, "Ju"}},
};
// clang-format on

}  // namespace

constexpr Profile kPythonProfile = {"python", "3.12", kPythonRows};

}  // namespace tensorgate::pickle
