#include "containers/tar_archive.h"

#include <optional>

#include "base/status_macros.h"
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

}  // namespace tensorgate
