// The scikit-learn models that keep points and compare their input with them:
// neighbors/_binary_tree.pxi, metrics/_pairwise_distances_reduction,
// svm/src/libsvm/libsvm_helper.c and cluster/_k_means_lloyd.pyx. Each takes the
// lengths of all its arrays from one of them.
#include <algorithm>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "validators/pickle/states/checks.h"

namespace tensorgate::pickle {
namespace {

// The places in the state of a KDTree or a BallTree.
enum : size_t {
  kPoints,
  kOrder,
  kNodes,
  kBounds,
  kLeafSize,
  kNodeCount = 6,
  kMetric = 11,
  kWeights
};

absl::Status CheckRanges(StateReader& reader, Ref nodes, uint64_t points) {
  const std::vector<RecordField> fields = reader.FieldsOf(nodes);
  if (fields.size() < 3) return Unclear("no nodes of a known layout");
  ASSIGN_OR_RETURN(const std::vector<int64_t> starts,
                   reader.Read(nodes, "nodes", fields.data()));
  ASSIGN_OR_RETURN(const std::vector<int64_t> ends,
                   reader.Read(nodes, "nodes", &fields[1]));
  ASSIGN_OR_RETURN(const std::vector<int64_t> leaves,
                   reader.Read(nodes, "nodes", &fields[2]));
  for (size_t node = 0; node < starts.size(); ++node) {
    if (starts[node] < 0 || starts[node] > ends[node] ||
        static_cast<uint64_t>(ends[node]) > points)
      return Broken(absl::StrCat("node ", node, " outside its points"));
    if (leaves[node] == 0 && 2 * node + 2 >= starts.size())
      return Broken(absl::StrCat("no children for node ", node));
  }
  return absl::OkStatus();
}

absl::Status CheckMetric(const StateReader& reader, Ref metric,
                         uint64_t width) {
  const std::span<const Ref> state =
      reader.graph().Items(reader.StateOf(metric));
  if (reader.FamilyOf(metric) != Family::kMetric || state.size() != 3)
    return Unclear("no plain metric");
  if (reader.ClassOf(metric).starts_with("Haversine") && width != 2)
    return Broken("a metric for another number of features");
  if (reader.ClassOf(metric) != "MinkowskiDistance64") return absl::OkStatus();
  ASSIGN_OR_RETURN(const uint64_t weights,
                   reader.LengthOf(state[1], "weights"));
  return weights == 0 || weights == width
             ? absl::OkStatus()
             : Broken("weights for another number of features");
}

// Estimators from before 0.24 do not record their number of features.
absl::Status CheckWidth(const StateReader& reader, Ref model, uint64_t width) {
  const Ref claimed = reader.Attribute(model, "n_features_in_");
  if (reader.graph().Size(claimed) == width) return absl::OkStatus();
  if (!claimed.is(Kind::kNone))
    return Broken("points with another number of features than it takes");
  // Today's classes have other modules, and would skip their check.
  const Global& name =
      reader.graph().globals[reader.meanings().MakerOf(model).index()];
  return absl::StrContains(name.module, "._")
             ? Unclear("no plain number of features")
             : absl::OkStatus();
}

// Further parameters, such as norms, are indexed unchecked.
bool AreUsualParameters(const Graph& graph, Ref parameters) {
  const std::span<const Ref> items = graph.Items(parameters);
  CountWork(items.size() * sizeof(Ref));
  for (size_t i = 0; i < items.size(); i += 2) {
    if (graph.Text(items[i]) != "p" && graph.Text(items[i]) != "w")
      return false;
  }
  return parameters.is(Kind::kNone) || parameters.is(Kind::kDict);
}

// Fails if a search could reach native code with an input of any width.
absl::Status CheckSearch(const StateReader& reader, Ref model) {
  const Graph& graph = reader.graph();
  const auto text = [&](std::string_view name) {
    return graph.Text(reader.Attribute(model, name));
  };
  if (text("metric").empty() || (text("metric") == "precomputed" &&
                                 text("effective_metric_") != "precomputed"))
    return Unclear("a metric of its own");
  for (const char* name : {"metric_params", "effective_metric_params_"}) {
    if (!AreUsualParameters(graph, reader.Attribute(model, name)))
      return Unclear("a metric with parameters other than p and w");
  }
  if (reader.ClassOf(model) == "RadiusNeighborsClassifier" &&
      !text("_fit_method").ends_with("_tree") && text("weights") != "distance")
    return Unclear("a search without a tree, which takes input of any width");
  return absl::OkStatus();
}

// A sparse matrix is passed to libsvm as its values alone.
absl::Status CheckCoefficients(const StateReader& reader, Ref coefficients,
                               const Shape& needed) {
  ASSIGN_OR_RETURN(const Shape shape,
                   reader.ShapeOf(coefficients, 2, "coefficients"));
  bool fits = shape == needed;
  if (reader.FamilyOf(coefficients) != Family::kNone) {
    ASSIGN_OR_RETURN(const uint64_t values,
                     reader.LengthOf(reader.Attribute(coefficients, "data"),
                                     "coefficients"));
    fits &= Product(needed).ToOptional() == values;
  }
  return fits ? absl::OkStatus()
              : Broken("coefficients that do not fit its support vectors");
}

// Each pair of classes has an intercept, and may have two terms for
// probabilities.
absl::Status CheckPairs(const StateReader& reader, Ref model, uint64_t pairs) {
  ASSIGN_OR_RETURN(
      const uint64_t intercepts,
      reader.LengthOf(reader.Attribute(model, "_intercept_"), "intercepts"));
  ASSIGN_OR_RETURN(const uint64_t slopes,
                   reader.LengthOf(reader.Attribute(model, "_probA", "probA_"),
                                   "probabilities"));
  ASSIGN_OR_RETURN(const uint64_t shifts,
                   reader.LengthOf(reader.Attribute(model, "_probB", "probB_"),
                                   "probabilities"));
  const bool may_be_empty =
      reader.graph().Int(reader.Attribute(model, "_effective_probability",
                                          "probability")) == 0;
  if (intercepts == pairs && slopes == shifts &&
      (slopes == pairs || (slopes == 0 && may_be_empty)))
    return absl::OkStatus();
  return Broken("intercepts or probabilities for another number of classes");
}

}  // namespace

absl::Status CheckBinaryTree(StateReader& reader, Ref tree) {
  const std::span<const Ref> state = reader.graph().Items(reader.StateOf(tree));
  if (state.size() <= kMetric) return Broken("no points");
  // Versions before 0.21 save no weights, and later ones crash on such a state.
  if (state.size() == kWeights)
    return Unclear("an old form that newer versions read past the end of");
  ASSIGN_OR_RETURN(const Shape points,
                   reader.ShapeOf(state[kPoints], 2, "points"));
  ASSIGN_OR_RETURN(const uint64_t ordered,
                   reader.LengthOf(state[kOrder], "indices"));
  ASSIGN_OR_RETURN(const uint64_t nodes,
                   reader.LengthOf(state[kNodes], "nodes"));
  ASSIGN_OR_RETURN(const Shape bounds,
                   reader.ShapeOf(state[kBounds], 3, "bounds"));
  uint64_t weighted = ordered;
  if (!state[kWeights].is(Kind::kNone)) {
    ASSIGN_OR_RETURN(weighted, reader.LengthOf(state[kWeights], "weights"));
  }
  // A search divides by it.
  if (reader.graph().Size(state[kLeafSize]).value_or(0) == 0)
    return Broken("leaves without room for a point");
  const uint64_t corners = reader.ClassOf(tree) == "KDTree" ? 2 : 1;
  if (Shape{ordered, weighted} != Shape(2, points[0]) || nodes == 0 ||
      reader.graph().Size(state[kNodeCount]) != nodes ||
      bounds != Shape{corners, nodes, points[1]})
    return Broken("points, indices, nodes and bounds whose shapes do not fit");
  RETURN_IF_ERROR(reader.CheckIndices(state[kOrder], "indices", points[0]));
  RETURN_IF_ERROR(CheckRanges(reader, state[kNodes], points[0]));
  return CheckMetric(reader, state[kMetric], points[1]);
}

absl::Status CheckNeighbors(StateReader& reader, Ref model) {
  const Ref array = reader.Attribute(model, "_fit_X");
  if (array.is(Kind::kNone)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Shape points, reader.ShapeOf(array, 2, "points"));
  RETURN_IF_ERROR(CheckWidth(reader, model, points[1]));
  RETURN_IF_ERROR(CheckSearch(reader, model));
  const Ref count = reader.Attribute(model, "n_samples_fit_");
  if (!count.is(Kind::kNone) && reader.graph().Size(count) != points[0])
    return Broken("a count of points that is not theirs");
  // Native code counts votes by label, for classifiers with one output.
  if (!reader.ClassOf(model).ends_with("Classifier") ||
      reader.graph().Int(reader.Attribute(model, "outputs_2d_")) == 1)
    return absl::OkStatus();
  const Ref labels = reader.Attribute(model, "_y");
  ASSIGN_OR_RETURN(const uint64_t labelled, reader.LengthOf(labels, "labels"));
  ASSIGN_OR_RETURN(
      const uint64_t classes,
      reader.LengthOf(reader.Attribute(model, "classes_"), "classes"));
  if (labelled != points[0])
    return Broken("labels for another number of points");
  return reader.CheckIndices(labels, "labels", classes);
}

absl::Status CheckSupportVectors(StateReader& reader, Ref model) {
  const Ref vectors = reader.Attribute(model, "support_vectors_");
  if (vectors.is(Kind::kNone)) return absl::OkStatus();
  const Ref indices = reader.Attribute(model, "support_");
  ASSIGN_OR_RETURN(const uint64_t count,
                   reader.LengthOf(indices, "support indices"));
  ASSIGN_OR_RETURN(const Shape shape,
                   reader.ShapeOf(vectors, 2, "support vectors"));
  const Family layout = reader.FamilyOf(vectors);
  if (layout != Family::kNone && layout != Family::kCompressedRows)
    return Unclear("support vectors that are not in rows");
  const std::string_view kernel =
      reader.graph().Text(reader.Attribute(model, "kernel"));
  if (kernel.empty()) return Unclear("a kernel of its own");
  if (kernel == "precomputed") {
    if (layout != Family::kNone)
      return Broken("sparse support vectors, whose values it would index by");
    const Shape fitted =
        FindShape(reader.graph(), reader.Attribute(model, "shape_fit_"))
            .value_or(Shape());
    RETURN_IF_ERROR(reader.CheckIndices(indices, "support indices",
                                        fitted.empty() ? 0 : fitted[0]));
  }
  if (shape[0] != count && kernel != "precomputed")
    return Broken("support vectors and indices of different lengths");
  ASSIGN_OR_RETURN(
      const std::vector<int64_t> of_class,
      reader.Read(reader.Attribute(model, "_n_support", "n_support_"),
                  "counts"));
  const uint64_t classes = of_class.size();
  CheckedU64 total;
  for (const int64_t vectors_of_class : of_class) total += vectors_of_class;
  const bool fits = reader.ClassOf(model).ends_with("SVC")
                        ? classes >= 2 && total.ToOptional() == count
                        : classes == 2;
  if (!fits) return Broken("counts of support vectors that do not add up");
  RETURN_IF_ERROR(CheckCoefficients(
      reader, reader.Attribute(model, "_dual_coef_"), {classes - 1, count}));
  return CheckPairs(reader, model, classes * (classes - 1) / 2);
}

absl::Status CheckCenters(StateReader& reader, Ref model) {
  const Ref centers = reader.Attribute(model, "cluster_centers_");
  if (centers.is(Kind::kNone)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Shape shape, reader.ShapeOf(centers, 2, "centers"));
  return shape[0] == 0 ? Broken("no centers")
                       : CheckWidth(reader, model, shape[1]);
}

}  // namespace tensorgate::pickle
