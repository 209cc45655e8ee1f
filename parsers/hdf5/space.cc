// Superblocks of version 0 and 1 (HDF5 File Format Specification, II.A):
//
//   signature, u8 version, 3 more versions and a spare byte, u8 width of
//   addresses, u8 width of lengths, a spare byte, u16 half the capacity of a
//   symbol node, u16 the same of a group's B-tree node, u32 flags,
//   [version 1: u16 the same of a dataset's B-tree node, 2 spare bytes,]
//   base address, extension address, end of file, driver address, root entry
#include "parsers/hdf5/space.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::hdf5 {
namespace {

constexpr std::string_view kSignature = "\x89HDF\r\n\x1A\n";
constexpr uint64_t kVersion0Bytes = 96;
constexpr uint64_t kVersion1Bytes = 100;

}  // namespace

absl::StatusOr<SymbolEntry> ParseSymbolEntry(Fields in) {
  SymbolEntry entry{.name = in.U64(), .header = in.U64()};
  const uint32_t cache_type = in.U32();
  in.Skip(4);
  if (cache_type == 1) entry.cached = SymbolTable{in.U64(), in.U64()};
  if (cache_type == 2) entry.soft_path = in.U32();
  if (cache_type <= 2) return entry;
  return Malformed(
      absl::StrCat("a symbol entry has the unknown cache type ", cache_type),
      in.start());
}

std::optional<uint64_t> FindSuperblock(const Source& source) {
  std::array<uint8_t, kSignature.size()> bytes;
  std::vector<ByteRange> places;
  for (uint64_t offset = 0; offset < source.size();
       offset = std::max<uint64_t>(512, 2 * offset))
    places.push_back({offset, bytes.size()});
  for (const auto [offset, length] : places) {
    // Nearly every HDF5 file has it at the start.
    if (offset == 512) source.Prefetch(places);
    if (AsText(source.ReadUpTo(offset, bytes).value_or(ByteSpan())) ==
        kSignature)
      return offset;
  }
  return std::nullopt;
}

absl::StatusOr<Superblock> ParseSuperblock(const Source& source) {
  const std::optional<uint64_t> offset = FindSuperblock(source);
  if (!offset) return Malformed("the file has no HDF5 signature", 0);
  std::array<uint8_t, kVersion1Bytes> buffer;
  ASSIGN_OR_RETURN(const ByteSpan bytes, source.ReadUpTo(*offset, buffer));
  Fields in(bytes, *offset);
  in.Skip(kSignature.size());
  const uint8_t version = in.U8();
  if (version > 1) {
    return NotRead(absl::StrCat("a version ", version,
                                " superblock, as h5py's libver option writes"),
                   *offset);
  }
  Superblock block{.offset = *offset,
                   .length = version == 0 ? kVersion0Bytes : kVersion1Bytes};
  if (bytes.size() < block.length)
    return Truncated("the superblock", block.length - bytes.size(), {offset});
  in.Skip(4);
  if (in.U8() != 8 || in.U8() != 8)
    return NotRead("addresses or lengths of other than 8 bytes", *offset);
  in.Skip(1);
  block.symbol_capacity = uint64_t{2} * in.U16();
  block.group_capacity = uint64_t{2} * in.U16();
  in.Skip(4);
  block.chunk_capacity = 64;
  if (version == 1) {
    block.chunk_capacity = uint64_t{2} * in.U16();
    in.Skip(2);
  }
  const uint64_t base = in.U64();
  if (in.U64() != kNoAddress) return NotRead("a superblock extension", *offset);
  // A user block may have been added or removed since the file was written.
  // libhdf5 then believes the signature's place, and moves the end with it.
  const CheckedU64 size = CheckedU64(in.U64()) - base;
  if (size.ToOptional().value_or(0) < block.length)
    return Malformed("the superblock puts the file's end before its own",
                     *offset);
  block.end = (size + *offset).Saturated();
  block.has_driver = in.U64() != kNoAddress;
  ASSIGN_OR_RETURN(block.root, ParseSymbolEntry(in.Part(SymbolEntry::kBytes)));
  return block;
}

Space::Space(const Source& source, const Superblock& superblock, Arena& arena,
             Budget& budget)
    : source_(source),
      superblock_(superblock),
      arena_(arena),
      budget_(budget),
      claimed_{{superblock.offset, superblock.offset + superblock.length}} {}

absl::StatusOr<uint64_t> Space::Claim(uint64_t address, uint64_t length,
                                      std::string_view what) {
  constexpr uint64_t kBytesPerRange = 64;
  if (!(CheckedU64(superblock_.offset) + address + length)
           .AtMost(superblock_.end)) {
    return Malformed(
        absl::StrCat(what, " of ", Count(length, "byte"), " at address ",
                     address, " lies past the end of the HDF5 data"),
        superblock_.end);
  }
  const uint64_t start = superblock_.offset + address;
  const uint64_t end = start + length;
  if (length == 0) return start;
  // The superblock comes first, so there is always a range before.
  const auto after = claimed_.upper_bound(start);
  auto range = std::prev(after);
  if (range->second > start || (after != claimed_.end() && after->first < end))
    return Fault(rules::kOverlap,
                 absl::StrCat(what, " lies in bytes that are already in use"),
                 {start});
  if (range->second != start) {
    RETURN_IF_ERROR(budget_.Charge(kBytesPerRange, "memory for HDF5 ranges"));
    range = claimed_.emplace_hint(after, start, end);
  }
  range->second = end;
  if (after != claimed_.end() && after->first == end) {
    range->second = after->second;
    claimed_.erase(after);
  }
  return start;
}

absl::StatusOr<Fields> Space::Read(uint64_t address, uint64_t length,
                                   std::string_view what) {
  ASSIGN_OR_RETURN(const uint64_t offset, Claim(address, length, what));
  ASSIGN_OR_RETURN(const ByteSpan bytes,
                   source_.Fetch(offset, length, arena_, budget_, what));
  return Fields(bytes, offset);
}

absl::StatusOr<Fields> Space::ReadSigned(uint64_t address, uint64_t length,
                                         std::string_view signature,
                                         std::string_view what) {
  ASSIGN_OR_RETURN(Fields in, Read(address, length, what));
  if (in.Text(signature.size()) == signature) return in;
  return Malformed(absl::StrCat(what, " has the wrong signature or version"),
                   in.start());
}

}  // namespace tensorgate::hdf5
