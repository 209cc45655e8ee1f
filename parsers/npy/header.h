// The header of an .npy file, versions 1.0 to 3.0.
#ifndef TENSORGATE_PARSERS_NPY_HEADER_H_
#define TENSORGATE_PARSERS_NPY_HEADER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "base/layout.h"
#include "parsers/npy/descr.h"
#include "parsers/npy/fields.h"

namespace tensorgate {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr uint64_t kNpyLongestPrefix = 12;

// Reads the magic, the version and the length of the dictionary that follows,
// which the rest of the input must be able to hold.
absl::StatusOr<uint64_t> ParseNpyPrefix(Cursor& in);

struct NpyHeader {
  // Empty if the dtype is unknown, in which case the data's size is unknown
  // too.
  std::optional<NpyDescr> descr;
  // The dtype string; empty for a structured dtype.
  std::string descr_text;
  bool fortran_order = false;
  Shape shape;
  // Those of a structured dtype without objects; see FlattenFields().
  std::vector<NpyField> fields;
};

// `in` covers exactly the dictionary.
absl::StatusOr<NpyHeader> ParseNpyDictionary(Cursor in, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_NPY_HEADER_H_
