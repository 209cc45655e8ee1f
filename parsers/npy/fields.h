// The fields of a structured dtype, as descr_to_dtype() in NumPy's
// numpy/lib/_format_impl.py lays them out.
#ifndef TENSORGATE_PARSERS_NPY_FIELDS_H_
#define TENSORGATE_PARSERS_NPY_FIELDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/layout.h"
#include "parsers/npy/descr.h"
#include "parsers/npy/literal.h"

namespace tensorgate {

// A field that has no fields of its own.
struct NpyField {
  // With a dot before each step, as in ".position.x".
  std::string path;
  NpyDescr descr;
  std::string descr_text;
  // In bytes from the start of the record.
  uint64_t offset = 0;
  // The axes that it has within one record. The strides are in bytes.
  Shape shape;
  Shape strides;
};

// Empty unless it is a tuple of integers.
std::optional<Shape> ToShape(const PyLiteral& literal);

// The fields without the padding between them. Empty unless `descr` is a list
// of fields in the form that np.save writes. Fails only over a limit.
absl::StatusOr<std::vector<NpyField>> FlattenFields(const PyLiteral& descr,
                                                    Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_NPY_FIELDS_H_
