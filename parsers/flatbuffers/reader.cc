#include "parsers/flatbuffers/reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/tflite.h"
#include "base/slice.h"
#include "base/work.h"

namespace tensorgate::flatbuffers {
namespace {

// Reading a number from the cache takes about as long as copying this much.
constexpr uint64_t kWorkPerCopy = 32;
constexpr uint64_t kVtableHeaderBytes = 4;

absl::Status Malformed(std::string_view message, uint64_t offset) {
  return Fault(rules::kFlatBufferStructure, message, {offset});
}

}  // namespace

bool Reader::Reach(uint64_t offset, uint64_t length, std::string_view what) {
  if (!ok()) return false;
  const uint64_t end = (CheckedU64(offset) + length).Saturated();
  if (end > source_.size()) {
    Update(Truncated(what, end - source_.size(),
                     {std::min(offset, source_.size())}));
    return false;
  }
  extent_ = std::max(extent_, end);
  return true;
}

ByteSpan Reader::Page(uint64_t number) {
  if (cache_.size() == 0) {
    absl::StatusOr<Buffer> cache =
        Buffer::Allocate(std::min(source_.size(), kPages * kPageBytes));
    Update(cache.status());
    cache_ = std::move(cache).value_or(Buffer());
  }
  const uint64_t place = number % kPages;
  const uint64_t start = number * kPageBytes;
  const MutableByteSpan page =
      Prefix(DropPrefix(cache_.bytes(), place * kPageBytes),
             std::min(kPageBytes, source_.size() - start));
  if (std::exchange(held_[place], number + 1) != number + 1)
    Update(source_.ReadAt(start, page));
  return ok() ? page : ByteSpan();
}

void Reader::Copy(uint64_t offset, MutableByteSpan out, std::string_view what) {
  if (!Reach(offset, out.size(), what)) return;
  Update(ChargeWork(kWorkPerCopy + out.size()));
  while (!out.empty() && ok()) {
    const ByteSpan piece = Prefix(
        DropPrefix(Page(offset / kPageBytes), offset % kPageBytes), out.size());
    std::ranges::copy(piece, out.begin());
    offset += piece.size();
    out = DropPrefix(out, piece.size());
  }
}

uint64_t Reader::Follow(uint64_t offset) {
  if (offset % sizeof(uint32_t) != 0) {
    // FlatBuffers' verifier refuses it, and some processors fault on it.
    Update(Malformed("an offset is not aligned", offset));
  }
  const auto distance = Read<int32_t>(offset, "an offset");
  if (distance > 0) return offset + static_cast<uint64_t>(distance);
  if (ok()) Update(Malformed("an offset does not lead forwards", offset));
  return 0;
}

Table Reader::TableAt(uint64_t offset) {
  const int64_t vtable =
      static_cast<int64_t>(offset) - Read<int32_t>(offset, "a table");
  if (vtable < 0)
    Update(Malformed("a table's vtable lies before the file", offset));
  const auto start = static_cast<uint64_t>(vtable);
  const uint64_t bytes = Read<uint16_t>(start, "a vtable");
  if (!Reach(start, bytes, "a vtable")) return {};
  if (bytes < kVtableHeaderBytes || bytes % sizeof(uint16_t) != 0) {
    Update(Malformed(absl::StrCat("a vtable cannot have the size ", bytes),
                     start));
    return {};
  }
  return {offset, start,
          static_cast<uint32_t>((bytes - kVtableHeaderBytes) / 2)};
}

uint64_t Reader::FieldOffset(const Table& table, uint32_t slot) {
  if (slot >= table.slots) return 0;
  const auto place = Read<uint16_t>(table.vtable + kVtableHeaderBytes +
                                    slot * sizeof(uint16_t));
  return place == 0 ? 0 : table.offset + place;
}

Table Reader::TableIn(const Table& table, uint32_t slot) {
  const uint64_t field = FieldOffset(table, slot);
  return field == 0 ? Table() : TableAt(Follow(field));
}

Vector Reader::VectorIn(const Table& table, uint32_t slot, uint32_t width) {
  const uint64_t field = FieldOffset(table, slot);
  if (field == 0) return {};
  const uint64_t start = Follow(field);
  const Vector vector{start + sizeof(uint32_t),
                      Read<uint32_t>(start, "a vector"), width};
  return Reach(vector.offset, vector.count * width, "a vector") ? vector
                                                                : Vector();
}

Vector Reader::StringIn(const Table& table, uint32_t slot) {
  const Vector text = VectorIn(table, slot, 1);
  if (text.is_present() &&
      Read<uint8_t>(text.offset + text.count, "a string") != 0)
    Update(Malformed("a string does not end in a NUL", text.offset));
  return text;
}

uint64_t Reader::Unsigned(const Vector& vector, uint64_t index) {
  std::array<uint8_t, sizeof(uint64_t)> bytes{};
  Copy(vector.offset + index * vector.width, Prefix(bytes, vector.width),
       "a vector");
  return std::bit_cast<uint64_t>(bytes);
}

std::string Reader::Text(const Vector& bytes) {
  std::string text(ok() ? bytes.count : 0, '\0');
  Copy(bytes.offset, {reinterpret_cast<uint8_t*>(text.data()), text.size()},
       "a string");
  return text;
}

}  // namespace tensorgate::flatbuffers
