// Reads a FlexBuffer ("FlatBuffers internals" in its manual) from its end.
//
//   buffer  ..., the root's value, its type, the value's width
//   type    one byte: the kind times four, plus log2 of the content's width
//   vector  count, the values, and a type for each unless the kind gives it
//   map     distance to a vector of keys and that vector's width, then a vector
//   string  count, the bytes, NUL. A blob has no NUL, and a key no count
//
// A value is a number, or the distance back to the first element of its
// content. The distance may be zero, so a vector can contain itself.

#include "parsers/flatbuffers/flexbuffer.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/tflite.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate::flatbuffers {
namespace {

// The kinds before kKey are numbers in place, or null.
enum FlexKind : uint8_t {
  kKey = 4,
  kString = 5,
  kIndirectFloat = 8,
  kMap = 9,
  kVector = 10,
  // After this come vectors of unsigned numbers, floats, keys and strings.
  kIntVector = 11,
  // After this come vectors of 2, 3 and 4 numbers, three kinds of each.
  kIntPair = 16,
  kBlob = 25,
  kBool = 26,
  kBoolVector = 36,
};

// An operator's options are two or three levels deep.
constexpr int kDeepest = 16;
constexpr uint64_t kWorkPerValue = 256;

struct Reference {
  uint64_t at;
  uint64_t width;
  uint64_t kind;
  uint64_t content_width;
};

class FlexReader {
 public:
  FlexReader(ByteSpan bytes, uint64_t offset)
      : bytes_(bytes), offset_(offset) {}

  absl::StatusOr<Reference> Root() const {
    ASSIGN_OR_RETURN(const uint64_t width, Before(bytes_.size(), 1));
    ASSIGN_OR_RETURN(const uint64_t type, Before(bytes_.size() - 1, 1));
    RETURN_IF_ERROR(Before(bytes_.size() - 2, width).status());
    return Typed(bytes_.size() - 2 - width, width, type);
  }

  absl::StatusOr<uint64_t> Content(const Reference& value) const {
    ASSIGN_OR_RETURN(const uint64_t distance,
                     Before(value.at + value.width, value.width));
    if (distance > value.at) return Outside();
    return value.at - distance;
  }

  // The count before `start`, if that many elements fit behind it.
  absl::StatusOr<uint64_t> CountAt(uint64_t start, uint64_t count_width,
                                   uint64_t element_bytes) const {
    ASSIGN_OR_RETURN(const uint64_t count, Before(start, count_width));
    RETURN_IF_ERROR(Within(start, CheckedU64(count) * element_bytes));
    return count;
  }

  // Of a vector that has passed CountAt().
  Reference Element(uint64_t start, uint64_t count, uint64_t width,
                    uint64_t index) const {
    return Typed(start + index * width, width,
                 bytes_[start + count * width + index]);
  }

  absl::StatusOr<FlexString> String(const Reference& value) const {
    ASSIGN_OR_RETURN(const uint64_t start, Content(value));
    ASSIGN_OR_RETURN(const uint64_t count,
                     CountAt(start, value.content_width, 1));
    if (ByteAt(bytes_, start + count) != 0)
      return Malformed("has a string that does not end in a NUL");
    return FlexString{Prefix(DropPrefix(bytes_, start), count),
                      offset_ + start};
  }

  absl::Status Verify(const Reference& value, int depth) const {
    RETURN_IF_ERROR(ChargeWork(kWorkPerValue));
    const uint64_t kind = value.kind;
    const uint64_t width = value.content_width;
    if (kind < kKey || kind == kBool) return absl::OkStatus();
    if (depth > kDeepest) return Malformed("is nested too deeply");
    if (kind == kString) return String(value).status();
    ASSIGN_OR_RETURN(const uint64_t start, Content(value));
    if (kind == kKey) return VerifyKey(start);
    if (kind <= kIndirectFloat) return Within(start, width);
    if (kind <= kVector) return VerifyVector(start, width, kind, depth);
    if (kind < kIntPair) {
      // FlexBuffers reads the strings of a typed vector as keys.
      const uint64_t element = std::min<uint64_t>(kind - kIntVector + 1, kKey);
      return VerifyTyped(start, width, element).status();
    }
    if (kind < kBlob) return Within(start, ((kind - kIntPair) / 3 + 2) * width);
    if (kind == kBlob) return CountAt(start, width, 1).status();
    if (kind == kBoolVector) return CountAt(start, width, width).status();
    return Malformed(absl::StrCat("has a value of the unknown kind ", kind));
  }

  absl::Status Malformed(std::string_view predicate) const {
    return Fault(rules::kFlatBufferStructure,
                 absl::StrCat("the FlexBuffer ", predicate), {offset_});
  }

 private:
  static Reference Typed(uint64_t at, uint64_t width, uint64_t type) {
    return {at, width, type / 4, uint64_t{1} << (type % 4)};
  }

  absl::Status Outside() const { return Malformed("points outside itself"); }

  absl::Status Within(uint64_t start, CheckedU64 length) const {
    return (length + start).AtMost(bytes_.size()) ? absl::OkStatus()
                                                  : Outside();
  }

  // The number of `width` bytes that ends at `end`, which is inside the buffer.
  absl::StatusOr<uint64_t> Before(uint64_t end, uint64_t width) const {
    std::array<uint8_t, sizeof(uint64_t)> number{};
    if (!std::has_single_bit(width) || width > number.size())
      return Malformed(absl::StrCat("has a number of ", width, " bytes"));
    if (width > end) return Outside();
    std::ranges::copy(Suffix(Prefix(bytes_, end), width), number.begin());
    return std::bit_cast<uint64_t>(number);
  }

  absl::Status VerifyKey(uint64_t start) const {
    const size_t length = AsText(DropPrefix(bytes_, start)).find('\0');
    return length == std::string_view::npos ? Outside() : ChargeWork(length);
  }

  // Returns the count.
  absl::StatusOr<uint64_t> VerifyTyped(uint64_t start, uint64_t width,
                                       uint64_t kind) const {
    ASSIGN_OR_RETURN(const uint64_t count, CountAt(start, width, width));
    for (uint64_t i = 0; i < count; ++i)
      RETURN_IF_ERROR(Verify({start + i * width, width, kind, 1}, 0));
    return count;
  }

  absl::Status VerifyVector(uint64_t start, uint64_t width, uint64_t kind,
                            int depth) const {
    ASSIGN_OR_RETURN(const uint64_t count, CountAt(start, width, width + 1));
    if (kind == kMap) {
      if (start < 3 * width) return Outside();
      ASSIGN_OR_RETURN(const uint64_t keys,
                       Content({start - 3 * width, width}));
      ASSIGN_OR_RETURN(const uint64_t key_count,
                       VerifyTyped(keys, *Before(start - width, width), kKey));
      if (key_count != count)
        return Malformed("has a map with more or fewer keys than values");
    }
    for (uint64_t i = 0; i < count; ++i)
      RETURN_IF_ERROR(Verify(Element(start, count, width, i), depth + 1));
    return absl::OkStatus();
  }

  ByteSpan bytes_;
  uint64_t offset_;
};

}  // namespace

absl::Status VerifyFlexBuffer(ByteSpan bytes, uint64_t offset) {
  const FlexReader reader(bytes, offset);
  ASSIGN_OR_RETURN(const Reference root, reader.Root());
  return reader.Verify(root, 0);
}

absl::StatusOr<std::vector<FlexString>> ParseFlexStrings(ByteSpan bytes,
                                                         uint64_t offset,
                                                         uint64_t count) {
  const FlexReader reader(bytes, offset);
  const auto unexpected = [&] {
    return reader.Malformed(
        absl::StrCat("is not a vector of ", count, " strings"));
  };
  ASSIGN_OR_RETURN(const Reference root, reader.Root());
  if (root.kind != kVector) return unexpected();
  const uint64_t width = root.content_width;
  ASSIGN_OR_RETURN(const uint64_t start, reader.Content(root));
  ASSIGN_OR_RETURN(const uint64_t found,
                   reader.CountAt(start, width, width + 1));
  if (found != count) return unexpected();
  std::vector<FlexString> strings;
  for (uint64_t i = 0; i < count; ++i) {
    const Reference element = reader.Element(start, count, width, i);
    if (element.kind != kString) return unexpected();
    ASSIGN_OR_RETURN(strings.emplace_back(), reader.String(element));
  }
  return strings;
}

}  // namespace tensorgate::flatbuffers
