// Slices of text and spans that cannot abort.
//
// The standard library's substr(), subspan(), first() and [] end the process
// when an index is wrong, so code that handles input uses Cursor or these
// functions. tools/check_slices.py enforces that for the slicing methods.
//
// Use Slice() when a range that does not fit is an error. Use the others only
// where a shorter result still means the right thing: a check that is given too
// few bytes may pass without having seen the rest.
//
// Every result points into the argument, which must outlive it.
#ifndef TENSORGATE_BASE_SLICE_H_
#define TENSORGATE_BASE_SLICE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

namespace tensorgate {
namespace slice_internal {

// Text is viewed as a string_view, and any other sequence as a span.
template <typename Sequence>
constexpr auto View(Sequence&& sequence) {
  if constexpr (std::is_convertible_v<Sequence, std::string_view>) {
    return std::string_view(sequence);
  } else {
    return std::span(std::ranges::data(sequence), std::ranges::size(sequence));
  }
}

}  // namespace slice_internal

// A view, or a string, vector or array that is not a temporary.
template <typename Sequence>
concept Sliceable = std::ranges::contiguous_range<Sequence> &&
                    std::ranges::borrowed_range<Sequence>;

// The `length` items from `offset` on, or nullopt unless all of them are there.
template <Sliceable Sequence>
constexpr auto Slice(Sequence&& sequence, uint64_t offset, uint64_t length) {
  const auto all = slice_internal::View(sequence);
  std::optional<std::remove_const_t<decltype(all)>> part;
  if (offset <= all.size() && length <= all.size() - offset)
    part.emplace(all.data() + offset, static_cast<size_t>(length));
  return part;
}

// The first `count` items, or all of them if there are fewer.
template <Sliceable Sequence>
constexpr auto Prefix(Sequence&& sequence, uint64_t count) {
  auto all = slice_internal::View(sequence);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  return decltype(all)(all.data(), std::min<uint64_t>(count, all.size()));
}

// What follows the first `count` items, which is nothing if there are fewer.
template <Sliceable Sequence>
constexpr auto DropPrefix(Sequence&& sequence, uint64_t count) {
  auto all = slice_internal::View(sequence);
  const size_t dropped = std::min<uint64_t>(count, all.size());
  return decltype(all)(all.data() + dropped, all.size() - dropped);
}

// The last `count` items, or all of them if there are fewer.
template <Sliceable Sequence>
constexpr auto Suffix(Sequence&& sequence, uint64_t count) {
  const auto all = slice_internal::View(sequence);
  return DropPrefix(all, all.size() - std::min<uint64_t>(count, all.size()));
}

// What precedes the last `count` items, which is nothing if there are fewer.
template <Sliceable Sequence>
constexpr auto DropSuffix(Sequence&& sequence, uint64_t count) {
  const auto all = slice_internal::View(sequence);
  return Prefix(all, all.size() - std::min<uint64_t>(count, all.size()));
}

// The text before the first `delimiter`, or all of it if there is none.
constexpr std::string_view Before(std::string_view text, char delimiter) {
  return Prefix(text, text.find(delimiter));
}

// The byte at `index`, from 0 to 255, or -1 past the end like Cursor::Peek().
constexpr int ByteAt(std::span<const uint8_t> bytes, uint64_t index) {
  return index < bytes.size() ? bytes[index] : -1;
}
constexpr int ByteAt(std::string_view text, uint64_t index) {
  return index < text.size() ? static_cast<uint8_t>(text[index]) : -1;
}

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_SLICE_H_
