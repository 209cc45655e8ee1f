// Parses the arrays in GGUF metadata. An array is a u32 element type, a count
// and the elements, which may be arrays themselves.
//
// A vocabulary can have hundreds of thousands of strings, so elements are
// delimited here and decoded only when GgufValue is asked for one. Nested
// arrays are followed with an explicit stack, because the file chooses their
// depth.
#include "parsers/gguf/arrays.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/rules/gguf.h"
#include "base/slice.h"
#include "parsers/gguf/types.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for metadata arrays";

// The fewest bytes that one element can take, which bounds a plausible count.
uint64_t SmallestSize(GgufType type, const GgufEncoding& encoding) {
  if (type == GgufType::kString) return encoding.count_bytes;
  if (type == GgufType::kArray) return 4 + encoding.count_bytes;
  return FixedSize(type);
}

// Layout: u32 element type, count, elements. Strings and arrays are left
// unread.
absl::StatusOr<GgufArray> ParseArrayStart(Cursor& in,
                                          const GgufEncoding& encoding) {
  ASSIGN_OR_RETURN(const GgufType type, ParseGgufType(in, encoding));
  ASSIGN_OR_RETURN(const uint64_t count,
                   encoding.ReadCount(in, "the array's length"));
  RETURN_IF_ERROR(
      in.CheckCount(count, SmallestSize(type, encoding), "the array's length"));
  ASSIGN_OR_RETURN(
      const ByteSpan bytes,
      in.ReadBytes((CheckedU64(count) * FixedSize(type)).Saturated(),
                   "the array"));
  return GgufArray{.element_type = type, .count = count, .bytes = bytes};
}

absl::StatusOr<GgufStringRun> ParseStringRun(Cursor& in, GgufEncoding encoding,
                                             uint64_t count) {
  const ByteSpan start = in.PeekRest();
  uint64_t length_bits = 0;
  for (uint64_t i = 0; i < count; ++i) {
    ASSIGN_OR_RETURN(const std::string_view text,
                     encoding.ReadString(in, "a string in the array"));
    length_bits |= text.size();
  }
  return GgufStringRun{DropSuffix(start, in.available()), length_bits < 128};
}

class ArrayParser {
 public:
  ArrayParser(RecordReader& reader, Budget& budget, GgufArrays& arrays)
      : reader_(reader), budget_(budget), arrays_(arrays) {}
  ~ArrayParser() {
    budget_.Refund(open_.capacity() * sizeof(OpenArray) +
                   finished_.capacity() * sizeof(size_t));
  }

  absl::Status Parse() {
    do {
      RETURN_IF_ERROR(ParseNext());
      while (!open_.empty() && IsComplete(open_.back()))
        RETURN_IF_ERROR(CloseInnermost());
    } while (!open_.empty());
    return absl::OkStatus();
  }

 private:
  // An array of arrays, and where its elements so far start in finished_.
  struct OpenArray {
    size_t index;
    size_t first_finished;
  };

  absl::Status ParseNext() {
    RETURN_IF_ERROR(budget_.Check(&Limits::max_depth, open_.size() + 1,
                                  "the nesting of arrays", {reader_.offset()}));
    ASSIGN_OR_RETURN(GgufArray array, reader_.Next([&](Cursor& in) {
      return ParseArrayStart(in, arrays_.encoding);
    }));
    if (array.element_type == GgufType::kString) {
      array.first = arrays_.runs.size();
      RETURN_IF_ERROR(ParseStrings(array.count));
    }
    const size_t index = arrays_.all.size();
    RETURN_IF_ERROR(budget_.Append(arrays_.all, array, kMemory));
    if (array.element_type == GgufType::kArray) {
      return budget_.Append(open_, OpenArray{index, finished_.size()}, kMemory);
    }
    return budget_.Append(finished_, index, kMemory);
  }

  absl::Status ParseStrings(uint64_t count) {
    while (count > 0) {
      const uint64_t in_run = std::min(count, GgufStringRun::kStrings);
      ASSIGN_OR_RETURN(const GgufStringRun run, reader_.Next([&](Cursor& in) {
        return ParseStringRun(in, arrays_.encoding, in_run);
      }));
      RETURN_IF_ERROR(budget_.Append(arrays_.runs, run, kMemory));
      count -= in_run;
    }
    return absl::OkStatus();
  }

  bool IsComplete(const OpenArray& open) const {
    return finished_.size() - open.first_finished ==
           arrays_.all[open.index].count;
  }

  absl::Status CloseInnermost() {
    const OpenArray open = open_.back();
    open_.pop_back();
    arrays_.all[open.index].first = arrays_.children.size();
    for (const size_t child : DropPrefix(finished_, open.first_finished)) {
      RETURN_IF_ERROR(budget_.Append(arrays_.children, child, kMemory));
    }
    finished_.resize(open.first_finished);
    return budget_.Append(finished_, open.index, kMemory);
  }

  RecordReader& reader_;
  Budget& budget_;
  GgufArrays& arrays_;
  std::vector<OpenArray> open_;
  std::vector<size_t> finished_;
};

}  // namespace

std::span<const GgufArray> GgufArrays::Within(const GgufValue& value) const {
  if (value.type() != GgufType::kArray) return {};
  // Nested arrays follow their parent, so each array of arrays adds its
  // elements to the range.
  const auto rest = DropPrefix(all, value.array_index());
  size_t count = 1;
  for (size_t i = 0; i < count; ++i) {
    if (rest[i].element_type == GgufType::kArray) count += rest[i].count;
  }
  return Prefix(rest, count);
}

std::span<const GgufStringRun> GgufArrays::RunsOf(
    const GgufArray& array) const {
  if (array.element_type != GgufType::kString) return {};
  constexpr uint64_t kPerRun = GgufStringRun::kStrings;
  return Prefix(DropPrefix(runs, array.first),
                (array.count + kPerRun - 1) / kPerRun);
}

absl::StatusOr<GgufType> ParseGgufType(Cursor& in,
                                       const GgufEncoding& encoding) {
  const uint64_t offset = in.offset();
  ASSIGN_OR_RETURN(const uint32_t id,
                   in.Read<uint32_t>("the value type", encoding.order));
  if (id > static_cast<uint32_t>(GgufType::kFloat64)) {
    return Fault(rules::kGgufValueType,
                 absl::StrCat("expected a value type from 0 to 12, found ", id),
                 {offset});
  }
  return static_cast<GgufType>(id);
}

absl::StatusOr<size_t> ParseGgufArray(RecordReader& reader, Budget& budget,
                                      GgufArrays& arrays) {
  const size_t index = arrays.all.size();
  absl::Status parsed = ArrayParser(reader, budget, arrays).Parse();
  if (parsed.ok()) return index;
  arrays.all.resize(index);
  return parsed;
}

}  // namespace tensorgate
