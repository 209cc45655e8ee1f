#include "base/source.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate {
namespace {

absl::Status CheckRange(uint64_t offset, uint64_t length, uint64_t size,
                        std::string_view what) {
  const CheckedU64 end = CheckedU64(offset) + length;
  if (end.AtMost(size)) return absl::OkStatus();
  return Truncated(what, end.Saturated() - size, {offset});
}

}  // namespace

absl::Status Source::ReadAt(uint64_t offset, MutableByteSpan out) const {
  RETURN_IF_ERROR(CheckRange(offset, out.size(), size(), "the data"));
  return out.empty() ? absl::OkStatus() : ReadRange(offset, out);
}

absl::StatusOr<ByteSpan> Source::ReadUpTo(uint64_t offset,
                                          MutableByteSpan buffer) const {
  buffer = Prefix(buffer, size() - std::min(offset, size()));
  RETURN_IF_ERROR(ReadAt(offset, buffer));
  return buffer;
}

absl::StatusOr<ByteSpan> Source::Fetch(uint64_t offset, uint64_t length,
                                       Arena& arena, Budget& budget,
                                       std::string_view what) const {
  RETURN_IF_ERROR(CheckRange(offset, length, size(), what));
  ASSIGN_OR_RETURN(const MutableByteSpan bytes,
                   arena.Allocate(length, budget, what));
  RETURN_IF_ERROR(ReadAt(offset, bytes));
  return bytes;
}

absl::StatusOr<ByteSpan> Source::FetchText(Arena& arena, Budget& budget,
                                           std::string_view what) const {
  RETURN_IF_ERROR(budget.Check(&Limits::max_header_bytes, size(),
                               absl::StrCat("the size of ", what)));
  return Fetch(0, size(), arena, budget, what);
}

std::shared_ptr<const Source> MemorySource::Owning(Buffer buffer) {
  auto owner = std::make_shared<const Buffer>(std::move(buffer));
  return std::make_shared<MemorySource>(owner->bytes(), owner);
}

absl::Status MemorySource::ReadRange(uint64_t offset,
                                     MutableByteSpan out) const {
  RETURN_IF_ERROR(ChargeWork(out.size() + kWorkPerRead));
  std::memcpy(out.data(), bytes_.subspan(offset, out.size()).data(),
              out.size());
  return absl::OkStatus();
}

std::optional<Buffer> SliceSource::Map(uint64_t offset, uint64_t length) const {
  // Callers judge a view's alignment by its offset in this source.
  constexpr uint64_t kWidestElement = 16;
  if (offset_ % kWidestElement != 0) return std::nullopt;
  return whole_->Map(offset_ + offset, length);
}

void SliceSource::Prefetch(std::span<const ByteRange> ranges) const {
  std::vector<ByteRange> moved;
  for (const auto [offset, length] : ranges) {
    if (offset >= size_) break;
    moved.push_back({(CheckedU64(offset_) + offset).Saturated(),
                     std::min(length, size_ - offset)});
  }
  whole_->Prefetch(moved);
}

absl::Status SliceSource::ReadRange(uint64_t offset,
                                    MutableByteSpan out) const {
  return whole_->ReadAt((CheckedU64(offset_) + offset).Saturated(), out);
}

}  // namespace tensorgate
