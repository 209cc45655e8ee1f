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
#include "base/ambient.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/unpack.h"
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

// Loaders go by the extension of whichever name the member is unpacked under.
bool HaveSameExtension(std::string_view raw, std::string_view unicode) {
  const auto ascii_extension = [](std::string_view name) {
    const std::string_view extension = DropPrefix(name, name.rfind('.'));
    return std::ranges::all_of(extension, absl::ascii_isascii) ? extension : "";
  };
  return ascii_extension(BaseName(raw)) == ascii_extension(BaseName(unicode));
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

// Encrypted bytes never inflate, and the flag is the better explanation.
absl::Status Explain(const ZipMember& member, const absl::Status& fault) {
  RETURN_IF_ERROR(CheckZipUnencrypted(member));
  return Within(member.label(), fault);
}

absl::Status Fill(const Source& source, const ZipMember& member,
                  MutableByteSpan out) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream,
                   OpenZipMember(source, member));
  absl::Status status = stream->Read(out);
  if (status.ok() && out.size() == member.size) status = stream->Finish();
  return status.ok() ? status : Explain(member, status);
}

}  // namespace

ZipArchive::ZipArchive(const Source& source, LargeVector<ZipMember> members,
                       Arena& arena, Budget& budget, Findings& findings)
    : arena_(&arena),
      source_(&source),
      budget_(&budget),
      findings_(&findings),
      members_(std::move(members)),
      verified_(members_.size()) {}

absl::StatusOr<ZipArchive> ZipArchive::Open(const Source& source, Arena& arena,
                                            Budget& budget, Findings& findings,
                                            bool may_skip) {
  ASSIGN_OR_RETURN(
      LargeVector<ZipMember> members,
      CheckZipDirectory(source, arena, budget, findings, may_skip));
  return ZipArchive(source, std::move(members), arena, budget, findings);
}

size_t ZipArchive::CountSkipped() const {
  return std::ranges::count(members_, true, &ZipMember::is_skipped);
}

absl::Status ZipArchive::ReadSkippedHeaders() {
  if (!source_->is_remote() || CountSkipped() == 0) return absl::OkStatus();
  return CheckSkippedZipHeaders(*source_, members_, *findings_);
}

absl::Status ZipArchive::CheckNames(ZipNames names) {
  names_ = names;
  // Settling backslashes changes the names that the headers are compared with.
  if (names != ZipNames::kIgnoreCase || members_.empty() ||
      !absl::StrContains(members_.front().name, '/'))
    RETURN_IF_ERROR(ReadSkippedHeaders());
  RETURN_IF_ERROR(IndexNames());
  return ChargeInflatedSize(members_, *budget_);
}

absl::Status ZipArchive::IndexNames() {
  // The table's slots, and the lists that verifying makes.
  constexpr uint64_t kBytesPerMember = 160;
  RETURN_IF_ERROR(budget_->Charge(CheckedU64(members_.size()) * kBytesPerMember,
                                  "memory for the ZIP directory"));
  by_name_.reserve(members_.size());
  if (names_ == ZipNames::kIgnoreCase) RETURN_IF_ERROR(SettleBackslashes());
  for (const ZipMember& member : members_) {
    CheckName(member, member.name);
    RETURN_IF_ERROR(Index(member, member.name));
  }
  // Unicode names are indexed after all the raw names, so that they cannot hide
  // one.
  for (const ZipMember& member : members_) {
    if (member.unicode_name.empty()) continue;
    CheckName(member, member.unicode_name);
    RETURN_IF_ERROR(Index(member, member.unicode_name));
    if (IsSamePath(member.name, member.unicode_name) &&
        HaveSameExtension(member.name, member.unicode_name))
      continue;
    findings_->Add(
        rules::kZipAmbiguous,
        absl::StrCat(member.label(), " is ", Quote(member.unicode_name),
                     " to readers of its Unicode Path field"),
        {member.header_offset});
  }
  return absl::OkStatus();
}

// Some Windows tools write backslashes for slashes. PyTorch refuses an archive
// whose first name has no slash, so in that case we can read backslashes as
// slashes without disagreeing with it.
absl::Status ZipArchive::SettleBackslashes() {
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
          arena_->Copy(absl::StrReplaceAll(*name, {{"\\", "/"}}), *budget_));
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

absl::Status ZipArchive::Index(const ZipMember& member, std::string_view name) {
  std::string_view key = name;
  if (names_ == ZipNames::kIgnoreCase && HasCapitals(name)) {
    ASSIGN_OR_RETURN(key, arena_->Copy(absl::AsciiStrToLower(name), *budget_));
  }
  const ZipMember& first =
      members_[by_name_.try_emplace(key, IndexOf(member)).first->second];
  if (&first == &member) return absl::OkStatus();
  // Python's zipfile gives the last member of a name, and we give the first.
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
  out = Prefix(out, member.size);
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

absl::StatusOr<Region> ZipArchive::RegionOf(
    const Region& whole, const ZipMember& member, unsigned threads,
    std::shared_ptr<const Source>& inflated) {
  RETURN_IF_ERROR(CheckZipReadable(member));
  if (member.deflated()) {
    ASSIGN_OR_RETURN(const ByteSpan bytes,
                     Read(member, ZipRole::kMetadata, *arena_));
    inflated = std::make_shared<MemorySource>(bytes);
    return whole.Inner(*inflated, 0, bytes.size(), member.label());
  }
  // A stored pickle is not fetched whole, since it may hold large arrays.
  if (const absl::Status intact = VerifyMember(IndexOf(member), threads);
      !intact.ok())
    Report(intact, ZipRole::kMetadata);
  return whole.Inner(*source_, member.data_offset, member.size, member.label());
}

std::string ZipArchive::PathOf(size_t index) const {
  const ZipMember& member = members_[index];
  if (member.is_folder()) return "";
  const std::string path = PlainPath(
      member.unicode_name.empty() ? member.name : member.unicode_name);
  return path.empty() ? "." : path;
}

absl::StatusOr<Member> ZipArchive::OpenData(
    const std::shared_ptr<const Source>& whole, size_t index) {
  const ZipMember& member = members_[index];
  if (member.is_skipped) RETURN_IF_ERROR(ReadSkippedHeaders());
  RETURN_IF_ERROR(CheckZipReadable(member));
  if (!member.deflated()) {
    std::shared_ptr<const Source> source =
        std::make_shared<SliceSource>(whole, member.data_offset, member.size);
    if (member.size >= kLateVerifiedBytes) {
      std::shared_ptr<LateVerifiedMember>& late = late_[index];
      if (late == nullptr)
        late = std::make_shared<LateVerifiedMember>(std::move(source));
      source = late;
    }
    return Member{.file = {.source = std::move(source)},
                  .name = PathOf(index),
                  .offset = member.data_offset};
  }
  ASSIGN_OR_RETURN(UnpackedBytes bytes,
                   Unpack({&kRawDeflate, whole, member.data_offset,
                           member.compressed_size, member.size},
                          *budget_));
  verified_[index] = true;
  absl::Status damage = CheckZipCrc(member, bytes.crc);
  if (!bytes.damage.ok()) damage = Explain(member, bytes.damage);
  return Member{.file = {.source = std::move(bytes.source)},
                .name = PathOf(index),
                .damage = std::move(damage)};
}

bool ZipArchive::NeedsVerifying(const ZipMember& member) const {
  return !verified_[IndexOf(member)] && CheckZipReadable(member).ok() &&
         CheckZipUnencrypted(member).ok() &&
         (member.has_crc || member.deflated());
}

absl::Status ZipArchive::VerifyMember(size_t index, unsigned threads) {
  const ZipMember& member = members_[index];
  absl::Status status;
  if (!NeedsVerifying(member)) return status;
  verified_[index] = true;
  VerifyZipMembers(
      *source_, std::array{&member}, threads,
      [&](const ZipMember&, const absl::Status& fault) { status = fault; });
  return status;
}

bool ZipArchive::VerifyAtFirstRead(size_t index, unsigned threads) {
  const auto late = late_.find(index);
  if (late == late_.end() || !NeedsVerifying(members_[index])) return false;
  late->second->Arm(members_[index], threads);
  verified_[index] = true;
  return true;
}

void ZipArchive::VerifyRest(unsigned threads) {
  Verify(threads, [](const ZipMember&) { return std::nullopt; });
}

void ZipArchive::Verify(unsigned threads, TensorOf tensor_of) {
  std::vector<const ZipMember*> pending;
  for (const ZipMember& member : members_) {
    if (NeedsVerifying(member)) pending.push_back(&member);
  }
  verified_.assign(members_.size(), true);
  KeepingBytes(false, [&] {
    VerifyZipMembers(
        *source_, pending, threads,
        [&](const ZipMember& member, const absl::Status& status) {
          findings_->Add(At(status, {.tensor = tensor_of(member)}));
        });
  });
}

}  // namespace tensorgate
