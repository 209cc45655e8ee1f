#ifndef TENSORGATE_BASE_RECORD_READER_H_
#define TENSORGATE_BASE_RECORD_READER_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "base/source.h"
#include "base/status_macros.h"

namespace tensorgate {

// Feeds a parser one record at a time, for metadata whose length is not
// declared. Only a record that crosses the window's edge is parsed again, and
// payloads are skipped unread.
class RecordReader {
 public:
  // Reads [begin, end) of `source`. With an arena, what a parser returns stays
  // valid as long as the arena; without one, until the next call to Next().
  RecordReader(const Source& source, uint64_t begin, uint64_t end,
               Budget& budget, Arena* arena = nullptr)
      : source_(&source),
        budget_(budget),
        arena_(arena),
        offset_(begin),
        end_(end) {}
  // Reads bytes that are in memory already, and copies none.
  RecordReader(ByteSpan bytes, Budget& budget)
      : budget_(budget), window_(bytes), end_(bytes.size()) {}
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader() { budget_.Refund(scratch_.size()); }

  uint64_t offset() const { return offset_; }
  uint64_t remaining() const { return end_ - offset_; }

  // Calls `parse(Cursor&)`, which returns a Status or a StatusOr, and moves
  // past what it consumed. It is called again after "need more", so it must
  // change nothing before its last read.
  template <typename Parse>
  std::invoke_result_t<Parse, Cursor&> Next(Parse parse) {
    while (true) {
      Cursor cursor = Window();
      auto result = parse(cursor);
      if (result.ok()) [[likely]] {
        MoveTo(cursor);
        return result;
      }
      const std::optional<uint64_t> needed = NeededOffset(StatusOf(result));
      if (!needed) return result;
      RETURN_IF_ERROR(Refill(*needed));
    }
  }

  // For a shortcut past Next(): a cursor over what has been read already, and
  // the way to go on from where that cursor has got to.
  Cursor Window() const { return {window_, offset_, end_}; }
  void MoveTo(const Cursor& cursor) {
    window_ = cursor.PeekRest();
    offset_ = cursor.offset();
  }

  // Spares Next() a "need more", which is slow to make.
  absl::Status RefillIfEmpty() {
    return window_.empty() && offset_ < end_ ? Refill(offset_)
                                             : absl::OkStatus();
  }

  absl::Status Skip(uint64_t length, std::string_view what);

 private:
  static absl::Status StatusOf(const absl::Status& status) { return status; }
  template <typename T>
  static const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
    return result.status();
  }

  // Makes the window reach from offset_ to at least `needed`.
  absl::Status Refill(uint64_t needed);

  static constexpr uint64_t kFirstWindow = 512;
  static constexpr uint64_t kLargestWindow = 2 << 20;

  // Null if the window has all the bytes.
  const Source* source_ = nullptr;
  Budget& budget_;
  Arena* arena_ = nullptr;
  Buffer scratch_;
  ByteSpan window_;  // Starts at offset_.
  uint64_t offset_ = 0;
  uint64_t end_;
  uint64_t next_window_ = kFirstWindow;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_RECORD_READER_H_
