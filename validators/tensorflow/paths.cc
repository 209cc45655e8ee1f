// Every SavedModel has SaveV2 and RestoreV2, and many read a vocabulary from an
// asset. The names of the functions around them prove nothing, so each such
// node is judged by where its path can come from:
//
//   1. runs.cc       Which runs need each node, and what do they feed?
//   2. callers.cc    Who calls each function?
//   3. origins.cc    Where can the path come from, in those runs?
//   4. consumers.cc  Is the path given to any other kind of node?
//   5. here          Is each origin one that this operator may open? Can any
//                    other node overwrite the path on its way?
#include "validators/tensorflow/paths.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "parsers/tensorflow/tensor.h"
#include "validators/tensorflow/callers.h"
#include "validators/tensorflow/consumers.h"
#include "validators/tensorflow/operators.h"
#include "validators/tensorflow/origins.h"

namespace tensorgate::tensorflow {
namespace {

using namespace origin;  // NOLINT(google-build-using-namespace)

constexpr Origins kEveryOrigin = 0xFFFF;

struct Access {
  Origins allowed;
  std::string_view fault;
};
// A restore that saved would overwrite the model when it is loaded.
constexpr Access kSaves = {kSaver | kSpareSaver | kHasDefault | kExtended,
                           "writes to a path that its caller did not give it "
                           "to save to"};
// With a suffix, it would be another checkpoint than the one that we show.
constexpr Access kRestores = {
    kSaver | kSpareSaver | kHasDefault | kRestorer,
    "reads a path that is not its caller's checkpoint"};
constexpr Access kReadsAsset = {kAsset | kAssetIfFed | kAssetInVariable,
                                "reads a path that is not an asset's"};
// Without a filename, the cache is in memory.
constexpr Access kCaches = {kEmptyText, "keeps its cache in a file"};

struct PathInputs {
  std::string_view op;
  const Access* access;
  size_t first = 0;
  size_t count = 1;
};
constexpr PathInputs kPathInputs[] = {
    {"Save", &kSaves},
    {"SaveSlices", &kSaves},
    {"SaveV2", &kSaves},
    {"MergeV2Checkpoints", &kSaves, 0, 2},
    {"Restore", &kRestores},
    {"RestoreSlice", &kRestores},
    {"RestoreV2", &kRestores},
    {"InitializeTableFromTextFile", &kReadsAsset, 1},
    {"InitializeTableFromTextFileV2", &kReadsAsset, 1},
    {"ReadFile", &kReadsAsset},
    {"TextLineDataset", &kReadsAsset},
    {"CacheDataset", &kCaches, 1},
    {"CacheDatasetV2", &kCaches, 1},
};

// Null for any other operator.
const PathInputs* FindPathInputs(std::string_view op) {
  const auto* row = std::ranges::find(kPathInputs, op, &PathInputs::op);
  return row != std::end(kPathInputs) ? row : nullptr;
}

bool IsSave(std::string_view op) {
  const PathInputs* row = FindPathInputs(op);
  return row != nullptr && row->access == &kSaves;
}

// In a function, a type can be left to the caller.
bool MayHandleStrings(const Field& node) {
  return std::ranges::any_of(
      std::array{Attribute(node, "T"), Attribute(node, "dtype"),
                 Attribute(node, "key_dtype"), Attribute(node, "value_dtype")},
      [](const Field* value) {
        return value != nullptr &&
               (value->Find(AttrValue::kType) == nullptr ||
                value->Integer(AttrValue::kType) == kStringCode);
      });
}

bool WritesVariable(std::string_view op) {
  return (op.starts_with("Assign") && absl::StrContains(op, "Variable")) ||
         (op.starts_with("Resource") && !op.starts_with("ResourceGather"));
}

// Tensors share buffers, and a kernel reuses its input's only if nothing else
// has it. These do so regardless, or set a function's arguments and results.
// consumers.cc cannot guard a constant, which Grappler merges with equal ones.
bool MayOverwriteAnyString(const Field& node) {
  const std::string_view op = node.Text(NodeDef::kOp);
  return (op == "InplaceUpdate" && MayHandleStrings(node)) || op == "_Arg" ||
         op == "_Retval" || Attribute(node, "_forward_input") != nullptr ||
         Attribute(node, "_scoped_allocator") != nullptr;
}

class PathChecker {
 public:
  PathChecker(const Graph& graph, const Field& meta_graph, Runs runs,
              const ScanContext& scan)
      : graph_(graph),
        scan_(scan),
        runs_(std::move(runs)),
        callers_(FindCallers(graph, meta_graph)),
        tracer_(graph, runs_, callers_) {}

  void Check() {
    if (runs_.has_other_collections) distrusted_ |= kAssetInVariable;
    MarkResults();
    ForEachNode(&PathChecker::NoteOverwrites);
    distrusted_ |= FindEscapedPaths(graph_, callers_, tracer_);
    // Such a table takes the tensors that it imports for its own buckets.
    if (has_dense_table_ && changes_table_) distrusted_ = kEveryOrigin;
    ForEachNode(&PathChecker::CheckNode);
    const std::set<size_t> saved(runs_.saved_paths.begin(),
                                 runs_.saved_paths.end());
    for (const size_t node : saved) CheckSavedPath(node);
  }

 private:
  void ForEachNode(void (PathChecker::*visit)(size_t, size_t, const Field&)) {
    for (size_t body = 0; body < graph_.bodies.size(); ++body) {
      const std::vector<const Field*>& nodes = graph_.bodies[body].nodes;
      for (size_t i = 0; i < nodes.size(); ++i)
        (this->*visit)(body, i, *nodes[i]);
    }
  }

  // A user fetches results by name, and feeds neither the saver nor an asset.
  // So only a filename, or more saving, may depend on a save, and only a
  // constant on an asset that has a default.
  void MarkResults() {
    // What `tracer_` remembers must not date from before these marks.
    Tracer tracer = tracer_;
    const Body& body = graph_.bodies[0];
    std::vector<size_t> results;
    std::vector<size_t> values;
    for (size_t i = 0; i < body.nodes.size(); ++i) {
      const std::string_view op = body.nodes[i]->Text(NodeDef::kOp);
      const Origins origins = tracer.OfNode(0, i);
      if (!IsSave(op) && (origins & ~kSaves.allowed) != 0) results.push_back(i);
      if (op != "NoOp" && !op.starts_with("InitializeTable") &&
          origins != kConstant)
        values.push_back(i);
    }
    MarkNeeded(body, std::move(results), kFetchedRun, runs_);
    MarkNeeded(body, std::move(values), kValueRun, runs_);
  }

  void NoteOverwrites(size_t body, size_t position, const Field& node) {
    const std::string_view op = node.Text(NodeDef::kOp);
    if (MayOverwriteAnyString(node)) distrusted_ = kEveryOrigin;
    has_dense_table_ |=
        absl::StrContains(op, "DenseHashTable") && MayHandleStrings(node);
    changes_table_ |= op.starts_with("LookupTableInsert") ||
                      op.starts_with("LookupTableRemove");
    // A handle can be made from bytes, so it must be traced to another
    // variable.
    if (WritesVariable(op) && MayHandleStrings(node) &&
        (body != 0 || !tracer_.StoresAsset(node)) &&
        (tracer_.OfInput(body, position, 0) & ~(kPlainVariable | kPython)) != 0)
      distrusted_ |= kAssetInVariable;
  }

  void CheckNode(size_t body, size_t position, const Field& node) {
    const PathInputs* row = FindPathInputs(node.Text(NodeDef::kOp));
    if (row == nullptr) return;
    Origins origins = 0;
    for (size_t i = 0; i < row->count; ++i)
      origins |= tracer_.OfInput(body, position, row->first + i);
    std::string_view fault;
    if ((origins & ~row->access->allowed) != 0) {
      fault = row->access->fault;
    } else if ((origins & distrusted_) != 0) {
      fault = "opens a path that another node can overwrite";
    } else if (row->access == &kSaves && body == 0 &&
               (runs_.needed_by[position] & kFetchedRun) != 0) {
      fault = "writes a file whenever another result is computed";
    } else {
      return;
    }
    RefuseUnlessAdmitted(
        row->op,
        absl::StrCat("in ", graph_.bodies[body].Describe(node), " ", fault),
        {node.offset}, scan_);
  }

  // Saver.save() takes this value for the checkpoint's path. It records it, and
  // deletes the files there once it has newer checkpoints.
  void CheckSavedPath(size_t position) {
    const Body& body = graph_.bodies[0];
    const Field& node = *body.nodes[position];
    const std::string_view op = node.Text(NodeDef::kOp);
    if (IsSave(op)) return;  // It has no value.
    const Origins origins = tracer_.OfResult(position);
    if ((origins & (~kSaves.allowed | distrusted_)) == 0) return;
    RefuseUnlessAdmitted(
        op,
        absl::StrCat("in ", body.Describe(node),
                     " gives the saver a path to delete later that its caller "
                     "did not choose"),
        {node.offset}, scan_);
  }

  const Graph& graph_;
  const ScanContext& scan_;
  Runs runs_;
  const std::vector<Callers> callers_;
  Tracer tracer_;
  Origins distrusted_ = 0;
  bool has_dense_table_ = false;
  bool changes_table_ = false;
};

}  // namespace

bool TakesPath(std::string_view op) { return FindPathInputs(op) != nullptr; }

absl::Status ValidatePaths(const Graph& graph, const Field& meta_graph,
                           const std::vector<Asset>& assets,
                           const ScanContext& scan) {
  // An input is kept for a call, and waits on a stack in a walk.
  constexpr uint64_t kBytesPerInput = 64;
  bool takes_paths =
      meta_graph.Find(MetaGraphDef::kSaver) != nullptr ||
      Lookup(meta_graph, MetaGraphDef::kCollections, "savers") != nullptr;
  CheckedU64 inputs;
  for (const Body& body : graph.bodies) {
    for (const Field* node : body.nodes) {
      takes_paths |= TakesPath(node->Text(NodeDef::kOp));
      inputs += node->CountOf(NodeDef::kInputs);
    }
  }
  if (!takes_paths) return absl::OkStatus();
  const Budget::Loan loan(scan.budget);
  RETURN_IF_ERROR(
      scan.budget.Charge(inputs * kBytesPerInput, "memory for tracing paths"));
  ASSIGN_OR_RETURN(Runs runs,
                   FindRuns(meta_graph, graph.bodies[0], assets, scan.budget));
  PathChecker(graph, meta_graph, std::move(runs), scan).Check();
  return absl::OkStatus();
}

}  // namespace tensorgate::tensorflow
