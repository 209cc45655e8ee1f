#ifndef TENSORGATE_PARSERS_HDF5_DATATYPE_H_
#define TENSORGATE_PARSERS_HDF5_DATATYPE_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "parsers/hdf5/fields.h"
#include "tensorgate/dtype.h"

namespace tensorgate::hdf5 {

// What fills the rest of a string of fixed length, in the file's numbering.
enum class Padding : uint8_t { kTerminated, kZeros, kSpaces };

// The type of a dataset's or an attribute's elements.
struct Datatype {
  enum class Kind : uint8_t {
    kNumber,
    kFixedString,
    kVariableString,
    // Bytes without a meaning, as NumPy's "V2".
    kOpaque,
    kOther,
  };

  bool is_string() const {
    return kind == Kind::kFixedString || kind == Kind::kVariableString;
  }

  Kind kind = Kind::kOther;
  // Of one element in the file. Never zero.
  uint32_t size = 0;
  // For a number.
  DType dtype = DType::kUnknown;
  bool big_endian = false;
  Padding padding = Padding::kTerminated;
  // For kOther: a sequence of single characters, which is stored like a string
  // of variable length.
  bool is_characters = false;
  // For messages, such as "compound".
  std::string_view class_name;
};

// A type that is not understood in every field is kOther.
absl::StatusOr<Datatype> ParseDatatype(Fields in);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_DATATYPE_H_
