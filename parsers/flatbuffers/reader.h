// Reads a FlatBuffer from a Source ("FlatBuffers internals" in its manual).
//
//   file    u32 offset of the root table, four bytes that name the schema, ...
//   table   i32 distance back to its vtable, then its fields
//   vtable  u16 own size, u16 table's size, a u16 place for each slot (0: none)
//   vector  u32 count, then the elements. A string is one with a NUL after it
//
// A field that is not a number holds a u32 distance forwards to its value.
// Offsets cannot form a cycle, but any number of them may lead to one value, so
// every read is charged as work.
#ifndef TENSORGATE_PARSERS_FLATBUFFERS_READER_H_
#define TENSORGATE_PARSERS_FLATBUFFERS_READER_H_

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate::flatbuffers {

// An absent table has no slots, so each of its fields has its default.
struct Table {
  uint64_t offset = 0;
  uint64_t vtable = 0;
  uint32_t slots = 0;

  bool is_present() const { return offset != 0; }
};

// Elements that are known to lie inside the file. An absent vector has none.
struct Vector {
  uint64_t offset = 0;
  uint64_t count = 0;
  uint32_t width = 1;

  bool is_present() const { return offset != 0; }
};

// The first fault is kept, and every read after it gives zero or an absent
// value. So a caller asks for status() once, before it uses what it has read.
// Only the pages that are touched are read, and a fixed number are kept.
class Reader {
 public:
  explicit Reader(const Source& source) : source_(source) {}

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  // Keeps a caller's fault like one of the reader's own. Ignores success.
  void Update(const absl::Status& status) { status_.Update(status); }

  // The end of the last thing that was read or found to be in the file.
  uint64_t extent() const { return extent_; }

  // Whether the file has these bytes. If not, `what` is truncated.
  bool Reach(uint64_t offset, uint64_t length, std::string_view what);
  // Leaves `out` as it is after a fault.
  void Copy(uint64_t offset, MutableByteSpan out, std::string_view what);

  template <typename T>
  T Read(uint64_t offset, std::string_view what = "a field") {
    std::array<uint8_t, sizeof(T)> bytes{};
    Copy(offset, bytes, what);
    return std::bit_cast<T>(bytes);
  }

  Table Root() { return TableAt(Follow(0)); }

  // Zero if the table lacks the field.
  uint64_t FieldOffset(const Table& table, uint32_t slot);

  template <typename T>
  T Scalar(const Table& table, uint32_t slot) {
    const uint64_t offset = FieldOffset(table, slot);
    return offset == 0 ? T{} : Read<T>(offset);
  }
  Table TableIn(const Table& table, uint32_t slot);
  Vector VectorIn(const Table& table, uint32_t slot, uint32_t width);
  Vector TablesIn(const Table& table, uint32_t slot) {
    return VectorIn(table, slot, sizeof(uint32_t));
  }
  Vector StringIn(const Table& table, uint32_t slot);

  // For these, `index` is less than the vector's count.
  Table TableOf(const Vector& tables, uint64_t index) {
    return TableAt(Follow(tables.offset + index * tables.width));
  }
  // An element of up to eight bytes, with zeros above it.
  uint64_t Unsigned(const Vector& vector, uint64_t index);

  // The caller has paid for the memory.
  std::string Text(const Vector& bytes);

 private:
  static constexpr uint64_t kPageBytes = 2 << 10;
  static constexpr uint64_t kPages = 256;

  uint64_t Follow(uint64_t offset);
  Table TableAt(uint64_t offset);
  ByteSpan Page(uint64_t number);

  const Source& source_;
  absl::Status status_;
  uint64_t extent_ = 0;
  Buffer cache_;
  // One more than the number of the page in each place; zero for none.
  std::array<uint64_t, kPages> held_{};
};

}  // namespace tensorgate::flatbuffers

#endif  // TENSORGATE_PARSERS_FLATBUFFERS_READER_H_
