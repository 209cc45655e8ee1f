#include "validators/zip/checks.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Deflate's longest match, 258 bytes, takes at least two bits.
constexpr uint64_t kBestDeflateRatio = 1032;

absl::Status MemberFault(const Rule& rule, const ZipCentralHeader& member,
                         std::string_view predicate) {
  return Fault(rule,
               absl::StrCat("member ", Quote(member.name), " ", predicate),
               {member.header_offset});
}

// Readers differ on when they turn to the ZIP64 record, and on how they find
// it.
absl::Status CheckZip64Agrees(const ZipEnd& end) {
  const ZipDirectoryClaim& narrow = end.classic;
  const ZipDirectoryClaim& wide = end.directory();
  const auto agree = [&](uint64_t ZipDirectoryClaim::* field,
                         uint64_t placeholder) {
    return narrow.*field == wide.*field || narrow.*field == placeholder;
  };
  if (end.zip64 && end.zip64_located_at != wide.declared_at) {
    return Fault(
        rules::kZipAmbiguous,
        absl::StrCat("ambiguous end record: the ZIP64 locator points to byte ",
                     end.zip64_located_at, ", not to the record before it"),
        {wide.declared_at});
  }
  if (agree(&ZipDirectoryClaim::entries, UINT16_MAX) &&
      agree(&ZipDirectoryClaim::size, UINT32_MAX) &&
      agree(&ZipDirectoryClaim::offset, UINT32_MAX)) {
    return absl::OkStatus();
  }
  return Fault(rules::kZipAmbiguous,
               "ambiguous end record: the classic and ZIP64 records describe "
               "different directories",
               {narrow.declared_at});
}

// Python finds the directory from the end record's own position, and PyTorch
// from the offset in it.
absl::Status CheckDirectoryPlace(const ZipEnd& end, uint64_t file_size) {
  const ZipDirectoryClaim& directory = end.directory();
  const uint64_t directory_end =
      (CheckedU64(directory.offset) + directory.size).Saturated();
  if (directory_end == directory.declared_at) return CheckZip64Agrees(end);
  if (end.comment_end != file_size) {
    // This end record belongs to another archive that is stored as a member,
    // and the outer archive's own record has been cut off.
    return Fault(rules::kTruncated,
                 "truncated: the ZIP archive stops before its own end record",
                 {file_size});
  }
  return Fault(
      directory_end < directory.declared_at ? rules::kZipAmbiguous
                                            : rules::kZipStructure,
      absl::StrCat("the end record says that the directory ends at byte ",
                   directory_end, ", not here: bytes were ",
                   directory_end < directory.declared_at
                       ? "added, which makes it ambiguous"
                       : "lost"),
      {directory.declared_at});
}

}  // namespace

absl::Status CheckZipEnd(const ZipEnd& end, uint64_t file_size,
                         Findings& findings) {
  const ZipDirectoryClaim& directory = end.directory();
  if (end.rival_at) {
    findings.Add(
        rules::kZipAmbiguous,
        absl::StrCat(
            "ambiguous end record: another lies in its comment, at byte ",
            end.classic.declared_at),
        {end.rival_at});
  }
  if ((directory.disk != 0 || directory.first_disk != 0) &&
      end.comment_end == file_size) {
    return Fault(rules::kZipUnsupported, "the archive is one part of several",
                 {directory.declared_at});
  }
  RETURN_IF_ERROR(CheckDirectoryPlace(end, file_size));
  if (directory.entries != directory.entries_on_disk ||
      directory.entries > directory.size / kZipCentralHeaderBytes) {
    return Fault(
        rules::kZipStructure,
        absl::StrCat("the end record counts ", directory.entries_on_disk,
                     " and ", directory.entries, " members in a directory of ",
                     Count(directory.size, "byte")),
        {directory.declared_at});
  }
  if (end.comment_end > file_size) {
    findings.Add(Truncated("the archive's comment", end.comment_end - file_size,
                           {end.classic.declared_at}));
  } else if (end.comment_end < file_size) {
    findings.Add(
        rules::kUnaccountedBytes,
        absl::StrCat(Count(file_size - end.comment_end, "trailing byte"),
                     " after the archive's end record"),
        {end.comment_end});
  }
  return absl::OkStatus();
}

absl::Status CheckZipDecodable(const ZipCentralHeader& member) {
  const bool stored = member.method == kZipStored;
  if (!stored && member.method != kZipDeflated) {
    return MemberFault(
        rules::kZipUnsupported, member,
        absl::StrCat("uses compression method ", member.method,
                     "; only stored (0) and deflate (8) are read"));
  }
  const bool possible =
      stored ? member.size == member.compressed_size
             : member.size / kBestDeflateRatio <= member.compressed_size;
  if (possible) return absl::OkStatus();
  return MemberFault(
      rules::kZipStructure, member,
      absl::StrCat("declares ", Count(member.size, "byte"), ", which its ",
                   Count(member.compressed_size,
                         stored ? "stored byte" : "deflated byte"),
                   " cannot be"));
}

// Python's zipfile refuses a patch or strong encryption, and wants a password
// for classic encryption.
absl::Status CheckZipUnencrypted(const ZipCentralHeader& member) {
  if ((member.flags & (kZipEncryptionFlags | kZipPatchFlag)) == 0)
    return absl::OkStatus();
  return MemberFault(rules::kZipEncrypted, member,
                     (member.flags & kZipEncryptionFlags) != 0
                         ? "is flagged as encrypted"
                         : "is flagged as a patch");
}

void CheckZipMember(const ZipCentralHeader& member, Findings& findings) {
  const absl::Status plain = CheckZipUnencrypted(member);
  findings.Add(plain.ok() ? CheckZipDecodable(member) : plain);
  // Python's zipfile cuts a name at its first NUL, so the member could take the
  // place of another.
  if (absl::StrContains(member.name, '\0') ||
      absl::StrContains(member.unicode_name, '\0')) {
    findings.Add(
        MemberFault(rules::kZipAmbiguous, member,
                    "has a NUL in its name, where some readers end it"));
  }
  // unzip makes the link, and loaders then follow it.
  if (member.is_link)
    findings.Add(MemberFault(rules::kZipLink, member, "is a symbolic link"));
  if (member.size != 0 &&
      (member.has_folder_attribute || member.name.ends_with('/'))) {
    findings.Add(MemberFault(
        rules::kZipAmbiguous, member,
        "is marked as a folder and yet holds data, which some readers skip"));
  }
}

void CheckZipHeadersAgree(const ZipCentralHeader& central,
                          const ZipHeader& local, Findings& findings) {
  const auto report = [&](std::string_view field,
                          const absl::AlphaNum& in_central,
                          const absl::AlphaNum& in_local) {
    findings.Add(MemberFault(rules::kZipHeaderMismatch, central,
                             absl::StrCat("has the ", field, " ", in_central,
                                          " in its central header and ",
                                          in_local, " in its local header")));
  };
  // Python's zipfile refuses to open a member whose two names differ.
  if (central.name != local.name)
    report("name", Quote(central.name), Quote(local.name));
  if (central.method != local.method)
    report("method", central.method, local.method);

  // The other flags, such as the compression level, change nothing that is
  // read.
  const int differing = central.flags ^ local.flags;
  if ((differing & (kZipEncryptionFlags | kZipPatchFlag)) != 0 ||
      ((differing & kZipUtf8Flag) != 0 &&
       !std::ranges::all_of(central.name, absl::ascii_isascii))) {
    report("flags", central.flags, local.flags);
  }

  // A writer that streams leaves zeros here, and the values in a descriptor.
  const bool deferred = (local.flags & kZipDescriptorFlag) != 0;
  const auto compare = [&](std::string_view field, uint64_t in_central,
                           uint64_t in_local) {
    if (in_central != in_local && (!deferred || in_local != 0))
      report(field, in_central, in_local);
  };
  compare("CRC", central.crc, local.crc);
  compare("size", central.size, local.size);
  compare("compressed size", central.compressed_size, local.compressed_size);
}

// Members that share bytes let a small archive inflate to a huge size. Python's
// zipfile refuses them too, or only warns if they share a header.
bool ZipCoverage::Begin(std::string_view name, uint64_t begin) {
  if (begin < covered_) {
    findings_.Add(rules::kOverlap,
                  absl::StrCat("member ", Quote(name), " overlaps member ",
                               Quote(last_name_)),
                  {begin});
    return false;
  }
  ReportGap(begin);
  covered_ = begin;
  last_name_ = name;
  return true;
}

void ZipCoverage::ReportGap(uint64_t next) {
  if (next <= covered_) return;
  findings_.Add(
      rules::kUnaccountedBytes,
      absl::StrCat("no member accounts for ", Count(next - covered_, "byte")),
      {covered_});
}

}  // namespace tensorgate
