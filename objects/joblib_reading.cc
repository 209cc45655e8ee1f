// Since joblib 1.2 an array of numbers starts with a byte that is no opcode, so
// pickle.load stops there. It does go on in two ordinary cases: through the raw
// numbers of an older file, and through the pickle of an array of objects,
// whose references to its own memo then find the outer one's values.
//
// Our machine goes on where Python fails. So we find the first opcode that
// certainly fails, and judge only what comes before it.
#include "objects/joblib_reading.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/checkpoint_reader.h"
#include "objects/contents.h"
#include "objects/trial.h"
#include "validators/pickle/danger.h"
#include "validators/pickle/names.h"
#include "validators/pickle/reach.h"

namespace tensorgate::objects {
namespace {

using pickle::Global;
using pickle::Graph;

bool IsListed(const Graph& graph, Ref named) {
  if (!named.is(Kind::kGlobal)) return false;
  const Global& global = graph.globals[named.index()];
  return pickle::FindSymbol(global.module, global.name).role != Role::kUnlisted;
}

// STACK_GLOBAL takes no subclass of str, and nothing listed is or gives a str.
bool IsNoString(const Graph& graph, Ref value) {
  if (!value.is(Kind::kCall)) return IsListed(graph, value);
  const pickle::Call& call = graph.calls[value.index()];
  return call.opcode == pickle::Opcode::kNewObj || IsListed(graph, call.callee);
}

// Fails only where we gave up and Python might go on.
absl::Status ReadAsOpcodes(pickle::Reader& pickles) {
  pickles.set_joblib(pickle::JoblibArrays::kAsOpcodes);
  absl::Status status;
  do {
    const absl::Status read = pickles.Next().status();
    if (IsOurFailure(read)) status.Update(read);
  } while (pickles.stopped() && pickles.records().remaining() > 0);
  return status;
}

struct Failure {
  uint64_t offset;
  // Whether it is an import that fails only because no such module is at hand.
  bool is_doubtful = false;
};

// The inner pickle takes the module of `dtype` from its memo. In the outer memo
// that is mostly the name of a class, which no module has.
Failure StrayImport(const Graph& graph, const Global& stray) {
  const bool names_class =
      absl::ascii_isupper(ByteAt(stray.module, 0)) &&
      std::ranges::any_of(graph.globals, [&](const Global& earlier) {
        return earlier.offset < stray.offset &&
               earlier.name.data() == stray.module.data();
      });
  return {stray.offset, !names_class};
}

Failure FirstFailure(const Graph& graph, uint64_t first_array, uint64_t end) {
  Failure first{end};
  const auto is_earlier = [&](uint64_t offset) {
    return offset >= first_array && offset < first.offset;
  };
  for (const pickle::Call& call : graph.calls) {
    if (is_earlier(call.offset) && call.callee.kind() < Kind::kGlobal)
      first = {call.offset};
  }
  for (const pickle::Change& change : graph.changes) {
    if (is_earlier(change.offset) && change.target.kind() < Kind::kBytes &&
        change.opcode != pickle::Opcode::kBuild)
      first = {change.offset};
  }
  for (size_t index = 0; index < graph.globals.size(); ++index) {
    const Global& global = graph.globals[index];
    if (!is_earlier(global.offset)) continue;
    if (StopsEveryUnpickler(global) || IsNoString(graph, global.module_value))
      return {global.offset};
    if (global.name == "dtype" && !IsListed(graph, Ref(Kind::kGlobal, index)) &&
        KnownDanger(Shortened(global)).empty())
      return StrayImport(graph, global);
  }
  return first;
}

absl::StatusOr<Failure> FindFailure(const ScanContext& scan,
                                    const Region& region,
                                    uint64_t first_array) {
  Arena arena;
  Graph graph;
  pickle::Reader pickles(*region.source, region.begin, region.end, graph, arena,
                         scan.budget);
  const absl::Status read = ReadAsOpcodes(pickles);
  const Failure failure = FirstFailure(graph, first_array, region.end);
  if (failure.offset == region.end) RETURN_IF_ERROR(read);
  return failure;
}

bool ReturnsTensors(const Checkpoint& checkpoint) {
  for (size_t index = 0; index < checkpoint.graph().calls.size(); ++index) {
    if (IsTensor(checkpoint, Ref(Kind::kCall, index)))
      return !checkpoint.graph().roots.empty();
  }
  return false;
}

// Returns whether the reading leaves a doubt, besides what it has reported.
absl::StatusOr<bool> Follow(const ScanContext& scan, Region region,
                            uint64_t first_array) {
  ASSIGN_OR_RETURN(const Failure failure,
                   FindFailure(scan, region, first_array));
  region.end = failure.offset;
  const Origin origin =
      region.Inner(*region.source, 0, 0, "read as a plain pickle").origin;
  region.origin = {};
  Findings findings;
  Checkpoint checkpoint(scan.options.limits);
  CheckpointReader reader(checkpoint, scan.Into(findings));
  pickle::Reader pickles = reader.Open(region);
  RETURN_IF_ERROR(ReadAsOpcodes(pickles));
  RETURN_IF_ERROR(reader.scanner().Judge(pickles, region.origin));
  bool is_doubtful = failure.is_doubtful || !reader.ReadNested(0, region).ok();
  checkpoint.referents.resize(checkpoint.graph().persistent_ids.size());
  for (const Finding& finding : findings.list()) {
    // What comes before the array has been reported already.
    if (finding.severity != Severity::kError ||
        finding.offset.value_or(first_array) < first_array)
      continue;
    if (finding.rule == &rules::kPickleDangerousGlobal ||
        finding.rule == &rules::kPickleGlobal) {
      origin.Report(finding, scan.findings);
    } else {
      is_doubtful = true;
    }
  }
  return is_doubtful || ReturnsTensors(checkpoint);
}

}  // namespace

void FollowAsPlainPickle(const ScanContext& scan, const Region& region,
                         uint64_t first_array) {
  std::array<uint8_t, 1> buffer;
  const int next = ByteAt(
      region.source->ReadUpTo(first_array, buffer).value_or(ByteSpan()), 0);
  if (next < 0 || Info(static_cast<pickle::Opcode>(next)).name.empty()) return;
  const absl::StatusOr<bool> is_doubtful =
      Follow(scan.OnReserve(), region, first_array);
  scan.findings.Add(region.origin.Locate(is_doubtful.status()));
  if (!is_doubtful.value_or(false)) return;
  region.origin.Report(rules::kJoblibAsPickle,
                       "pickle.load would take this array for opcodes, and get "
                       "further with them than can be vouched for",
                       first_array, scan.findings);
}

}  // namespace tensorgate::objects
