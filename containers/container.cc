#include "containers/container.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "parsers/tar/header.h"
#include "parsers/zip/directory.h"

namespace tensorgate {

absl::StatusOr<Member> Container::OpenMember(const OpenedFile& whole,
                                             size_t index) {
  ASSIGN_OR_RETURN(Member member, OpenData(whole.source, index));
  member.file.path = PathOf(index);
  member.file.archive_path = whole.outermost_path();
  member.file.offset = whole.offset && member.offset
                           ? std::optional(*whole.offset + *member.offset)
                           : std::nullopt;
  return member;
}

bool StartsLikeArchive(ByteSpan head) {
  return StartsLikeZip(head) || HasTarChecksum(head);
}

std::string PlainPath(std::string_view path) {
  const auto is_step = [](std::string_view step) {
    return !step.empty() && step != ".";
  };
  return absl::StrJoin(absl::StrSplit(path, absl::ByAnyChar("/\\"), is_step),
                       "/");
}

}  // namespace tensorgate
