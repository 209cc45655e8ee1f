#include "objects/trial.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "containers/container.h"
#include "objects/streams.h"
#include "parsers/codecs/codecs.h"

namespace tensorgate::objects {
namespace {

bool LeadsToTensors(const pickle::Symbol* symbol) {
  return MakesTensor(symbol->role) || symbol->role == Role::kStorageClass ||
         symbol->role == Role::kNestedLoad;
}

}  // namespace

bool IsOurFailure(const absl::Status& status) {
  const Rule* rule = RuleOf(status);
  return !status.ok() && rule != &rules::kUnsupportedVersion &&
         (rule == nullptr || rule->verdict == Verdict::kUnchecked);
}

PickleStart RunStart(ByteSpan head, bool is_all) {
  const MemorySource source(head);
  Budget budget({});
  Arena arena;
  pickle::Graph graph;
  pickle::Reader reader(source, 0, head.size(), graph, arena, budget);
  reader.set_skim(is_all);
  reader.set_joblib(pickle::JoblibArrays::kRead);
  const absl::Status status = reader.Next().status();
  const bool is_unclear =
      IsOurFailure(status) || !reader.ambiguity().ok() || reader.first_array();
  return {.reach = FindReach(graph),
          .is_word_list =
              !is_unclear && (is_all || !reader.ran_out()) && IsWordList(graph),
          .builds = !graph.containers.empty(),
          .stopped = reader.stopped(),
          .is_legacy_magic =
              reader.stopped() && IsLegacyMagic(graph, graph.roots.back()),
          .ran_out = reader.ran_out(),
          .flawed = !status.ok(),
          .undecided = is_unclear || (reader.ran_out() && !is_all),
          .end = reader.records().offset()};
}

absl::StatusOr<Trial> TryAsPickle(const ScanContext& scan,
                                  const Region& region) {
  Checkpoint checkpoint(scan.options.limits);
  CheckpointReader reader(checkpoint, scan);
  reader.scanner().policy().TurnOffProfiles();
  pickle::Reader pickles = reader.Open(region);
  pickles.set_skim(true);
  absl::Status our_failure;
  do {
    const absl::Status status = pickles.Next().status();
    if (IsOurFailure(status)) our_failure.Update(status);
  } while (pickles.stopped() && pickles.records().remaining() > 0);

  const pickle::Graph& graph = checkpoint.graph();
  const bool is_ambiguous = !pickles.ambiguity().ok();
  Trial trial{.reach = is_ambiguous ? pickle::Reach::kName : FindReach(graph),
              .is_word_list = !is_ambiguous && IsWordList(graph),
              .pickles = graph.roots.size()};
  if (trial.reach != pickle::Reach::kNothing) {
    RETURN_IF_ERROR(reader.scanner().Judge(pickles, region.origin));
    ReportUnscanned(reader.ReadNested(0, region), scan.findings);
    trial.has_tensors =
        std::ranges::any_of(checkpoint.meanings().symbols, LeadsToTensors);
  }
  RETURN_IF_ERROR(region.origin.Locate(our_failure));
  return trial;
}

bool StartsLikePickle(ByteSpan head) {
  if (StartsLikeArchive(head)) return false;
  Cursor in(head);
  return (in.Consume('\x80') && in.Peek() >= 2 && in.Peek() <= 5) ||
         RunStart(head, /*is_all=*/false).is_legacy_magic;
}

bool MayHoldCompressedPickle(ByteSpan head, WordLists word_lists) {
  if (IsEmptyLzma(head)) return false;
  const Codec* codec = FindCodec(head);
  if (codec == nullptr || codec->kind != Codec::Kind::kDeflate)
    return codec != nullptr && codec->kind == Codec::Kind::kJoblib;
  std::array<uint8_t, 4096> buffer;
  const InflatedStart inflated = InflateStart(head, buffer);
  if (!IsText(AsText(inflated.content)))
    return !RunStart(inflated.content, inflated.is_all).is_no_pickle();
  // "." is the STOP opcode, so ordinary text can read as a series of pickles.
  for (ByteSpan rest = inflated.content;;) {
    const PickleStart start = RunStart(rest, inflated.is_all);
    if (!start.is_word_list || (start.stopped && start.builds)) return true;
    if (word_lists == WordLists::kCount &&
        start.reach != pickle::Reach::kNothing)
      return true;
    if (!start.stopped) return false;
    rest = DropPrefix(rest, start.end);
  }
}

void ReportUnscanned(const absl::Status& status, Findings& findings) {
  if (status.ok()) return;
  const Finding finding = ToFinding(status);
  findings.Add(finding.rule->verdict == Verdict::kInvalid
                   ? rules::kUnscannedBytes
                   : *finding.rule,
               finding.message, {finding.offset});
}

}  // namespace tensorgate::objects
