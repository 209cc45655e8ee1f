// Judges a ZIP archive in three steps: the end records, the central headers,
// and then the members in the file's order, which must tile the bytes before
// the directory. The checks of single records are in checks.cc.
#include "validators/zip/directory.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/checksum.h"
#include "validators/zip/checks.h"
#include "validators/zip/skipped_headers.h"

namespace tensorgate {
namespace {

// Python reads to the directory's end, and PyTorch stops at the count.
void CheckDirectoryIsFull(const ZipDirectoryClaim& directory, uint64_t read_to,
                          Findings& findings) {
  if (read_to == directory.declared_at) return;
  findings.Add(rules::kZipAmbiguous,
               absl::StrCat("the directory goes on for ",
                            Count(directory.declared_at - read_to, "byte"),
                            " after the ", Count(directory.entries, "member"),
                            " that it declares"),
               {read_to});
}

absl::Status IntoDirectory(const ZipMember& member) {
  return Fault(rules::kOverlap,
               "it overlaps the central directory, or lies past it",
               {member.header_offset});
}

// Compares each local header and data descriptor with the directory, since a
// reader that streams the archive never sees the directory.
class LocalChecks {
 public:
  LocalChecks(ZipLocalReader& reader, Findings& findings)
      : reader_(reader), findings_(findings), coverage_(findings) {}

  absl::Status Run() {
    for (size_t i = 0; i < reader_.size(); ++i) {
      const absl::Status status = Visit(i);
      if (status.ok()) continue;
      if (ToFinding(status).rule->verdict != Verdict::kInvalid) return status;
      findings_.Add(Within(reader_.member(i).label(), status));
      coverage_.End(std::max(reader_.StartOf(i + 1), reader_.header_end()));
    }
    coverage_.Finish(reader_.directory_offset());
    return absl::OkStatus();
  }

 private:
  absl::Status Visit(size_t index) {
    ZipMember& member = reader_.member(index);
    // A member inside another gets no data, or a few bytes could be read as
    // thousands of members.
    if (!coverage_.Begin(member.name, reader_.StartOf(index)))
      return absl::OkStatus();
    if (index > 0 &&
        reader_.member(index - 1).header_offset == member.header_offset) {
      return Fault(rules::kOverlap, "it overlaps the member before it",
                   {member.header_offset});
    }
    if (member.is_skipped) {
      coverage_.End(reader_.StartOf(index + 1));
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const std::optional<ZipHeader> local,
                     reader_.ReadHeader(index));
    if (!local) return IntoDirectory(member);
    CheckZipHeadersAgree(member, *local, findings_);
    uint64_t end =
        (CheckedU64(reader_.header_end()) + member.compressed_size).Saturated();
    if (end > reader_.directory_offset()) return IntoDirectory(member);
    member.data_offset = reader_.header_end();
    if ((local->flags & kZipDescriptorFlag) != 0) {
      ASSIGN_OR_RETURN(const Cursor room, reader_.ReadDescriptor(index, end));
      end += DescriptorLength(member, room);
    }
    coverage_.End(end);
    return absl::OkStatus();
  }

  uint64_t DescriptorLength(const ZipMember& member, const Cursor& room) {
    if (const std::optional<uint64_t> length = MatchZipDescriptor(room, member))
      return *length;
    findings_.Add(
        rules::kZipHeaderMismatch,
        absl::StrCat(
            "the data descriptor of ", member.label(),
            " is missing, or differs from its central header in CRC or size"),
        {room.offset()});
    return room.remaining();
  }

  ZipLocalReader& reader_;
  Findings& findings_;
  ZipCoverage coverage_;
};

absl::Status CheckLocalHeaders(const Source& source,
                               LargeVector<ZipMember>& members,
                               uint64_t directory_offset, Findings& findings) {
  for (ZipMember& member : members) {
    member.is_skipped = false;
    member.data_offset = 0;
  }
  ZipLocalReader reader(source, members, directory_offset);
  reader.Prefetch(source);
  return LocalChecks(reader, findings).Run();
}

// Whether some headers could be skipped, and the rest gave no finding.
bool PassesWithSkipping(const Source& source, LargeVector<ZipMember>& members,
                        uint64_t directory_offset) {
  ZipLocalReader reader(source, members, directory_offset);
  if (!SkipStorageHeaders(reader)) return false;
  reader.Prefetch(source);
  Findings findings;
  return LocalChecks(reader, findings).Run().ok() && findings.total() == 0;
}

}  // namespace

absl::StatusOr<LargeVector<ZipMember>> CheckZipDirectory(const Source& source,
                                                         Arena& arena,
                                                         Budget& budget,
                                                         Findings& findings,
                                                         bool may_skip) {
  const uint64_t findings_before = findings.total();
  ASSIGN_OR_RETURN(const ZipEnd end, ReadZipEnd(source));
  RETURN_IF_ERROR(CheckZipEnd(end, source.size(), findings));
  const ZipDirectoryClaim& directory = end.directory();
  LargeVector<ZipMember> members;
  const absl::StatusOr<uint64_t> read_to =
      ReadZipCentralHeaders(source, directory, arena, budget, members);
  for (const ZipMember& member : members) CheckZipMember(member, findings);
  RETURN_IF_ERROR(read_to.status());
  CheckDirectoryIsFull(directory, *read_to, findings);
  if (!may_skip || findings.total() != findings_before ||
      !PassesWithSkipping(source, members, directory.offset)) {
    RETURN_IF_ERROR(
        CheckLocalHeaders(source, members, directory.offset, findings));
  }
  return members;
}

absl::Status CheckSkippedZipHeaders(const Source& source,
                                    LargeVector<ZipMember>& members,
                                    Findings& findings) {
  ASSIGN_OR_RETURN(const ZipEnd end, ReadZipEnd(source));
  return CheckLocalHeaders(source, members, end.directory().offset, findings);
}

absl::Status CheckZipReadable(const ZipMember& member) {
  if (member.data_offset == 0) {
    return Fault(rules::kZipStructure,
                 absl::StrCat(member.label(), " has no data of its own"),
                 {member.header_offset});
  }
  absl::Status decodable = CheckZipDecodable(member);
  if (!decodable.ok()) RETURN_IF_ERROR(CheckZipUnencrypted(member));
  return decodable;
}

absl::Status CheckZipCrc(const ZipMember& member, uint32_t actual) {
  if (!member.has_crc || actual == member.crc) return absl::OkStatus();
  // Encrypted bytes never match, and the flag is the better explanation.
  RETURN_IF_ERROR(CheckZipUnencrypted(member));
  return CheckCrc(member.label(), member.crc, actual, member.data_offset);
}

}  // namespace tensorgate
