// Finds every place in a graph that can name an operator.
//
// A node's operator can be a function of the library. An attribute can name a
// function or an operator, with attributes of its own, and so can the default
// of a function's attribute and the library's tables of gradients. Every
// function is judged whether or not a node calls it, because Python loads them
// all, and Grappler swaps functions that implement the same interface.
#include "validators/tensorflow/graph.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/tensorflow/operators.h"
#include "validators/tensorflow/paths.h"

namespace tensorgate::tensorflow {
namespace {

// A name's place in a table with room to grow, and what the later passes keep
// for it.
constexpr uint64_t kBytesPerName = 192;

// An input gives ":" and "^" a meaning, so with them in a name, one input could
// stand for two nodes.
bool IsPlainName(std::string_view name) {
  return !name.empty() && !name.starts_with('^') &&
         std::ranges::none_of(name, [](uint8_t byte) {
           return byte == ':' || absl::ascii_iscntrl(byte);
         });
}

void AddName(std::string_view kind, std::string_view name, size_t position,
             const Field& place,
             absl::flat_hash_map<std::string_view, size_t>& names,
             Findings& findings) {
  if (!names.try_emplace(name, position).second) {
    findings.Add(rules::kDuplicateName,
                 absl::StrCat("a second ", kind, " is named ", Quote(name)),
                 {place.offset});
  }
  // No input names a function.
  if (kind == "function" ? name.empty() : !IsPlainName(name)) {
    findings.Add(rules::kTensorFlowGraph,
                 absl::StrCat("no ", kind, " can be named ", Quote(name)),
                 {place.offset});
  }
}

absl::Status AddNodes(const Field& holder, uint32_t number, Body& body,
                      const ScanContext& scan) {
  const uint64_t count = holder.CountOf(number);
  RETURN_IF_ERROR(scan.budget.Charge(CheckedU64(count) * kBytesPerName,
                                     "memory for the graph"));
  body.nodes.reserve(count);
  body.node_named.reserve(count);
  for (const Field& node : holder.All(number)) {
    AddName("node", node.Text(NodeDef::kName), body.nodes.size(), node,
            body.node_named, scan.findings);
    CheckMap(node, NodeDef::kAttributes, 0, scan.findings);
    body.nodes.push_back(&node);
  }
  return absl::OkStatus();
}

absl::Status AddFunction(const Field& function, Graph& graph,
                         const ScanContext& scan) {
  const Field& signature = Child(function, FunctionDef::kSignature);
  Body& body = graph.bodies.emplace_back(
      Body{.function = &function, .name = signature.Text(OpDef::kName)});
  AddName("function", body.name, graph.bodies.size() - 1, function,
          graph.function_named, scan.findings);
  // Python's loader calls the function, and the C++ importer refuses it or
  // runs the operator.
  if (IsRegistered(body.name)) {
    scan.findings.Add(rules::kTensorFlowGraph,
                      absl::StrCat("a function has the name of the operator ",
                                   Quote(body.name)),
                      {function.offset});
    graph.function_named.erase(body.name);
  }
  CheckMap(function, FunctionDef::kAttributes, 0, scan.findings);
  RETURN_IF_ERROR(scan.budget.Charge(
      CheckedU64(signature.CountOf(OpDef::kArguments)) * kBytesPerName,
      "memory for the graph"));
  size_t position = 0;
  for (const Field& argument : signature.All(OpDef::kArguments)) {
    AddName("argument", argument.Text(ArgDef::kName), position++, argument,
            body.argument_named, scan.findings);
  }
  return AddNodes(function, FunctionDef::kNodes, body, scan);
}

void VisitValue(const Field& value, const Field* holder, VisitReference visit) {
  ForEachFunctionIn(value, [&](const Field& callee) {
    const std::string_view name = callee.Text(NameAttrList::kName);
    // An optional function that is left out has an empty name.
    if (name.empty()) return;
    const bool is_direct = &callee == value.Find(AttrValue::kFunction);
    visit(name, callee, is_direct ? holder : nullptr);
  });
}

}  // namespace

std::string Body::Describe(const Field& node) const {
  return absl::StrCat(
      "the node ", Quote(node.Text(NodeDef::kName)),
      function != nullptr ? " of the function " + Quote(name) : "");
}

std::string_view NodeOf(std::string_view input) {
  return Before(absl::StripPrefix(input, "^"), ':');
}

absl::StatusOr<Graph> IndexGraph(const Field& proto, const ScanContext& scan) {
  const Field& library = Child(proto, GraphDef::kLibrary);
  const uint64_t bodies = 1 + library.CountOf(Library::kFunctions);
  RETURN_IF_ERROR(scan.budget.Charge(
      CheckedU64(bodies) * (sizeof(Body) + 2 * kBytesPerName),
      "memory for the graph"));
  Graph graph{.proto = &proto};
  graph.bodies.reserve(bodies);
  RETURN_IF_ERROR(
      AddNodes(proto, GraphDef::kNodes, graph.bodies.emplace_back(), scan));
  for (const Field& function : library.All(Library::kFunctions))
    RETURN_IF_ERROR(AddFunction(function, graph, scan));
  return graph;
}

void ForEachReference(const Graph& graph, VisitReference visit) {
  for (const Body& body : graph.bodies) {
    for (const Field* node : body.nodes) {
      for (const Field& entry : node->All(NodeDef::kAttributes))
        VisitValue(Child(entry, MapEntry::kValue), node, visit);
    }
    if (body.function == nullptr) continue;
    for (const Field& entry : body.function->All(FunctionDef::kAttributes))
      VisitValue(Child(entry, MapEntry::kValue), nullptr, visit);
    for (const Field& declared :
         Child(*body.function, FunctionDef::kSignature).All(OpDef::kAttributes))
      VisitValue(Child(declared, OpDef::kDefaultValue), nullptr, visit);
  }
  const Field& library = Child(*graph.proto, GraphDef::kLibrary);
  for (const Field& row : library.All(Library::kGradients))
    visit(row.Text(Library::kGradientFunction), row, nullptr);
  for (const Field& row : library.All(Library::kRegisteredGradients))
    visit(row.Text(Library::kRegisteredFunction), row, nullptr);
}

void ValidateOperators(const Graph& graph, const ScanContext& scan) {
  for (const Body& body : graph.bodies) {
    for (const Field* node : body.nodes) {
      const std::string_view op = node->Text(NodeDef::kOp);
      if (op.empty()) {
        scan.findings.Add(rules::kTensorFlowGraph,
                          body.Describe(*node) + " has no operator",
                          {node->offset});
      } else if (!graph.function_named.contains(op) && !TakesPath(op)) {
        CheckOperatorOf(*node, {node->offset}, scan);
      }
    }
  }
  ForEachReference(
      graph, [&](std::string_view name, const Field& place, const Field*) {
        if (!graph.function_named.contains(name))
          CheckTensorFlowOperator(name, {place.offset}, scan);
      });
}

}  // namespace tensorgate::tensorflow
