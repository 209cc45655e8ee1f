// What a pickle says about a NumPy array, and about bytes.
#ifndef TENSORGATE_VALIDATORS_PICKLE_ARRAYS_H_
#define TENSORGATE_VALIDATORS_PICKLE_ARRAYS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/layout.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// A value that is bytes in Python. Before protocol 3 those are pickled as text.
struct PickledBytes {
  Blob blob;
  // Whether `blob` is UTF-8 that stands for one byte with each character.
  bool is_text = false;
};

// Empty if `ref` is neither bytes nor text.
std::optional<PickledBytes> FindBytes(const Meanings& meanings, Ref ref);

// What every way of pickling an array says about it.
struct ArrayParts {
  Ref dtype;
  Ref shape;
  bool fortran_order = false;
  // Bytes, or a list of objects.
  Ref data;
  // If not None, the array is the one described so far with its axes permuted.
  Ref axis_order;
};

// Empty for what is not an array, or is malformed.
std::optional<ArrayParts> FindArrayParts(const Meanings& meanings, Ref ref);

// Empty unless `ref` is a short tuple or list of sizes.
std::optional<Shape> FindShape(const Graph& graph, Ref ref);

struct RecordField {
  std::string_view name;
  // Of the elements, if the field is itself an array of shape `shape`.
  const ArrayDType* type = nullptr;
  Shape shape;
  uint64_t offset = 0;
};

// The fields of a dtype, in order. Empty unless it is a record of a few.
std::vector<RecordField> FindFields(const Meanings& meanings, Ref dtype);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ARRAYS_H_
