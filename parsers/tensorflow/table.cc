// Reads the sorted table that TensorFlow took from LevelDB
// (tensorflow/tsl/lib/io/table_format.txt).
//
//   [data block]... [meta-index block] [index block] [footer]
//
//   footer  the handles of the last two blocks, zeros up to 40 bytes, a magic
//   handle  two varints: a block's offset, and its size without the trailer
//   block   entries, u32 offsets of restart points, u32 count; then a trailer
//           of a compression byte and a masked CRC32C
//   entry   varints for the bytes shared with the last key, the key's other
//           bytes and the value's; then those bytes
//
// The index block has an entry for each data block: a key that is no less than
// the block's last, and its handle.
//
// TensorFlow lists a table by walking it, and looks a key up by bisecting the
// index and the restart points. Unless all three agree, the two find different
// entries, so we refuse any table that a writer would have laid out otherwise.
#include "parsers/tensorflow/table.h"

#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/arena.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/protobuf/wire.h"
#include "parsers/tensorflow/crc.h"
#include "parsers/tensorflow/snappy.h"
#include "tensorgate/text.h"

namespace tensorgate::tensorflow {
namespace {

constexpr uint64_t kFooterBytes = 48;
constexpr uint64_t kTrailerBytes = 5;
constexpr std::string_view kMemory = "memory for the index";

struct Handle {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const {
    return (CheckedU64(offset) + size + kTrailerBytes).Saturated();
  }
};

absl::Status Malformed(std::string_view message, uint64_t offset) {
  return Fault(rules::kTensorFlowIndex, message, {offset});
}

// Inside a block that is known to be whole, running out of bytes is no sign of
// a truncated file.
absl::Status InBlock(const absl::Status& status, uint64_t offset) {
  if (RuleOf(status) != &rules::kTruncated) return status;
  return Malformed("an entry runs past the end of its block", offset);
}

absl::StatusOr<Handle> ReadHandle(Cursor& in) {
  Handle handle;
  ASSIGN_OR_RETURN(handle.offset, protobuf::ReadVarint(in));
  ASSIGN_OR_RETURN(handle.size, protobuf::ReadVarint(in));
  return handle;
}

// Replaces `key` with the next one, and gives its value.
absl::StatusOr<std::string_view> ReadEntry(Cursor& in, bool is_restart,
                                           uint64_t block_offset,
                                           std::string& key) {
  ASSIGN_OR_RETURN(const uint64_t shared, protobuf::ReadVarint(in));
  ASSIGN_OR_RETURN(const uint64_t key_bytes, protobuf::ReadVarint(in));
  ASSIGN_OR_RETURN(const uint64_t value_bytes, protobuf::ReadVarint(in));
  if (shared > (is_restart ? 0 : key.size()))
    return Malformed("a key starts with bytes that no key has", block_offset);
  ASSIGN_OR_RETURN(const std::string_view rest,
                   in.ReadString(key_bytes, "a key"));
  key.resize(shared);
  key += rest;
  RETURN_IF_ERROR(ChargeWork(key.size()));
  return in.ReadString(value_bytes, "a value");
}

absl::Status WalkBlock(ByteSpan block, uint64_t offset, VisitEntry visit) {
  ASSIGN_OR_RETURN(const uint64_t count,
                   Cursor(Suffix(block, 4)).Read<uint32_t>("a count"));
  if (count == 0 || count >= block.size() / 4)
    return Malformed("a block has no room for its restart points", offset);
  Cursor in(DropSuffix(block, 4 * (count + 1)));
  Cursor restarts(Suffix(DropSuffix(block, 4), 4 * count));
  if (in.at_end() && count == 1) return absl::OkStatus();
  std::string key;
  while (!in.at_end()) {
    Cursor ahead = restarts;
    const bool is_restart =
        !ahead.at_end() && *ahead.Read<uint32_t>("a restart") == in.offset();
    if (is_restart) {
      restarts = ahead;
    } else if (in.offset() == 0) {
      break;
    }
    ASSIGN_OR_RETURN(const std::string_view value,
                     ReadEntry(in, is_restart, offset, key));
    RETURN_IF_ERROR(visit(key, value));
  }
  if (restarts.at_end()) return absl::OkStatus();
  return Malformed("a block's restart points do not match its entries", offset);
}

class TableParser {
 public:
  TableParser(const Source& source, Budget& budget)
      : source_(source), budget_(budget) {}

  absl::Status Parse(VisitEntry visit) {
    RETURN_IF_ERROR(ReadFooter());
    RETURN_IF_ERROR(ReadBlock(meta_index_, [this](auto, auto) {
      return Malformed("the meta-index is not empty", meta_index_.offset);
    }));
    RETURN_IF_ERROR(
        ReadBlock(index_, [&](std::string_view bound, std::string_view handle) {
          return ReadDataBlock(bound, handle, visit);
        }));
    if (data_end_ == meta_index_.offset) return absl::OkStatus();
    return Malformed("these bytes belong to no block", data_end_);
  }

 private:
  absl::Status ReadFooter() {
    const uint64_t size = std::min(source_.size(), kFooterBytes);
    const uint64_t offset = source_.size() - size;
    ASSIGN_OR_RETURN(const ByteSpan footer,
                     source_.Fetch(offset, size, arena_, budget_, kMemory));
    if (size < kFooterBytes || !AsText(footer).ends_with(kTableMagic)) {
      return Fault(rules::kTruncated,
                   "the index does not end with its footer; it was cut short");
    }
    Cursor in(footer, offset);
    ASSIGN_OR_RETURN(meta_index_, ReadHandle(in));
    ASSIGN_OR_RETURN(index_, ReadHandle(in));
    if (meta_index_.end() == index_.offset && index_.end() == offset)
      return absl::OkStatus();
    return Malformed("the footer does not point at the blocks before it",
                     offset);
  }

  absl::Status ReadBlock(Handle handle, VisitEntry visit) {
    RETURN_IF_ERROR(budget_.Check(&Limits::max_header_bytes, handle.size,
                                  "the size of a block", {handle.offset}));
    ASSIGN_OR_RETURN(const ByteSpan stored,
                     source_.Fetch(handle.offset, handle.size + kTrailerBytes,
                                   arena_, budget_, kMemory));
    MaskedCrc crc;
    crc.Add(DropSuffix(stored, 4));
    RETURN_IF_ERROR(
        crc.Check(*Cursor(Suffix(stored, 4)).Read<uint32_t>("a CRC"),
                  "a block of the index", handle.offset));
    absl::StatusOr<ByteSpan> block = Prefix(stored, handle.size);
    if (const int compression = ByteAt(stored, handle.size); compression == 1) {
      block = UnpackSnappy(Cursor(*block, handle.offset), arena_, budget_);
    } else if (compression != 0) {
      return Malformed(
          absl::StrCat("a block has the unknown compression ", compression),
          handle.offset);
    }
    return InBlock(
        block.ok() ? WalkBlock(*block, handle.offset, visit) : block.status(),
        handle.offset);
  }

  absl::Status ReadDataBlock(std::string_view bound, std::string_view encoded,
                             VisitEntry visit) {
    Cursor in(AsBytes(encoded), index_.offset);
    ASSIGN_OR_RETURN(const Handle handle, ReadHandle(in));
    if (handle.offset != data_end_ || handle.end() > meta_index_.offset)
      return Malformed("the blocks do not follow each other", data_end_);
    data_end_ = handle.end();
    bool is_empty = true;
    RETURN_IF_ERROR(
        ReadBlock(handle, [&](std::string_view key, std::string_view value) {
          if ((last_key_ && key <= *last_key_) || key > bound) {
            return Malformed(
                absl::StrCat("the key ", Quote(key), " is out of order"),
                handle.offset);
          }
          last_key_ = key;
          is_empty = false;
          return visit(key, value);
        }));
    last_key_ = bound;
    if (!is_empty) return absl::OkStatus();
    return Malformed("a block has no entries", handle.offset);
  }

  const Source& source_;
  Budget& budget_;
  Arena arena_;
  Handle meta_index_;
  Handle index_;
  uint64_t data_end_ = 0;
  // Every later key must be greater.
  std::optional<std::string> last_key_;
};

}  // namespace

absl::Status ParseTable(const Source& source, Budget& budget,
                        VisitEntry visit) {
  return TableParser(source, budget).Parse(visit);
}

}  // namespace tensorgate::tensorflow
