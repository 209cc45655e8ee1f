// Tensors share buffers, so any kernel that is given a path might write over
// it. The saver's filename, an asset's path and the handle of its variable may
// therefore go only to a node that
//
//   only reads them     an operator that opens files, or one of kReaders
//   passes them on      so that the tracer finds them in its value, or in the
//                       argument of the function that it calls
//
// and none of those nodes may have a private attribute that we do not know.
#include "validators/tensorflow/consumers.h"

#include <algorithm>
#include <string_view>

#include "validators/tensorflow/paths.h"

namespace tensorgate::tensorflow {
namespace {

constexpr Origins kAssets =
    origin::kAsset | origin::kAssetIfFed | origin::kAssetInVariable;
constexpr Origins kFedPaths = origin::kSaver | kAssets;

constexpr std::string_view kReaders[] = {"StaticRegexFullMatch",
                                         "VarIsInitializedOp"};

// TensorFlow checks a node's other attributes against its operator.
constexpr std::string_view kPrivateAttributes[] = {
    "_XlaCompile",
    "_XlaMustCompile",
    "_XlaScope",
    "_XlaSeparateCompiledGradients",
    "_acd_function_control_output",
    "_class",
    "_collective_manager_ids",
    "_disable_call_shape_inference",
    "_gradient_op_type",
    "_handle_dtypes",
    "_handle_shapes",
    "_has_manual_control_dependencies",
    "_output_shapes",
    "_read_only_resource_inputs",
    "_user_specified_name",
    "_xla_inferred_shapes",
};

bool HasUnknownAttribute(const Field& node) {
  for (const Field& entry : node.All(NodeDef::kAttributes)) {
    const std::string_view key = entry.Text(MapEntry::kKey);
    if (key.starts_with('_') &&
        std::ranges::count(kPrivateAttributes, key) == 0)
      return true;
  }
  return false;
}

Origins EscapedAtNode(const Graph& graph, size_t body, size_t position,
                      Tracer& tracer) {
  const Field& node = *graph.bodies[body].nodes[position];
  const std::string_view op = node.Text(NodeDef::kOp);
  const bool only_reads = TakesPath(op) ||
                          std::ranges::count(kReaders, op) > 0 ||
                          (body == 0 && tracer.StoresAsset(node));
  const auto callee = graph.function_named.find(CalledBy(node));
  const bool is_call = callee != graph.function_named.end();
  const Origins own = tracer.OfNode(body, position);
  Origins handled = own;
  Origins escaped = is_call ? tracer.OfCall(node) & ~own : 0;
  size_t next = 0;
  for (const std::string_view input : DataInputs(node)) {
    const Origins given = tracer.Resolve(body, input);
    const Origins kept =
        is_call ? tracer.OfArgument(callee->second, next++) : own;
    handled |= given;
    if (!only_reads) escaped |= given & ~kept;
  }
  return HasUnknownAttribute(node) ? escaped | handled : escaped;
}

// Python can hand a function's result to any other function.
Origins EscapedInPython(const Body& names, size_t body, const Callers& callers,
                        Tracer& tracer) {
  if (!callers.binds_asset) return 0;
  Origins escaped = callers.hides_asset ? origin::kAsset : 0;
  const std::vector<bool>& is_asset = *callers.binds_asset;
  const size_t first = Child(*names.function, FunctionDef::kSignature)
                           .CountOf(OpDef::kArguments) -
                       is_asset.size();
  for (size_t i = 0; i < is_asset.size(); ++i) {
    if (is_asset[i])
      escaped |= origin::kAsset & ~tracer.OfArgument(body, first + i);
  }
  for (const Field& result : names.function->All(FunctionDef::kResults))
    escaped |= tracer.Resolve(body, result.Text(MapEntry::kValue));
  return escaped;
}

}  // namespace

Origins FindEscapedPaths(const Graph& graph,
                         const std::vector<Callers>& callers, Tracer& tracer) {
  Origins escaped = 0;
  for (size_t body = 0; body < graph.bodies.size(); ++body) {
    const Body& names = graph.bodies[body];
    for (size_t i = 0; i < names.nodes.size(); ++i)
      escaped |= EscapedAtNode(graph, body, i, tracer);
    if (body != 0)
      escaped |= EscapedInPython(names, body, callers[body], tracer);
  }
  // A variable shares its buffer with the path that was assigned to it.
  if ((escaped & kAssets) != 0) escaped |= kAssets;
  return escaped & kFedPaths;
}

}  // namespace tensorgate::tensorflow
