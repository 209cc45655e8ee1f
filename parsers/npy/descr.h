#ifndef TENSORGATE_PARSERS_NPY_DESCR_H_
#define TENSORGATE_PARSERS_NPY_DESCR_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "tensorgate/dtype.h"

namespace tensorgate {

// What a NumPy dtype says about one element.
struct NpyDescr {
  // kUnknown for what is no tensor type: text, dates, records, long doubles.
  DType dtype = DType::kUnknown;
  bool big_endian = false;
  // The elements are or hold Python objects, so the array is stored pickled.
  bool has_objects = false;
  uint64_t item_bytes = 0;
  // 'U' for UTF-32 text, 'S' for a string of bytes, and otherwise zero.
  char kind = 0;

  bool is_text() const { return kind != 0; }
};

// Reads a dtype string such as "<f4", "|b1", "f8", "<U12", "<M8[ns]", "|O" or
// "float32". Without a byte order it is little-endian. Empty for any other
// text, and for codes whose size depends on the platform ("l", "int").
std::optional<NpyDescr> ParseNpyDescr(std::string_view text);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_NPY_DESCR_H_
