#include "validators/pickle/states/states.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/pickle.h"
#include "validators/pickle/names.h"
#include "validators/pickle/states/checks.h"

namespace tensorgate::pickle {
namespace {

absl::Status CheckState(StateReader& reader, Ref object, Family family) {
  switch (family) {
    case Family::kRandom:
      return CheckRandomState(reader, object);
    case Family::kCompressedRows:
    case Family::kCompressedColumns:
    case Family::kCompressedBlocks:
      return CheckCompressedMatrix(reader, object, family);
    case Family::kCoordinates:
      return CheckCoordinateMatrix(reader, object);
    case Family::kDiagonals:
      return CheckDiagonalMatrix(reader, object);
    case Family::kTree:
      return CheckTree(reader, object);
    case Family::kTreeModel:
      return CheckTreeModel(reader, object);
    case Family::kBoosting:
      return CheckBoosting(reader, object);
    case Family::kHistogramBoosting:
      return CheckHistogramBoosting(reader, object);
    case Family::kBinaryTree:
      return CheckBinaryTree(reader, object);
    case Family::kNeighbors:
      return CheckNeighbors(reader, object);
    case Family::kSupportVectors:
      return CheckSupportVectors(reader, object);
    case Family::kCenters:
      return CheckCenters(reader, object);
    case Family::kVocabulary:
      return CheckVocabulary(reader, object);
    default:
      return absl::OkStatus();
  }
}

}  // namespace

absl::Status CheckStates(const Meanings& meanings, size_t first_call,
                         Budget& budget, const Origin& origin,
                         Findings& findings) {
  const Graph& graph = meanings.graph;
  StateReader reader(meanings, budget);
  for (size_t index = first_call; index < graph.calls.size(); ++index) {
    const Ref object(Kind::kCall, index);
    const Family family = meanings.KindOf(object).family;
    if (family == Family::kNone || meanings.misused.contains(object)) continue;
    const Budget::Loan loan(budget);
    absl::Status status = CheckState(reader, object, family);
    if (family >= Family::kTreeModel && reader.HoldsCallable(object))
      status.Update(Unclear("a class or function among its attributes"));
    if (status.ok()) continue;
    const Rule* rule = RuleOf(status);
    if (rule != &rules::kObjectState && rule != &rules::kUncheckedState)
      return status;
    origin.Report(
        *rule,
        absl::StrCat("an object from ",
                     Shown(graph.globals[meanings.MakerOf(object).index()]),
                     " has ", status.message()),
        graph.calls[index].offset, findings);
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::pickle
