#include "containers/zip_archive.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "containers/zip_data.h"
#include "kernels/crc32.h"
#include "parsers/zip/directory.h"
#include "tensorgate/text.h"
#include "validators/containment.h"
#include "validators/zip/checks.h"
#include "validators/zip/directory.h"

namespace tensorgate {
namespace {

bool HasCapitals(std::string_view name) {
  return std::ranges::any_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
}

absl::Status ChargeInflatedSize(std::span<const ZipMember> members,
                                Budget& budget) {
  CheckedU64 total;
  for (const ZipMember& member : members) {
    if (member.deflated() && CheckZipReadable(member).ok())
      total += member.size;
  }
  return budget.ChargeExpansion(
      Expansion::kUnpacking, total,
      absl::StrCat("inflating the archive to ", HumanBytes(total.Saturated())));
}

absl::Status Fill(const Source& source, const ZipMember& member,
                  MutableByteSpan out) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream,
                   OpenZipMember(source, member));
  absl::Status status = stream->Read(out);
  if (status.ok() && out.size() == member.size) status = stream->Finish();
  if (status.ok()) return status;
  RETURN_IF_ERROR(CheckZipUnencrypted(member));
  return Within(member.label(), status);
}

}  // namespace

ZipArchive::ZipArchive(const Source& source, ZipNames names,
                       LargeVector<ZipMember> members, Budget& budget,
                       Findings& findings)
    : source_(&source),
      budget_(&budget),
      findings_(&findings),
      names_(names),
      members_(std::move(members)),
      verified_(members_.size()) {}

absl::StatusOr<ZipArchive> ZipArchive::Open(const Source& source,
                                            ZipNames names, Arena& arena,
                                            Budget& budget,
                                            Findings& findings) {
  ASSIGN_OR_RETURN(LargeVector<ZipMember> members,
                   CheckZipDirectory(source, arena, budget, findings));
  ZipArchive archive(source, names, std::move(members), budget, findings);
  RETURN_IF_ERROR(archive.IndexNames(arena));
  RETURN_IF_ERROR(ChargeInflatedSize(archive.members_, budget));
  return archive;
}

absl::Status ZipArchive::IndexNames(Arena& arena) {
  // The table's slots, and the lists that verifying makes.
  constexpr uint64_t kBytesPerMember = 160;
  RETURN_IF_ERROR(budget_->Charge(CheckedU64(members_.size()) * kBytesPerMember,
                                  "memory for the ZIP directory"));
  by_name_.reserve(members_.size());
  if (names_ == ZipNames::kIgnoreCase)
    RETURN_IF_ERROR(SettleBackslashes(arena));
  for (const ZipMember& member : members_) {
    CheckName(member, member.name);
    RETURN_IF_ERROR(Index(member, member.name, arena));
  }
  // After all the raw names, so that an alias hides none of them.
  for (const ZipMember& member : members_) {
    if (member.unicode_name.empty()) continue;
    CheckName(member, member.unicode_name);
    RETURN_IF_ERROR(Index(member, member.unicode_name, arena));
    if (IsSamePath(member.name, member.unicode_name)) continue;
    findings_->Add(
        rules::kZipAmbiguous,
        absl::StrCat(member.label(), " is ", Quote(member.unicode_name),
                     " to readers of its Unicode Path field"),
        {member.header_offset});
  }
  return absl::OkStatus();
}

// PyTorch refuses an archive whose first name has no slash, so only then are we
// free to read a backslash as one.
absl::Status ZipArchive::SettleBackslashes(Arena& arena) {
  const bool has_root =
      !members_.empty() && absl::StrContains(members_.front().name, '/');
  for (ZipMember& member : members_) {
    if (!absl::StrContains(member.name, '\\')) continue;
    if (has_root) {
      findings_->Add(rules::kZipAmbiguous,
                     member.label() +
                         " has a backslash in its name, which separates "
                         "folders to some readers and not to PyTorch",
                     {member.header_offset});
      continue;
    }
    has_windows_names_ = true;
    for (std::string_view* name : {&member.name, &member.unicode_name}) {
      ASSIGN_OR_RETURN(
          *name,
          arena.Copy(absl::StrReplaceAll(*name, {{"\\", "/"}}), *budget_));
    }
  }
  return absl::OkStatus();
}

void ZipArchive::CheckName(const ZipMember& member, std::string_view name) {
  // np.savez takes a key as it is, and ONNX's names start with a slash.
  if (names_ == ZipNames::kExact && name.ends_with(".npy"))
    absl::ConsumePrefix(&name, "/");
  findings_->Add(CheckMemberName(name, member.header_offset));
}

absl::Status ZipArchive::Index(const ZipMember& member, std::string_view name,
                               Arena& arena) {
  std::string_view key = name;
  if (names_ == ZipNames::kIgnoreCase && HasCapitals(name)) {
    ASSIGN_OR_RETURN(key, arena.Copy(absl::AsciiStrToLower(name), *budget_));
  }
  const ZipMember& first =
      members_[by_name_.try_emplace(key, IndexOf(member)).first->second];
  if (&first == &member) return absl::OkStatus();
  findings_->Add(rules::kDuplicateName,
                 absl::StrCat("duplicate member ", Quote(name),
                              first.name == name
                                  ? ""
                                  : absl::StrCat(", which readers take for ",
                                                 Quote(first.name))),
                 {member.header_offset});
  return absl::OkStatus();
}

const ZipMember* ZipArchive::Find(std::string_view name) const {
  const auto found = names_ == ZipNames::kIgnoreCase && HasCapitals(name)
                         ? by_name_.find(absl::AsciiStrToLower(name))
                         : by_name_.find(name);
  if (found == by_name_.end()) return nullptr;
  const ZipMember& member = members_[found->second];
  const bool is_alias = !member.unicode_name.empty() &&
                        !absl::EqualsIgnoreCase(member.name, name);
  return is_alias && names_ == ZipNames::kIgnoreCase ? nullptr : &member;
}

void ZipArchive::DetectMissingCrcs(
    absl::FunctionRef<bool(const ZipMember&)> counts) {
  bool any = false;
  for (const ZipMember& member : members_) {
    if (member.size == 0 || !counts(member)) continue;
    if (member.crc != 0) return;
    any = true;
  }
  if (!any) return;
  for (ZipMember& member : members_) member.has_crc = member.crc != 0;
  findings_->Add(rules::kNoChecksums,
                 "the archive was saved without CRC-32 checksums, so its data "
                 "cannot be verified");
}

absl::StatusOr<ByteSpan> ZipArchive::Read(const ZipMember& member, ZipRole role,
                                          Arena& arena) {
  RETURN_IF_ERROR(CheckZipReadable(member));
  ASSIGN_OR_RETURN(const MutableByteSpan bytes,
                   arena.Allocate(member.size, *budget_,
                                  absl::StrCat("memory for ", member.label())));
  verified_[IndexOf(member)] = true;
  RETURN_IF_ERROR(Fill(*source_, member, bytes));
  absl::Status checked = CheckZipCrc(member, Crc32(bytes));
  if (checked.ok()) return bytes;
  if (RuleOf(checked) != &rules::kBadCrc) return checked;
  Report(checked, role);
  return bytes;
}

absl::StatusOr<ByteSpan> ZipArchive::ReadHead(const ZipMember& member,
                                              MutableByteSpan out) const {
  out = out.first(std::min(out.size(), member.size));
  RETURN_IF_ERROR(Fill(*source_, member, out));
  return out;
}

void ZipArchive::Report(const absl::Status& fault, ZipRole role) {
  const Finding finding = ToFinding(fault);
  const bool refuses =
      role == ZipRole::kMetadata && finding.rule == &rules::kBadCrc;
  findings_->Add(refuses ? rules::kBadMetadataCrc : *finding.rule,
                 finding.message, {finding.offset});
}

void ZipArchive::VerifyMetadata(const ZipMember& member, unsigned threads) {
  verified_[IndexOf(member)] = true;
  if (!member.has_crc) return;
  VerifyZipMembers(*source_, std::array{&member}, threads,
                   [&](const ZipMember&, const absl::Status& fault) {
                     Report(fault, ZipRole::kMetadata);
                   });
}

void ZipArchive::Verify(unsigned threads, TensorOf tensor_of) {
  std::vector<const ZipMember*> pending;
  for (const ZipMember& member : members_) {
    if (verified_[IndexOf(member)] || !CheckZipReadable(member).ok() ||
        !CheckZipUnencrypted(member).ok())
      continue;
    if (member.has_crc || member.deflated()) pending.push_back(&member);
  }
  verified_.assign(members_.size(), true);
  VerifyZipMembers(*source_, pending, threads,
                   [&](const ZipMember& member, const absl::Status& status) {
                     findings_->Add(At(status, {.tensor = tensor_of(member)}));
                   });
}

}  // namespace tensorgate
