#ifndef TENSORGATE_VALIDATORS_PICKLE_ARRAY_DTYPE_H_
#define TENSORGATE_VALIDATORS_PICKLE_ARRAY_DTYPE_H_

#include <optional>
#include <string_view>

#include "parsers/pickle/graph.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// A type code as NumPy pickles it: a letter and a size, such as "f4" or "U12".
std::optional<ArrayDType> ParseTypeCode(std::string_view code);

// The dtype that `state` makes of `code`, if NumPy could have written that
// state. NumPy trusts it: forged flags or sizes turn raw bytes into pointers.
std::optional<ArrayDType> CanonicalDType(const Meanings& meanings,
                                         std::string_view code, Ref state);

// The same for a dtype that is made from a class of ml_dtypes.
std::optional<ArrayDType> ExtensionDType(const Graph& graph,
                                         const ElementType& element, Ref state);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ARRAY_DTYPE_H_
