#include "objects/members.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/sniff.h"
#include "objects/tar_tables.h"
#include "objects/trial.h"
#include "parsers/npy/header.h"
#include "tensorgate/text.h"
#include "validators/zip/directory.h"

namespace tensorgate::torch {
namespace {

// A part of another source, which outlives it.
class PartSource final : public Source {
 public:
  explicit PartSource(const Region& region)
      : whole_(*region.source), begin_(region.begin), size_(region.size()) {}

  uint64_t size() const override { return size_; }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    return whole_.ReadAt(begin_ + offset, out);
  }

  const Source& whole_;
  uint64_t begin_;
  uint64_t size_;
};

// Members can overlap and nest, so looking at one must never be free.
absl::Status PayForMember(const ScanContext& scan) {
  constexpr uint64_t kBytesPerMember = 2048;
  return scan.budget.Charge(kBytesPerMember, "memory for scanning an archive");
}

// An archive that is only looked into need not be sound, but must not be
// unsafe.
void Forward(const Findings& inner, const Region& region, Findings& findings) {
  for (const Finding& finding : inner.list()) {
    if (finding.rule->verdict == Verdict::kUnsafe ||
        finding.rule->verdict == Verdict::kUnchecked) {
      region.origin.Report(*finding.rule, finding.message, finding.offset,
                           findings);
    }
  }
}

// Whether the first bytes leave open that the rest matters.
bool DeservesScan(ByteSpan head, bool is_all) {
  return Sniff(head) != Content::kOther ||
         !RunStart(head, is_all).is_no_pickle();
}

absl::Status ScanArchive(const ScanContext& scan, const Region& region,
                         Content content) {
  region.origin.Report(rules::kNestedArchive,
                       content == Content::kCompressed
                           ? "is compressed, and was not read"
                           : "is an archive, and only its pickles were scanned",
                       region.begin, scan.findings);
  const PartSource source(region);
  const Region whole{
      &source, 0, source.size(), {region.origin.label, false}, region.depth};
  if (content == Content::kTar) ScanTar(scan, whole);
  return content == Content::kZip ? ScanZip(scan, whole) : absl::OkStatus();
}

// An object array is a pickle after a header.
absl::StatusOr<Region> ArrayPayload(const ScanContext& scan, Region region) {
  RecordReader records(*region.source, region.begin, region.end, scan.budget);
  const absl::StatusOr<uint64_t> length = records.Next(ParseNpyPrefix);
  RETURN_IF_ERROR(region.origin.Locate(length.status()));
  region.begin = records.offset() + *length;
  return region;
}

absl::Status ScanByContent(const ScanContext& scan, const Region& region) {
  RETURN_IF_ERROR(region.CheckDepth());
  ASSIGN_OR_RETURN(const Content content, Sniff(region));
  if (content == Content::kPickle) return ScanSave(scan, region);
  RETURN_IF_ERROR(TryAsPickle(scan, region).status());
  if (content == Content::kOther) return absl::OkStatus();
  if (content != Content::kNpy) return ScanArchive(scan, region, content);
  ASSIGN_OR_RETURN(const Region payload, ArrayPayload(scan, region));
  return TryAsPickle(scan, payload).status();
}

absl::Status ScanZipMember(const ScanContext& scan, const Region& region,
                           ZipArchive& archive, const ZipMember& member) {
  // Opening the archive has reported a member that cannot be read.
  if (member.size == 0 || !CheckZipReadable(member).ok())
    return absl::OkStatus();
  std::array<uint8_t, 4096> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, archive.ReadHead(member, buffer));
  if (!DeservesScan(head, head.size() == member.size)) return absl::OkStatus();
  Arena arena;
  std::shared_ptr<const Source> inflated;
  ASSIGN_OR_RETURN(
      const Region bytes,
      RegionOf(region, archive, member, ZipRole::kExtra, arena, inflated));
  return ScanByContent(scan, bytes);
}

}  // namespace

void ScanUnexpected(const ScanContext& scan, const Region& region) {
  ReportUnscanned(ScanByContent(scan, region), scan.findings);
}

void ScanMember(const ScanContext& scan, const Region& region,
                ZipArchive& archive, const ZipMember& member) {
  ReportUnscanned(ScanZipMember(scan, region, archive, member), scan.findings);
}

absl::Status ScanZip(const ScanContext& scan, const Region& region) {
  Arena arena;
  Findings inner;
  absl::StatusOr<ZipArchive> archive = ZipArchive::Open(
      *region.source, ZipNames::kExact, arena, scan.budget, inner);
  RETURN_IF_ERROR(region.origin.Locate(archive.status()));
  for (const ZipMember& member : archive->members()) {
    RETURN_IF_ERROR(PayForMember(scan));
    if (absl::EqualsIgnoreCase(BaseName(member.name), "constants.pkl")) {
      region.origin.Report(rules::kTorchScript,
                           "the archive is TorchScript, and holds code", {},
                           scan.findings);
    }
    ScanMember(scan, region, *archive, member);
  }
  Forward(inner, region, scan.findings);
  return absl::OkStatus();
}

bool ScanTar(const ScanContext& scan, const Region& region) {
  Arena arena;
  Findings inner;
  const TarArchive archive =
      TarArchive::Open(*region.source, arena, scan.budget, inner);
  Forward(inner, region, scan.findings);
  // Python may read on where we stop, and would find members that we have not.
  ReportUnscanned(region.origin.Locate(archive.status()), scan.findings);
  Checkpoint checkpoint(scan.options.limits);
  CheckpointReader reader(checkpoint, scan);
  if (IsTarCheckpoint(archive))
    ReportUnscanned(ReadTarCheckpoint(reader, region, archive).status(),
                    scan.findings);
  for (const TarMember& member : archive.members()) {
    const absl::Status paid = PayForMember(scan);
    scan.findings.Add(paid);
    if (!paid.ok()) break;
    if (!IsTarTable(archive, member))
      ScanUnexpected(scan, RegionOf(region, member));
  }
  return IsTarCheckpoint(archive);
}

Region RegionOf(const Region& region, const TarMember& member) {
  return region.Inner(*region.source, member.data_offset, member.size,
                      absl::StrCat("member ", Quote(member.name)));
}

absl::StatusOr<Region> RegionOf(const Region& region, ZipArchive& archive,
                                const ZipMember& member, ZipRole role,
                                Arena& arena,
                                std::shared_ptr<const Source>& inflated) {
  RETURN_IF_ERROR(CheckZipReadable(member));
  if (!member.deflated())
    return region.Inner(*region.source, member.data_offset, member.size,
                        member.label());
  ASSIGN_OR_RETURN(const ByteSpan bytes, archive.Read(member, role, arena));
  inflated = std::make_shared<MemorySource>(bytes);
  return region.Inner(*inflated, 0, bytes.size(), member.label());
}

}  // namespace tensorgate::torch
