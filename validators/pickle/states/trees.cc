// scikit-learn walks its decision trees without bounds checks (tree/_tree.pyx,
// ensemble/_gradient_boosting.pyx and _hist_gradient_boosting/_predictor.pyx).
// It casts an array of nodes by the order of its fields, whatever their names.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "validators/pickle/states/checks.h"

namespace tensorgate::pickle {
namespace {

// A tree as its columns.
struct Nodes {
  std::vector<int64_t> left;
  std::vector<int64_t> right;
  std::vector<int64_t> feature;
  std::vector<bool> is_leaf;
};

// Returns the depth. Children follow their parent, so every walk ends.
absl::StatusOr<uint64_t> CheckNodes(const Nodes& nodes, uint64_t width) {
  const size_t count = nodes.left.size();
  if (count == 0) return Broken("a tree without nodes");
  std::vector<uint64_t> depths(count);
  for (size_t node = 0; node < count; ++node) {
    if (node > 0 && depths[node] == 0)
      return Broken(absl::StrCat("no parent for node ", node));
    if (nodes.is_leaf[node]) continue;
    if (static_cast<uint64_t>(nodes.feature[node]) >= width)
      return Broken(absl::StrCat("node ", node, " split on feature ",
                                 nodes.feature[node], " of ", width));
    for (const uint64_t child : {nodes.left[node], nodes.right[node]}) {
      if (child <= node || child >= count || depths[child] != 0)
        return Broken(absl::StrCat("the child index ",
                                   static_cast<int64_t>(child), " at node ",
                                   node, " of ", count));
      depths[child] = depths[node] + 1;
    }
  }
  return std::ranges::max(depths);
}

// Only 1.10 and later pass the categories of each feature.
absl::Status CheckTreeArguments(StateReader& reader,
                                std::span<const Ref> args) {
  const std::optional<uint64_t> width = reader.graph().Size(args[0]);
  ASSIGN_OR_RETURN(const std::vector<int64_t> classes,
                   reader.Read(args[1], "numbers of classes"));
  if (!width || classes.empty() ||
      reader.graph().Size(args[2]) != classes.size() ||
      std::ranges::min(classes) < 1)
    return Broken("numbers of features, classes and outputs that do not fit");
  if (args.size() == 3) return absl::OkStatus();
  ASSIGN_OR_RETURN(const uint64_t categories,
                   reader.LengthOf(args[3], "categories"));
  return categories == *width
             ? absl::OkStatus()
             : Broken("categories for another number of features");
}

absl::Status CheckNoPreprocessor(const StateReader& reader, Ref model) {
  return reader.Attribute(model, "_preprocessor").is(Kind::kNone)
             ? absl::OkStatus()
             : Unclear(
                   "a step for categorical features, which could change their "
                   "number");
}

// The first predictions pass through the loss and its link, which must keep
// their shape.
bool IsPlainLoss(const StateReader& reader, Ref loss) {
  const auto is_from = [&](Ref object, std::string_view module) {
    const Ref maker = reader.meanings().MakerOf(object);
    return maker.is(Kind::kGlobal) &&
           reader.graph().globals[maker.index()].module == module;
  };
  if (reader.HoldsCallable(loss)) return false;
  if (is_from(loss, "sklearn.ensemble._gb_losses")) return true;
  const Ref link = reader.Attribute(loss, "link");
  return is_from(loss, "sklearn._loss.loss") &&
         reader.Attribute(loss, "is_multiclass").is(Kind::kNone) &&
         is_from(link, "sklearn._loss.link") &&
         reader.graph().Items(reader.StateOf(link)).empty();
}

// The number of columns in the first predictions, which the trees add to.
absl::StatusOr<uint64_t> InitialColumns(StateReader& reader, Ref model) {
  const Graph& graph = reader.graph();
  const Ref start = reader.Attribute(model, "init_");
  const Ref loss = reader.Attribute(model, "_loss", "loss_");
  if (graph.Text(start) == "zero") {
    const Ref columns = reader.Attribute(model, "n_trees_per_iteration_");
    return graph
        .Size(columns.is(Kind::kNone) ? reader.Attribute(loss, "K") : columns)
        .value_or(0);
  }
  const bool classifies = reader.ClassOf(model).ends_with("Classifier");
  if (reader.ClassOf(start) !=
          (classifies ? "DummyClassifier" : "DummyRegressor") ||
      graph.Int(reader.Attribute(start, "n_outputs_")) != 1 ||
      reader.HoldsCallable(start))
    return Unclear("an initial estimator of its own");
  if (!IsPlainLoss(reader, loss)) return Unclear("a loss of its own");
  if (!classifies || !absl::StrContains(reader.ClassOf(loss), "Multinomial"))
    return 1;
  if (graph.Text(reader.Attribute(start, "strategy")) != "prior" ||
      graph.Text(reader.Attribute(start, "_strategy", "strategy")) != "prior")
    return Unclear("an initial estimator of its own");
  return reader.LengthOf(reader.Attribute(start, "class_prior_"), "priors");
}

absl::Status CheckPredictor(StateReader& reader, Ref predictor,
                            uint64_t width) {
  const Ref array = reader.Attribute(predictor, "nodes");
  const std::vector<RecordField> fields = reader.FieldsOf(array);
  constexpr size_t kFeature = 2;
  constexpr size_t kLeft = 5;
  constexpr size_t kRight = 6;
  constexpr size_t kIsLeaf = 9;
  constexpr size_t kIsCategorical = 11;
  if (reader.FamilyOf(predictor) != Family::kTreePredictor ||
      fields.size() <= kIsLeaf || fields[kLeft].name != "left" ||
      fields[kIsLeaf].type->descr.item_bytes != 1)
    return Unclear("a tree of an unknown layout");
  Nodes nodes;
  ASSIGN_OR_RETURN(nodes.left, reader.Read(array, "nodes", &fields[kLeft]));
  ASSIGN_OR_RETURN(nodes.right, reader.Read(array, "nodes", &fields[kRight]));
  ASSIGN_OR_RETURN(nodes.feature,
                   reader.Read(array, "nodes", &fields[kFeature]));
  ASSIGN_OR_RETURN(const std::vector<int64_t> leaves,
                   reader.Read(array, "nodes", &fields[kIsLeaf]));
  nodes.is_leaf.assign(leaves.begin(), leaves.end());
  RETURN_IF_ERROR(CheckNodes(nodes, width).status());
  if (fields.size() <= kIsCategorical) return absl::OkStatus();
  const auto refuse = [](int64_t is_categorical) {
    return is_categorical == 0 ? absl::OkStatus()
                               : Unclear("a split on categories");
  };
  return reader.ForEach(array, "nodes", refuse, &fields[kIsCategorical]);
}

}  // namespace

// Tree(features, classes of each output, outputs[, categories of each feature])
absl::Status CheckTree(StateReader& reader, Ref tree) {
  const Graph& graph = reader.graph();
  const std::span<const Ref> args = reader.meanings().Arguments(tree);
  RETURN_IF_ERROR(CheckTreeArguments(reader, args));
  const Ref array = reader.Attribute(tree, "nodes");
  const std::vector<RecordField> fields = reader.FieldsOf(array);
  if (fields.size() < 3 || fields[0].name != "left_child" ||
      fields[1].name != "right_child" || fields[2].name != "feature")
    return Unclear("no nodes of a known layout");
  Nodes nodes;
  ASSIGN_OR_RETURN(nodes.left, reader.Read(array, "nodes", fields.data()));
  ASSIGN_OR_RETURN(nodes.right, reader.Read(array, "nodes", &fields[1]));
  ASSIGN_OR_RETURN(nodes.feature, reader.Read(array, "nodes", &fields[2]));
  for (const int64_t child : nodes.left) nodes.is_leaf.push_back(child == -1);
  ASSIGN_OR_RETURN(const uint64_t depth,
                   CheckNodes(nodes, *graph.Size(args[0])));
  if (graph.Size(reader.Attribute(tree, "node_count")) != nodes.left.size())
    return Broken("a count of nodes that is not theirs");
  // decision_path() makes room for this many nodes on each path.
  const std::optional<uint64_t> claimed =
      graph.Size(reader.Attribute(tree, "max_depth"));
  if (claimed < depth || claimed > uint64_t{INT32_MAX})
    return Broken(absl::StrCat("a depth of ", depth, ", and claims another"));
  return absl::OkStatus();
}

absl::Status CheckTreeModel(StateReader& reader, Ref model) {
  const Ref tree = reader.Attribute(model, "tree_");
  if (tree.is(Kind::kNone)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNoPreprocessor(reader, model));
  if (reader.FamilyOf(tree) != Family::kTree ||
      reader.meanings().misused.contains(tree))
    return Unclear("no plain tree");
  // Versions that read today's nodes go by n_features_in_ alone.
  constexpr size_t kOldFields = 7;
  if (reader.Attribute(model, "n_features_in_").is(Kind::kNone) &&
      reader.FieldsOf(reader.Attribute(tree, "nodes")).size() > kOldFields)
    return Unclear("no plain number of features");
  ASSIGN_OR_RETURN(const uint64_t width, reader.WidthOf(model));
  return reader.graph().Size(reader.meanings().Arguments(tree)[0]) == width
             ? absl::OkStatus()
             : Broken("a tree for another number of features");
}

// Only the first tree checks the input, and each adds to its own column.
absl::Status CheckBoosting(StateReader& reader, Ref model) {
  const Ref stages = reader.Attribute(model, "estimators_");
  if (stages.is(Kind::kNone)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Shape shape, reader.ShapeOf(stages, 2, "stages"));
  ASSIGN_OR_RETURN(const uint64_t columns, InitialColumns(reader, model));
  if (shape[1] > columns)
    return Broken("more trees in a stage than it has classes");
  const ArrayParts parts =
      FindArrayParts(reader.meanings(), stages).value_or(ArrayParts());
  std::optional<uint64_t> common;
  for (const Ref stage : reader.graph().Items(parts.data)) {
    RETURN_IF_ERROR(CheckWork());
    if (reader.FamilyOf(stage) != Family::kTreeModel ||
        reader.FamilyOf(reader.Attribute(stage, "tree_")) != Family::kTree)
      return Broken("a stage that is no fitted tree");
    ASSIGN_OR_RETURN(const uint64_t width, reader.WidthOf(stage));
    if (std::exchange(common, width).value_or(width) != width)
      return Broken("stages for different numbers of features");
  }
  return absl::OkStatus();
}

absl::Status CheckHistogramBoosting(StateReader& reader, Ref model) {
  const Ref stages = reader.Attribute(model, "_predictors");
  if (stages.is(Kind::kNone)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNoPreprocessor(reader, model));
  const std::optional<uint64_t> width =
      reader.graph().Size(reader.Attribute(model, "n_features_in_"));
  if (!width || !stages.is(Kind::kList))
    return Unclear("no plain number of features, or no list of stages");
  for (const Ref stage : reader.graph().Items(stages)) {
    RETURN_IF_ERROR(ChargeWork(sizeof(Ref)));
    if (!stage.is(Kind::kList)) return Unclear("a stage that is no list");
    for (const Ref predictor : reader.graph().Items(stage)) {
      const Budget::Loan loan(reader.budget());
      RETURN_IF_ERROR(CheckPredictor(reader, predictor, *width));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::pickle
