#include "parsers/hdf5/fields.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/hdf5.h"
#include "base/slice.h"

namespace tensorgate::hdf5 {

absl::Status Malformed(std::string_view message, uint64_t offset) {
  return Fault(rules::kHdf5Structure, message, {offset});
}

absl::Status NotRead(std::string_view feature, uint64_t offset) {
  return Fault(rules::kHdf5Feature,
               absl::StrCat("tensorgate does not read ", feature), {offset});
}

ByteSpan Fields::Bytes(uint64_t length) {
  is_short_ |= length > in_.remaining();
  if (is_short_) return {};
  return *in_.ReadBytes(length, "a field");
}

uint64_t Fields::Number(uint64_t width) {
  uint64_t number = 0;
  int shift = 0;
  for (const uint8_t byte : Bytes(width)) {
    number |= uint64_t{byte} << shift;
    shift += 8;
  }
  return number;
}

std::string_view Fields::TerminatedText() {
  const std::string_view text = Before(AsText(in_.PeekRest()), '\0');
  Skip(text.size() + 1);
  return text;
}

Fields Fields::Part(uint64_t length) {
  const uint64_t start = offset();
  return {Bytes(length), start};
}

absl::Status Fields::Check(std::string_view record) const {
  if (!is_short_) return absl::OkStatus();
  return Malformed(absl::StrCat(record, " is too short for its fields"),
                   start_);
}

}  // namespace tensorgate::hdf5
