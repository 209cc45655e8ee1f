// Snappy's raw format, in which versions before TensorFlow 1.2 could write the
// blocks of an index. A varint gives the unpacked length. Elements follow, each
// with a tag whose low two bits say what it is:
//
//   0  literal bytes; a length above 60 follows in one to four bytes
//   1  a copy of 4 to 11 earlier bytes, with an 11-bit distance
//   2  a copy of up to 64, with a 16-bit distance
//   3  the same, with a 32-bit distance
#include "parsers/tensorflow/snappy.h"

#include <algorithm>
#include <cstring>

#include "base/fault.h"
#include "base/rules/tensorflow.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::tensorflow {
namespace {

// A copy of 64 bytes takes three.
constexpr uint64_t kHighestRatio = 22;

struct Element {
  uint64_t length = 0;
  uint64_t distance = 0;
  bool is_literal = false;
};

absl::StatusOr<uint64_t> ReadNumber(Cursor& in, uint64_t width) {
  ASSIGN_OR_RETURN(const ByteSpan bytes, in.ReadBytes(width, "a number"));
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

absl::StatusOr<Element> ReadElement(Cursor& in) {
  ASSIGN_OR_RETURN(const uint64_t tag, ReadNumber(in, 1));
  const uint64_t kind = tag & 3;
  uint64_t upper = tag >> 2;
  if (kind == 0) {
    if (upper >= 60) {
      ASSIGN_OR_RETURN(upper, ReadNumber(in, upper - 59));
    }
    return Element{.length = upper + 1, .is_literal = true};
  }
  ASSIGN_OR_RETURN(const uint64_t distance,
                   ReadNumber(in, kind == 3 ? 4 : kind));
  if (kind == 1) return Element{4 + (upper & 7), (upper >> 3) << 8 | distance};
  return Element{upper + 1, distance};
}

}  // namespace

absl::StatusOr<ByteSpan> UnpackSnappy(Cursor in, Arena& arena, Budget& budget) {
  const auto damaged = [&in] {
    return Fault(rules::kTensorFlowIndex, "a compressed block is damaged",
                 {in.offset()});
  };
  ASSIGN_OR_RETURN(const uint64_t size, protobuf::ReadVarint(in));
  if (size / kHighestRatio > in.remaining()) return damaged();
  ASSIGN_OR_RETURN(const MutableByteSpan out,
                   arena.Allocate(size, budget, "memory for the index"));
  uint64_t done = 0;
  while (!in.at_end()) {
    ASSIGN_OR_RETURN(const Element element, ReadElement(in));
    if (element.length > size - done) return damaged();
    if (element.is_literal) {
      ASSIGN_OR_RETURN(const ByteSpan bytes,
                       in.ReadBytes(element.length, "a literal"));
      std::ranges::copy(bytes, DropPrefix(out, done).begin());
      done += element.length;
      continue;
    }
    if (element.distance == 0 || element.distance > done) return damaged();
    // The copy may overlap what it writes.
    for (const uint64_t end = done + element.length; done < end; ++done)
      out[done] = out[done - element.distance];
  }
  if (done != size) return damaged();
  return out;
}

}  // namespace tensorgate::tensorflow
