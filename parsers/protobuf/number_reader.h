#ifndef TENSORGATE_PARSERS_PROTOBUF_NUMBER_READER_H_
#define TENSORGATE_PARSERS_PROTOBUF_NUMBER_READER_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/record_reader.h"
#include "base/source.h"
#include "parsers/protobuf/document.h"

namespace tensorgate::protobuf {

// Streams the numbers of a repeated payload field, packed, tagged or a mix of
// both, in bounded memory.
class NumberReader {
 public:
  // `first` is the field's first stretch in `source`, or null for none.
  NumberReader(const Source& source, const Field* first)
      : source_(source), next_(first) {}

  // Fills `out` with the bits of the next numbers, or fails.
  absl::Status Read(std::span<uint64_t> out);

 private:
  absl::Status OpenNextStretch();
  absl::StatusOr<size_t> ReadSome(Cursor& in, std::span<uint64_t> out) const;

  const Source& source_;
  const Field* next_;
  const Field* stretch_ = nullptr;
  uint64_t left_ = 0;
  // Only the reader's window is charged, and a number is never long.
  Budget budget_{Limits()};
  std::optional<RecordReader> in_;
};

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_NUMBER_READER_H_
