#ifndef TENSORGATE_PARSERS_ZIP_FIXED_RECORD_H_
#define TENSORGATE_PARSERS_ZIP_FIXED_RECORD_H_

#include <cstring>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/status_macros.h"

namespace tensorgate {

// Reads the fixed part of a ZIP record: Fields::kSignature, then the packed
// little-endian struct `Fields`.
template <typename Fields>
absl::StatusOr<Fields> ReadZipRecord(Cursor& in, std::string_view what) {
  static_assert(alignof(Fields) == 1);
  if (!in.Consume(Fields::kSignature)) {
    return Fault(rules::kZipStructure,
                 absl::StrCat("expected ", what, ", found other bytes"),
                 {in.offset()});
  }
  ASSIGN_OR_RETURN(const ByteSpan bytes, in.ReadBytes(sizeof(Fields), what));
  Fields fields{};
  std::memcpy(&fields, bytes.data(), sizeof(Fields));
  return fields;
}

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_ZIP_FIXED_RECORD_H_
