// The NumPy objects of a checkpoint.
#ifndef TENSORGATE_OBJECTS_NUMPY_VALUES_H_
#define TENSORGATE_OBJECTS_NUMPY_VALUES_H_

#include <cstddef>
#include <optional>
#include <string>

#include "objects/checkpoint.h"
#include "tensorgate/value.h"
#include "validators/pickle/arrays.h"

namespace tensorgate::objects {

using pickle::ArrayParts;

// Empty for what is not an array, or is malformed.
inline std::optional<ArrayParts> FindArrayParts(const Checkpoint& checkpoint,
                                                Ref ref) {
  return pickle::FindArrayParts(checkpoint.meanings(), ref);
}

// A numpy.dtype as a string such as "<f4" or "<M8[ns]". Empty for a record
// type.
std::optional<std::string> DTypeText(const Checkpoint& checkpoint, Ref ref);

// The value of a scalar that is a real number or a string.
std::optional<Value> ScalarValue(const Checkpoint& checkpoint, Ref dtype,
                                 Ref data);

// The elements of a small array of strings; empty for anything else.
std::optional<Value::List> StringArray(const Checkpoint& checkpoint, Ref ref,
                                       size_t max_items);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_NUMPY_VALUES_H_
