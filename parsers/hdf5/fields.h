#ifndef TENSORGATE_PARSERS_HDF5_FIELDS_H_
#define TENSORGATE_PARSERS_HDF5_FIELDS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "base/cursor.h"
#include "tensorgate/buffer.h"

namespace tensorgate::hdf5 {

// The `hdf5-structure` fault.
[[gnu::cold]] absl::Status Malformed(std::string_view message, uint64_t offset);
// The `hdf5-feature` fault. `feature` reads like "a version 2 object header".
[[gnu::cold]] absl::Status NotRead(std::string_view feature, uint64_t offset);

// Reads the little-endian fields of a record whose length is known. Past its
// end every field is zero or empty, and Check() fails.
class Fields {
 public:
  Fields(ByteSpan bytes, uint64_t offset)
      : in_(bytes, offset), start_(offset) {}

  // Offsets in the file, of the record and of the next field.
  uint64_t start() const { return start_; }
  uint64_t offset() const { return in_.offset(); }
  uint64_t remaining() const { return in_.remaining(); }
  bool is_short() const { return is_short_; }

  // `width` is at most eight.
  uint64_t Number(uint64_t width);
  uint8_t U8() { return static_cast<uint8_t>(Number(1)); }
  uint16_t U16() { return static_cast<uint16_t>(Number(2)); }
  uint32_t U32() { return static_cast<uint32_t>(Number(4)); }
  uint64_t U64() { return Number(8); }

  ByteSpan Bytes(uint64_t length);
  std::string_view Text(uint64_t length) { return AsText(Bytes(length)); }
  // The text before the next NUL, which is consumed too.
  std::string_view TerminatedText();
  // A nested record.
  Fields Part(uint64_t length);
  void Skip(uint64_t length) { Bytes(length); }
  // Skips what pads a field of `length` bytes to a multiple of eight.
  void SkipPadding(uint64_t length) { Skip((8 - length % 8) % 8); }

  // `record` reads like "the layout message".
  absl::Status Check(std::string_view record) const;

 private:
  Cursor in_;
  uint64_t start_;
  bool is_short_ = false;
};

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_FIELDS_H_
