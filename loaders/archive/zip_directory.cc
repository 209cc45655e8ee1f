#include "loaders/archive/zip_directory.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "loaders/archive/read_ahead.h"
#include "parsers/zip/end_record.h"
#include "tensorgate/text.h"
#include "validators/zip/checks.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for the ZIP directory";

absl::StatusOr<ZipEnd> ReadEnd(const Source& source) {
  const uint64_t length = std::min(source.size(), kZipTailBytes);
  const uint64_t start = source.size() - length;
  ASSIGN_OR_RETURN(Buffer tail, Buffer::Allocate(length));
  RETURN_IF_ERROR(source.ReadAt(start, tail.bytes()));
  return ParseZipEnd(Cursor(tail.bytes(), start));
}

absl::StatusOr<ZipDirectoryClaim> FindDirectory(const Source& source,
                                                Findings& findings) {
  ASSIGN_OR_RETURN(const ZipEnd end, ReadEnd(source));
  RETURN_IF_ERROR(CheckZipEnd(end, source.size(), findings));
  return end.directory();
}

absl::StatusOr<LargeVector<ZipMember>> ReadCentralHeaders(
    const Source& source, const ZipDirectoryClaim& directory, Arena& arena,
    Budget& budget, Findings& findings) {
  ASSIGN_OR_RETURN(
      const ByteSpan bytes,
      source.Fetch(directory.offset, directory.size, arena, budget, kMemory));
  RETURN_IF_ERROR(budget.Charge(
      CheckedU64(directory.entries) * (sizeof(ZipMember) + sizeof(ZipMember*)),
      kMemory));
  LargeVector<ZipMember> members;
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
    CheckZipMember(*header, findings);
    members.push_back({*header});
  }
  if (!in.at_end()) {
    // Python reads to the directory's end, and PyTorch stops at the count.
    findings.Add(
        rules::kZipAmbiguous,
        absl::StrCat("the directory goes on for ",
                     Count(in.remaining(), "byte"), " after the ",
                     Count(members.size(), "member"), " that it declares"),
        {in.offset()});
  }
  return members;
}

// Visits the members in the file's order, to find their data and compare their
// local headers and data descriptors with the directory.
class LocalHeaderWalk {
 public:
  LocalHeaderWalk(const Source& source, LargeVector<ZipMember>& members,
                  uint64_t directory_offset, Findings& findings)
      : reader_(source),
        directory_offset_(directory_offset),
        findings_(findings),
        coverage_(findings) {
    order_.reserve(members.size());
    for (ZipMember& member : members) order_.push_back(&member);
    if (!std::ranges::is_sorted(order_, {}, &ZipMember::header_offset)) {
      std::ranges::stable_sort(order_, {}, &ZipMember::header_offset);
    }
  }

  absl::Status Run() {
    for (size_t i = 0; i < order_.size(); ++i) {
      const absl::Status status = Visit(i);
      if (status.ok()) continue;
      if (RuleOf(status) == nullptr ||
          RuleOf(status)->verdict != Verdict::kInvalid)
        return status;
      findings_.Add(Within(order_[i]->label(), status));
      coverage_.End(std::max(StartOf(i + 1), header_end_));
    }
    coverage_.Finish(directory_offset_);
    return absl::OkStatus();
  }

 private:
  // Reading over a payload this short is cheaper than another system call.
  static constexpr uint64_t kLongestSkip = 8 << 10;
  static constexpr uint64_t kUsualHeaderBytes = 512;

  uint64_t StartOf(size_t index) const {
    return index < order_.size()
               ? std::min(order_[index]->header_offset, directory_offset_)
               : directory_offset_;
  }

  // A cursor at `offset`, before the directory. A read takes in the header of
  // member `next` and of those that follow it closely.
  absl::StatusOr<Cursor> At(uint64_t offset, uint64_t length, size_t next) {
    uint64_t wanted_end = 0;
    if (!reader_.Has(offset, length)) {
      uint64_t last = offset;
      for (; next < order_.size() && StartOf(next) - last <= kLongestSkip &&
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

  static absl::Status IntoDirectory(const ZipMember& member) {
    return Fault(rules::kOverlap,
                 "it overlaps the central directory, or lies past it",
                 {member.header_offset});
  }

  // The name lasts until the next read.
  absl::StatusOr<ZipHeader> ReadLocalHeader(size_t index) {
    const ZipMember& member = *order_[index];
    uint64_t needed =
        (CheckedU64(member.header_offset) + kZipLocalHeaderBytes).Saturated();
    while (needed <= directory_offset_) {
      ASSIGN_OR_RETURN(Cursor in, At(member.header_offset,
                                     needed - member.header_offset, index));
      absl::StatusOr<ZipHeader> local = ParseZipLocalHeader(in);
      header_end_ = in.offset();
      if (absl::IsOutOfRange(local.status())) break;
      const std::optional<uint64_t> more =
          local.ok() ? std::nullopt : NeededOffset(local.status());
      if (!more) return local;
      needed = *more;
    }
    return IntoDirectory(member);
  }

  absl::StatusOr<uint64_t> DescriptorLength(size_t index, uint64_t offset) {
    const uint64_t next = StartOf(index + 1);
    const uint64_t room =
        std::min(next > offset ? next - offset : 0, kZipLongestDescriptor);
    ASSIGN_OR_RETURN(Cursor in, At(offset, room, index + 1));
    ASSIGN_OR_RETURN(const Cursor descriptor,
                     in.ReadCursor(room, "a data descriptor"));
    const std::optional<uint64_t> length =
        MatchZipDescriptor(descriptor, *order_[index]);
    if (length) return *length;
    findings_.Add(
        rules::kZipHeaderMismatch,
        absl::StrCat(
            "the data descriptor of ", order_[index]->label(),
            " is missing, or differs from its central header in CRC or size"),
        {offset});
    return room;
  }

  absl::Status Visit(size_t index) {
    ZipMember& member = *order_[index];
    // A member inside another gets no data, or a few bytes could be read as
    // thousands of members.
    if (!coverage_.Begin(member.name, StartOf(index))) return absl::OkStatus();
    if (index > 0 && order_[index - 1]->header_offset == member.header_offset) {
      return Fault(rules::kOverlap, "it overlaps the member before it",
                   {member.header_offset});
    }
    ASSIGN_OR_RETURN(const ZipHeader local, ReadLocalHeader(index));
    CheckZipHeadersAgree(member, local, findings_);
    uint64_t end =
        (CheckedU64(header_end_) + member.compressed_size).Saturated();
    if (end > directory_offset_) return IntoDirectory(member);
    member.data_offset = header_end_;
    if ((local.flags & kZipDescriptorFlag) != 0) {
      ASSIGN_OR_RETURN(const uint64_t length, DescriptorLength(index, end));
      end += length;
    }
    coverage_.End(end);
    return absl::OkStatus();
  }

  ReadAhead reader_;
  uint64_t directory_offset_;
  Findings& findings_;
  ZipCoverage coverage_;
  std::vector<ZipMember*> order_;
  // How far the last local header was parsed, even if that failed.
  uint64_t header_end_ = 0;
};

}  // namespace

bool MayEndInZip(const Source& source) {
  return RuleOf(ReadEnd(source).status()) != &rules::kTruncated;
}

absl::StatusOr<LargeVector<ZipMember>> ReadZipDirectory(const Source& source,
                                                        Arena& arena,
                                                        Budget& budget,
                                                        Findings& findings) {
  ASSIGN_OR_RETURN(const ZipDirectoryClaim directory,
                   FindDirectory(source, findings));
  ASSIGN_OR_RETURN(
      LargeVector<ZipMember> members,
      ReadCentralHeaders(source, directory, arena, budget, findings));
  RETURN_IF_ERROR(
      LocalHeaderWalk(source, members, directory.offset, findings).Run());
  return members;
}

}  // namespace tensorgate
