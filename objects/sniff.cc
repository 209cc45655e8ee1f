#include "objects/sniff.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "containers/zip_archive.h"
#include "objects/streams.h"
#include "objects/trial.h"
#include "parsers/codecs/codecs.h"
#include "parsers/npy/header.h"
#include "parsers/tar/header.h"

namespace tensorgate::torch {
namespace {

using InflateBuffer = std::array<uint8_t, 4096>;

// zlib's magic occurs by chance, but then the stream breaks at once.
bool IsCompressed(ByteSpan head) {
  const Codec* codec = FindCodec(head);
  InflateBuffer buffer;
  return codec != nullptr && (codec->kind != Codec::Kind::kDeflate ||
                              !InflateStart(head, buffer).is_broken ||
                              MayHoldCompressedPickle(head, WordLists::kCount));
}

}  // namespace

Content Sniff(ByteSpan head) {
  if (StartsLikeZip(head)) return Content::kZip;
  if (HasTarChecksum(head)) return Content::kTar;
  if (AsText(head).starts_with(kNpyMagic)) return Content::kNpy;
  if (Cursor in(head); in.Consume('\x80') && in.Peek() >= 2 && in.Peek() <= 5)
    return Content::kPickle;
  if (IsCompressed(head)) return Content::kCompressed;
  return RunStart(head, /*is_all=*/false).is_legacy_magic ? Content::kPickle
                                                          : Content::kOther;
}

absl::StatusOr<Content> Sniff(const Region& region) {
  std::array<uint8_t, kSniffBytes> buffer;
  const MutableByteSpan head =
      MutableByteSpan(buffer).first(std::min(buffer.size(), region.size()));
  RETURN_IF_ERROR(region.source->ReadAt(region.begin, head));
  return Sniff(head);
}

bool MayHoldCompressedPickle(ByteSpan head, WordLists word_lists) {
  const Codec* codec = FindCodec(head);
  if (codec == nullptr || codec->kind != Codec::Kind::kDeflate)
    return codec != nullptr && codec->kind == Codec::Kind::kJoblib;
  InflateBuffer buffer;
  const InflatedStart inflated = InflateStart(head, buffer);
  if (!IsText(AsText(inflated.content)))
    return !RunStart(inflated.content, inflated.is_all).is_no_pickle();
  // Prose can reach a full stop as an unpickler does.
  for (ByteSpan rest = inflated.content;;) {
    const PickleStart start = RunStart(rest, inflated.is_all);
    if (!start.is_word_list || (start.stopped && start.builds)) return true;
    if (word_lists == WordLists::kCount &&
        start.reach != pickle::Reach::kNothing)
      return true;
    if (!start.stopped) return false;
    rest = rest.subspan(start.end);
  }
}

absl::Status ScanSave(const ScanContext& scan, const Region& region) {
  Checkpoint checkpoint(scan.options.limits);
  CheckpointReader reader(checkpoint, scan);
  return ReadSave(reader, region).status();
}

void ReportUnscanned(const absl::Status& status, Findings& findings) {
  if (status.ok()) return;
  const Finding finding = ToFinding(status);
  findings.Add(finding.rule->verdict == Verdict::kInvalid
                   ? rules::kUnscannedBytes
                   : *finding.rule,
               finding.message, {finding.offset});
}

}  // namespace tensorgate::torch
