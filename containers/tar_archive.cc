#include "containers/tar_archive.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/tar/members.h"

namespace tensorgate {

absl::Status TarArchive::List(const Source& source, Arena& arena,
                              Budget& budget, Findings& findings) {
  TarWalk walk(source, arena, budget);
  TarPolicy policy(budget, findings);
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<TarMember> member, walk.Next());
    if (!member) return CheckTarPadding(walk, source.size(), findings);
    RETURN_IF_ERROR(policy.Check(*member));
    if (member->kind != TarKind::kFile) continue;
    if (member->size <= source.size() - member->data_offset) {
      RETURN_IF_ERROR(
          budget.Append(members_, *member, "memory for the TAR members"));
      by_name_[member->name] = members_.size() - 1;
    }
    RETURN_IF_ERROR(walk.SkipData(*member));
  }
}

TarArchive TarArchive::Open(const Source& source, Arena& arena, Budget& budget,
                            Findings& findings) {
  TarArchive archive;
  archive.status_ = archive.List(source, arena, budget, findings);
  findings.Add(archive.status_);
  return archive;
}

const TarMember* TarArchive::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &members_[found->second];
}

std::string TarArchive::PathOf(size_t index) const {
  const std::string path = PlainPath(members_[index].name);
  return path.empty() ? "." : path;
}

absl::StatusOr<Member> TarArchive::OpenData(
    const std::shared_ptr<const Source>& whole, size_t index) {
  const TarMember& member = members_[index];
  return Member{.file = {.source = std::make_shared<SliceSource>(
                             whole, member.data_offset, member.size)},
                .name = PathOf(index),
                .offset = member.data_offset};
}

Region RegionOf(const Region& whole, const TarMember& member) {
  return whole.Inner(*whole.source, member.data_offset, member.size,
                     absl::StrCat("member ", Quote(member.name)));
}

}  // namespace tensorgate
