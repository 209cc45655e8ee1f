#include "loaders/torch/sniff.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "loaders/archive/zip_archive.h"
#include "loaders/torch/streams.h"
#include "parsers/npy/header.h"
#include "parsers/tar/header.h"

namespace tensorgate::torch {
namespace {

// gzip, bzip2, xz, Zstandard, LZ4, 7-Zip and RAR.
constexpr std::string_view kCompressorMagics[] = {
    "\x1f\x8b\x08",     "BZh91AY",          "\3757zXZ",
    "\x28\xb5\x2f\xfd", "\x04\x22\x4d\x18", "7z\xbc\xaf\x27\x1c",
    "Rar!\x1a\x07"};

// A module can be any file, so a hyphen counts too.
bool IsDottedName(std::string_view name) {
  const auto fits = [](uint8_t c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-' ||
           c >= 0x80;
  };
  name = name.substr(0, 256);
  return !name.empty() && std::ranges::all_of(name, fits) &&
         ValidUtf8Prefix(name) + (name.size() == 256 ? 3 : 0) >= name.size();
}

bool ReachesImport(const pickle::Graph& graph) {
  return std::ranges::any_of(graph.globals, [](const pickle::Global& global) {
    return IsDottedName(global.module) && IsDottedName(global.name);
  });
}

// Whether we failed, rather than the bytes.
bool IsOurFailure(const absl::Status& status) {
  return absl::IsResourceExhausted(status) ||
         RuleOf(status) == &rules::kIoError;
}

}  // namespace

Content Sniff(ByteSpan head) {
  const std::string_view text = AsText(head);
  if (StartsLikeZip(head)) return Content::kZip;
  if (HasTarChecksum(head)) return Content::kTar;
  if (StartsWithLegacyMagic(head)) return Content::kLegacy;
  if (text.starts_with(kNpyMagic)) return Content::kNpy;
  if (Cursor in(head); in.Consume('\x80') && in.Peek() >= 2 && in.Peek() <= 5)
    return Content::kPickle;
  const auto starts = [&](std::string_view magic) {
    return text.starts_with(magic);
  };
  return std::ranges::any_of(kCompressorMagics, starts) ? Content::kCompressed
                                                        : Content::kOther;
}

absl::StatusOr<Content> Sniff(const Region& region) {
  std::array<uint8_t, kSniffBytes> buffer;
  const MutableByteSpan head =
      MutableByteSpan(buffer).first(std::min(buffer.size(), region.size()));
  RETURN_IF_ERROR(region.source->ReadAt(region.begin, head));
  return Sniff(head);
}

PickleStart RunStart(ByteSpan head) {
  const MemorySource source(head);
  Budget budget({});
  Arena arena;
  pickle::Graph graph;
  pickle::Reader reader(source, 0, head.size(), graph, arena, budget);
  const absl::Status status = reader.Next().status();
  return {.imports = ReachesImport(graph),
          .builds = !graph.containers.empty(),
          .acts = graph.clock() > 0,
          .stopped = reader.stopped(),
          .ran_out = !reader.stopped() && RuleOf(status) == &rules::kTruncated,
          .flawed = !status.ok(),
          .ambiguous = !reader.ambiguity().ok(),
          .end = reader.records().offset()};
}

absl::StatusOr<bool> TryAsPickle(const Environment& environment,
                                 const Region& region) {
  Checkpoint checkpoint(environment.options.limits);
  CheckpointReader reader(checkpoint, environment);
  pickle::Reader pickles = reader.Open(region);
  pickles.set_skim(true);
  absl::Status status;
  do {
    status = pickles.Next().status();
  } while (pickles.stopped() && pickles.records().remaining() > 0);

  const bool reached =
      ReachesImport(checkpoint.graph()) || !pickles.ambiguity().ok();
  if (reached) {
    RETURN_IF_ERROR(reader.scanner().Judge(pickles, region.origin));
    ReportUnscanned(reader.ReadNested(0, region), environment.findings);
  }
  if (IsOurFailure(status)) return region.origin.Locate(status);
  return reached;
}

absl::Status ScanSave(const Environment& environment, const Region& region) {
  Checkpoint checkpoint(environment.options.limits);
  CheckpointReader reader(checkpoint, environment);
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
