#include "parsers/tar/walk.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for the TAR members";

uint64_t WholeBlocks(uint64_t size) {
  return CheckedU64(size).RoundUp(kTarBlockBytes).Saturated();
}

bool AllZero(ByteSpan bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

// The file's last block may be short.
absl::StatusOr<ByteSpan> ReadBlock(Cursor& in) {
  return in.ReadBytes(std::min(kTarBlockBytes, in.remaining()), "a TAR block");
}

std::string_view PlainName(std::string_view name) {
  while (absl::ConsumePrefix(&name, "./")) {
  }
  while (name.size() > 1 && absl::ConsumeSuffix(&name, "/")) {
  }
  return name;
}

}  // namespace

absl::StatusOr<std::optional<TarMember>> TarWalk::Next() {
  TarOverrides pending;
  int pax_headers = 0;
  bool names_differ = false;
  bool has_odd_numbers = false;
  for (bool extended = false;; extended = true) {
    const uint64_t offset = reader_.offset();
    ASSIGN_OR_RETURN(const bool ended, NextIsZeroBlock());
    if (ended && !extended) return std::nullopt;
    if (ended) {
      return Fault(rules::kTruncated,
                   "truncated: the archive stops after an extended header",
                   {offset});
    }
    ASSIGN_OR_RETURN(const TarHeader header, reader_.Next(ParseTarHeader));
    has_odd_numbers |= !header.has_plain_numbers;
    if (header.kind >= TarKind::kLongName) {
      ASSIGN_OR_RETURN(const TarOverrides own, ReadExtension(header));
      if (header.kind == TarKind::kPax) ++pax_headers;
      names_differ |= pending.name && own.name && pending.name != own.name;
      // tarfile applies a run of extended headers from the last to the first,
      // so the first to set a field wins.
      if (!pending.name) pending.name = own.name;
      if (!pending.size) pending.size = own.size;
      pending.sparse |= own.sparse;
      pending.spills |= own.spills;
      continue;
    }
    ASSIGN_OR_RETURN(const std::string_view name, NameOf(header, pending));
    return TarMember{
        .name = PlainName(name),
        .header_offset = offset,
        .data_offset = reader_.offset(),
        .size = pending.size.value_or(header.size),
        .kind =
            pending.sparse || global_.sparse ? TarKind::kSparse : header.kind,
        .is_doubtful_folder = header.folder_by_name && extended,
        .name_ends_in_slash = name.ends_with('/'),
        .has_stray_prefix = !header.prefix.empty() && !header.is_posix,
        .is_extended_twice = pax_headers > 1 || names_differ,
        .has_global_name = global_.name.has_value(),
        .has_odd_numbers = has_odd_numbers,
        .header_spills = pending.spills};
  }
}

absl::Status TarWalk::SkipData(const TarMember& member) {
  return reader_.Skip(WholeBlocks(member.size),
                      absl::StrCat("member ", Quote(member.name)));
}

absl::StatusOr<TarTail> TarWalk::ReadTail() {
  TarTail tail = TarTail::kZeros;
  while (reader_.remaining() != 0) {
    ASSIGN_OR_RETURN(const ByteSpan block, reader_.Next(ReadBlock));
    if (AllZero(block)) continue;
    if (HasTarChecksum(block)) return TarTail::kHeader;
    tail = TarTail::kOtherBytes;
  }
  return tail;
}

absl::StatusOr<bool> TarWalk::NextIsZeroBlock() {
  return reader_.Next([](Cursor& in) -> absl::StatusOr<bool> {
    Cursor ahead = in;
    ASSIGN_OR_RETURN(const ByteSpan block, ReadBlock(ahead));
    return AllZero(block);
  });
}

absl::StatusOr<TarOverrides> TarWalk::ReadExtension(const TarHeader& header) {
  const uint64_t offset = reader_.offset();
  const uint64_t length = WholeBlocks(header.size);
  RETURN_IF_ERROR(reader_.Skip(length, "an extended header"));
  ASSIGN_OR_RETURN(const ByteSpan bytes,
                   source_.Fetch(offset, length, arena_, budget_, kMemory));
  TarOverrides own;
  const bool spills = !AllZero(DropPrefix(bytes, header.size));
  if (header.kind == TarKind::kLongName) own.name = UntilNul(AsText(bytes));
  if (header.kind == TarKind::kPax) {
    ASSIGN_OR_RETURN(own, ParsePaxRecords(Cursor(bytes, offset), global_));
  }
  if (header.kind == TarKind::kGlobalPax) {
    ASSIGN_OR_RETURN(global_, ParsePaxRecords(Cursor(bytes, offset), global_));
    if (global_.size) {
      return Fault(rules::kTarStructure,
                   "a global PAX header sets a size, so readers disagree on "
                   "where members end",
                   {offset});
    }
  }
  own.spills = spills;
  return own;
}

// A global header may give one long name to every member. Copying it each time
// lets the memory budget bound the time spent on it.
absl::StatusOr<std::string_view> TarWalk::NameOf(const TarHeader& header,
                                                 const TarOverrides& pending) {
  if (pending.name) return arena_.Copy(*pending.name, budget_);
  if (global_.name) return arena_.Copy(*global_.name, budget_);
  return arena_.Copy(
      absl::StrCat(header.prefix, header.prefix.empty() ? "" : "/",
                   header.name),
      budget_);
}

}  // namespace tensorgate
