#include "validators/tar/members.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/containment.h"

namespace tensorgate {

namespace {

// How GNU tar would unpack something else than tarfile; empty if it would not.
std::string_view DifferenceInGnuTar(const TarMember& member) {
  if (member.is_extended_twice)
    return "has two extended headers, of which GNU tar takes the last and "
           "Python the first";
  if (member.has_global_name)
    return "is named by a global header, which GNU tar and Python apply "
           "differently";
  if (member.has_stray_prefix)
    return "has a prefix that Python reads and GNU tar does not";
  if (member.has_odd_numbers)
    return "has a size or a checksum that GNU tar reads differently";
  if (member.header_spills)
    return "has text after its extended header, which only Python reads";
  if (absl::StrContains(member.name, '\0'))
    return "has a NUL in its name, where GNU tar ends it";
  if (member.kind == TarKind::kFile && member.name_ends_in_slash)
    return "is a file to Python and a folder to GNU tar";
  return "";
}

}  // namespace

absl::Status TarPolicy::Check(const TarMember& member) {
  const uint64_t offset = member.header_offset;
  const auto says = [&](std::string_view predicate) {
    return absl::StrCat("member ", Quote(member.name), " ", predicate);
  };
  // Its map of holes may take further blocks, which we do not parse.
  if (member.kind == TarKind::kSparse)
    return Fault(rules::kTarSparse, says("is a sparse file"), {offset});
  // A folder's size is not skipped, so the next header would differ too.
  if (member.is_doubtful_folder && member.size != 0) {
    return Fault(
        rules::kTarStructure,
        says("is a folder to some versions of Python and a file to others"),
        {offset});
  }
  if (const std::string_view difference = DifferenceInGnuTar(member);
      !difference.empty())
    findings_.Add(rules::kTarStructure, says(difference), {offset});
  findings_.Add(CheckMemberName(member.name, offset));
  // Once unpacked, these lead a loader to any file or device of the host.
  if (member.kind == TarKind::kLink)
    findings_.Add(rules::kTarLink, says("is a link"), {offset});
  if (member.kind == TarKind::kDevice)
    findings_.Add(rules::kTarLink, says("is a device or a pipe"), {offset});
  return CheckIsNew(member);
}

// tarfile gives the last member of a name, and a reader that streams gives the
// first. Appending to an archive repeats its folders, which harms nobody.
absl::Status TarPolicy::CheckIsNew(const TarMember& member) {
  constexpr uint64_t kBytesPerName = 128;
  RETURN_IF_ERROR(budget_.Charge(kBytesPerName, "memory for the TAR members"));
  const auto [earlier, is_new] = kinds_.try_emplace(member.name, member.kind);
  if (!is_new && (member.kind != TarKind::kFolder ||
                  earlier->second != TarKind::kFolder)) {
    findings_.Add(rules::kDuplicateName,
                  absl::StrCat("duplicate member ", Quote(member.name)),
                  {member.header_offset});
  }
  return absl::OkStatus();
}

absl::Status CheckTarPadding(TarWalk& walk, uint64_t file_size,
                             Findings& findings) {
  const uint64_t end = walk.offset();
  ASSIGN_OR_RETURN(const TarTail tail, walk.ReadTail());
  if (tail == TarTail::kHeader) {
    findings.Add(
        rules::kTarStructure,
        "more members follow the archive's end, which only some readers unpack",
        {end});
  } else if (tail == TarTail::kOtherBytes) {
    findings.Add(rules::kUnaccountedBytes,
                 absl::StrCat("the ", Count(file_size - end, "byte"),
                              " after the last member are not all padding"),
                 {end});
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
