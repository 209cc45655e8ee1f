// Octave tries these formats after HDF5 (libinterp/corefcn/load-save.cc):
//
//   gzip              any of the others, compressed
//   its own binary    starts with "Octave-1-"
//   MAT, version 4    holds only matrices
//   MAT, version 5    has "IM" or "MI" at byte 126
//   its own text      has "# name" and then "# type", among any other bytes
//   a table of text   holds only numbers
#include "loaders/hdf5/octave_formats.h"

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/ambient.h"
#include "base/one_of.h"
#include "base/slice.h"

namespace tensorgate::hdf5 {
namespace {

// A keyword follows a "#" or "%", any blanks, and at most one other byte, which
// extract_keyword() in ls-oct-text.cc drops.
class KeywordSearch {
 public:
  // Whether both keywords have been seen by the end of `text`.
  bool Continue(std::string_view text) {
    for (const char c : text) {
      const bool was_in_marks = is_in_marks_;
      is_in_marks_ =
          c == '#' || c == '%' || (was_in_marks && (c == ' ' || c == '\t'));
      may_start_ = may_start_ << 1 | (is_in_marks_ || was_in_marks ? 1 : 0);
      last_four_ = last_four_ << 8 | static_cast<uint8_t>(c);
      if (last_four_ != (has_name_ ? kType : kName) || (may_start_ & 16) == 0)
        continue;
      if (has_name_) return true;
      has_name_ = true;
    }
    return false;
  }

 private:
  static constexpr uint32_t kName = 'n' << 24 | 'a' << 16 | 'm' << 8 | 'e';
  static constexpr uint32_t kType = 't' << 24 | 'y' << 16 | 'p' << 8 | 'e';

  bool is_in_marks_ = false;
  bool has_name_ = false;
  // Bit n says whether a keyword may start n bytes before the next byte.
  uint32_t may_start_ = 0;
  uint32_t last_four_ = 0;
};

bool MayBeOctaveText(const Source& source) {
  std::vector<uint8_t> buffer(64 << 10);
  KeywordSearch search;
  for (uint64_t at = 0; at < source.size(); at += buffer.size()) {
    const absl::StatusOr<ByteSpan> piece = source.ReadUpTo(at, buffer);
    if (!piece.ok() || search.Continue(AsText(*piece))) return true;
  }
  return false;
}

}  // namespace

bool MayHoldOctaveValues(ByteSpan head, const Source& source) {
  const std::string_view start = AsText(head);
  if (start.starts_with("\x1F\x8B") || start.starts_with("Octave-1-") ||
      IsOneOf(Prefix(DropPrefix(start, 126), 2), {"IM", "MI"}))
    return true;
  bool may_be_text = true;
  KeepingBytes(false, [&] { may_be_text = MayBeOctaveText(source); });
  return may_be_text;
}

}  // namespace tensorgate::hdf5
