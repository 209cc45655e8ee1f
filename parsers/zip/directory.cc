#include "parsers/zip/directory.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for the ZIP directory";
// Reading over a payload this short is cheaper than another system call.
constexpr uint64_t kLongestSkip = 8 << 10;
constexpr uint64_t kUsualHeaderBytes = 512;

}  // namespace

std::string ZipMember::label() const {
  return absl::StrCat("member ", Quote(name));
}

bool StartsLikeZip(ByteSpan head) {
  return AsText(head).starts_with("PK\3\4") ||
         AsText(head).starts_with("PK\5\6");
}

bool MayEndInZip(const Source& source) {
  return RuleOf(ReadZipEnd(source).status()) != &rules::kTruncated;
}

bool MayEndInZipOfOne(const Source& source) {
  const absl::StatusOr<ZipEnd> end = ReadZipEnd(source);
  if (!end.ok()) return RuleOf(end.status()) != &rules::kTruncated;
  const ZipDirectoryClaim& directory = end->directory();
  constexpr size_t kFixedBytes = kZipCentralHeaderBytes;
  constexpr size_t kLengthsAt = 28;
  if (directory.size < kFixedBytes || directory.size > directory.declared_at)
    return false;
  std::array<uint8_t, kFixedBytes> header;
  if (!source.ReadAt(directory.declared_at - directory.size, header).ok())
    return true;
  // Those of the name, the extra fields and the comment.
  Cursor lengths(DropPrefix(ByteSpan(header), kLengthsAt));
  uint64_t length = kFixedBytes;
  for (int field = 0; field < 3; ++field)
    length += lengths.Read<uint16_t>("a length").value_or(0);
  return AsText(header).starts_with("PK\1\2") && length >= directory.size;
}

absl::StatusOr<ZipEnd> ReadZipEnd(const Source& source) {
  const uint64_t length = std::min(source.size(), kZipTailBytes);
  const uint64_t start = source.size() - length;
  ASSIGN_OR_RETURN(Buffer tail, Buffer::Allocate(length));
  RETURN_IF_ERROR(source.ReadAt(start, tail.bytes()));
  return ParseZipEnd(Cursor(tail.bytes(), start));
}

absl::StatusOr<uint64_t> ReadZipCentralHeaders(
    const Source& source, const ZipDirectoryClaim& directory, Arena& arena,
    Budget& budget, LargeVector<ZipMember>& members) {
  ASSIGN_OR_RETURN(
      const ByteSpan bytes,
      source.Fetch(directory.offset, directory.size, arena, budget, kMemory));
  RETURN_IF_ERROR(budget.Charge(
      CheckedU64(directory.entries) * (sizeof(ZipMember) + sizeof(ZipMember*)),
      kMemory));
  members.reserve(directory.entries);
  Cursor in(bytes, directory.offset);
  while (members.size() < directory.entries) {
    const absl::StatusOr<ZipCentralHeader> header = ParseZipCentralHeader(in);
    if (absl::IsOutOfRange(header.status())) {
      return Fault(rules::kZipStructure,
                   "a central header runs past the directory's end",
                   {in.offset()});
    }
    RETURN_IF_ERROR(header.status());
    members.push_back({*header});
  }
  return in.offset();
}

absl::StatusOr<uint64_t> FindZipData(const Source& source,
                                     uint64_t header_offset) {
  std::array<uint8_t, kZipLocalHeaderBytes> header;
  RETURN_IF_ERROR(source.ReadAt(header_offset, header));
  // The lengths of the name and of the extra fields come last.
  Cursor lengths(DropPrefix(ByteSpan(header), header.size() - 4));
  uint64_t offset = header_offset + header.size();
  for (int field = 0; field < 2; ++field)
    offset += lengths.Read<uint16_t>("a length").value_or(0);
  return offset;
}

ZipLocalReader::ZipLocalReader(const Source& source,
                               LargeVector<ZipMember>& members,
                               uint64_t directory_offset)
    : reader_(source), directory_offset_(directory_offset) {
  order_.reserve(members.size());
  for (ZipMember& member : members) order_.push_back(&member);
  if (!std::ranges::is_sorted(order_, {}, &ZipMember::header_offset)) {
    std::ranges::stable_sort(order_, {}, &ZipMember::header_offset);
  }
}

uint64_t ZipLocalReader::StartOf(size_t index) const {
  return index < order_.size()
             ? std::min(order_[index]->header_offset, directory_offset_)
             : directory_offset_;
}

void ZipLocalReader::Prefetch(const Source& source) const {
  if (!source.is_remote()) return;
  std::vector<ByteRange> ranges;
  for (size_t index = 0; index < size(); ++index) {
    if (member(index).is_skipped) continue;
    const uint64_t start = StartOf(index);
    const uint64_t next = StartOf(index + 1);
    const uint64_t descriptor = std::min(next - start, kZipLongestDescriptor);
    ranges.push_back({start, kUsualHeaderBytes});
    if ((member(index).flags & kZipDescriptorFlag) != 0)
      ranges.push_back({next - descriptor, descriptor});
  }
  source.Prefetch(ranges);
}

// A cursor at `offset`, before the directory. A read takes in the header of
// member `next` and of those that follow it closely.
absl::StatusOr<Cursor> ZipLocalReader::CursorAt(uint64_t offset,
                                                uint64_t length, size_t next) {
  uint64_t wanted_end = 0;
  if (!reader_.Has(offset, length)) {
    uint64_t last = offset;
    for (; next < order_.size() && !member(next).is_skipped &&
           StartOf(next) - last <= kLongestSkip &&
           last - offset < ReadAhead::kCapacity;
         ++next) {
      last = StartOf(next);
    }
    wanted_end = std::min(last + kUsualHeaderBytes, directory_offset_);
  }
  ASSIGN_OR_RETURN(const ByteSpan bytes,
                   reader_.From(offset, length, wanted_end));
  return Cursor(bytes, offset, directory_offset_);
}

absl::StatusOr<std::optional<ZipHeader>> ZipLocalReader::ReadHeader(
    size_t index) {
  const ZipMember& member = *order_[index];
  uint64_t needed =
      (CheckedU64(member.header_offset) + kZipLocalHeaderBytes).Saturated();
  while (needed <= directory_offset_) {
    ASSIGN_OR_RETURN(Cursor in, CursorAt(member.header_offset,
                                         needed - member.header_offset, index));
    absl::StatusOr<ZipHeader> local = ParseZipLocalHeader(in);
    header_end_ = in.offset();
    if (absl::IsOutOfRange(local.status())) break;
    const std::optional<uint64_t> more =
        local.ok() ? std::nullopt : NeededOffset(local.status());
    if (!more) return local;
    needed = *more;
  }
  return std::nullopt;
}

absl::StatusOr<Cursor> ZipLocalReader::ReadDescriptor(size_t index,
                                                      uint64_t offset) {
  const uint64_t next = StartOf(index + 1);
  const uint64_t room =
      std::min(next > offset ? next - offset : 0, kZipLongestDescriptor);
  ASSIGN_OR_RETURN(Cursor in, CursorAt(offset, room, index + 1));
  return in.ReadCursor(room, "a data descriptor");
}

}  // namespace tensorgate
