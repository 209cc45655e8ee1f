#include "parsers/safetensors/compact_entry.h"

#include <algorithm>
#include <string_view>

#include "base/slice.h"

namespace tensorgate::safetensors {
namespace {

[[gnu::always_inline]] inline bool ReadNumber(Cursor& in, uint64_t& value) {
  // Any 19 digits fit in 64 bits. A longer number may wrap, but is refused
  // below.
  constexpr size_t kSafeDigits = 19;
  uint64_t sum = 0;
  const std::string_view digits = in.TakeWhile([&sum](uint8_t c) {
    if (c < '0' || c > '9') return false;
    sum = sum * 10 + (c - '0');
    return true;
  });
  value = sum;
  return digits.size() == 1 ||
         (!digits.empty() && digits.size() <= kSafeDigits &&
          ByteAt(digits, 0) != '0');
}

[[gnu::always_inline]] inline bool ReadFields(Cursor& in, uint64_t max_rank,
                                              Entry& entry) {
  if (!in.Consume(R"({"dtype":")")) return false;
  entry.dtype = in.TakeWhile([](uint8_t c) { return c >= '0' && c != '\\'; });
  if (!in.Consume(R"(","shape":[)")) return false;
  do {
    if (entry.shape.size() == max_rank ||
        !ReadNumber(in, entry.shape.emplace_back()))
      return false;
  } while (in.Consume(','));
  return in.Consume(R"(],"data_offsets":[)") && ReadNumber(in, entry.begin) &&
         in.Consume(',') && ReadNumber(in, entry.end) && in.Consume("]}");
}

}  // namespace

bool ReadCompactEntry(Cursor& in, uint64_t max_rank, Entry& entry) {
  Cursor ahead = in;
  // A shape beyond kInlineRank allocates memory. It is left to the JSON
  // reader's path, which charges the budget for that.
  if (!ReadFields(ahead, std::min<uint64_t>(max_rank, kInlineRank), entry)) {
    entry.shape.clear();
    return false;
  }
  in = ahead;
  return true;
}

}  // namespace tensorgate::safetensors
