// Parses an ONNX model, and lists every tensor and node in it. The file is one
// protobuf ModelProto (onnx/onnx.proto), and tensors can lie at any depth:
//
//   model      graph, functions, training graphs
//   graph      initializers, sparse initializers, nodes
//   function   default attributes, nodes
//   node       attributes
//   attribute  tensors, sparse tensors, graphs
//
// Any tensor can name an external file, so one that this walk missed would
// escape the path checks.
#include "parsers/onnx/model.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "parsers/onnx/schema.h"

namespace tensorgate::onnx {
namespace {

constexpr std::string_view kNameless = "tensor";

// What a node's tensors are named after.
std::string_view Label(const Field& node) {
  for (const uint32_t number :
       {NodeProto::kOutput, NodeProto::kName, NodeProto::kOpType}) {
    if (const std::string_view text = node.Text(number); !text.empty())
      return text;
  }
  return kNameless;
}

// Looks at every field that an attribute has, whatever type it declares. Some
// loaders ignore the declared type, so a tensor could hide behind a wrong one.
class Collector {
 public:
  Collector(Budget& budget, ModelClaims& out) : budget_(budget), out_(out) {}

  absl::Status VisitModel(const Field& model) {
    RETURN_IF_ERROR(VisitGraphs(model, ModelProto::kGraph));
    in_main_graph_ = false;
    for (const Field& function : model.All(ModelProto::kFunctions)) {
      RETURN_IF_ERROR(VisitAttributes(function, FunctionProto::kAttributeProto,
                                      function.Text(FunctionProto::kName),
                                      false));
      RETURN_IF_ERROR(VisitNodes(function, FunctionProto::kNode));
    }
    for (const Field& training : model.All(ModelProto::kTrainingInfo)) {
      RETURN_IF_ERROR(
          VisitGraphs(training, TrainingInfoProto::kInitialization));
      RETURN_IF_ERROR(VisitGraphs(training, TrainingInfoProto::kAlgorithm));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status VisitGraphs(const Field& owner, uint32_t number) {
    for (const Field& graph : owner.All(number)) {
      RETURN_IF_ERROR(AddInitializers(graph, GraphProto::kInitializer));
      RETURN_IF_ERROR(AddInitializers(graph, GraphProto::kSparseInitializer));
      RETURN_IF_ERROR(VisitNodes(graph, GraphProto::kNode));
    }
    return absl::OkStatus();
  }

  absl::Status VisitNodes(const Field& owner, uint32_t number) {
    for (const Field& node : owner.All(number)) {
      RETURN_IF_ERROR(
          budget_.Append(out_.nodes, &node, "memory for the graph"));
      if (node.Find(NodeProto::kAttribute) == nullptr) continue;
      RETURN_IF_ERROR(
          VisitAttributes(node, NodeProto::kAttribute, Label(node),
                          node.Text(NodeProto::kOpType) == "Constant"));
    }
    return absl::OkStatus();
  }

  absl::Status VisitAttributes(const Field& owner, uint32_t number,
                               std::string_view label, bool constant) {
    for (const Field& attribute : owner.All(number)) {
      for (const uint32_t holder :
           {AttributeProto::kT, AttributeProto::kTensors,
            AttributeProto::kSparseTensor, AttributeProto::kSparseTensors}) {
        RETURN_IF_ERROR(
            AddAttributeTensors(attribute, holder, label, constant));
      }
    }
    for (const Field& attribute : owner.All(number)) {
      RETURN_IF_ERROR(VisitGraphs(attribute, AttributeProto::kG));
      RETURN_IF_ERROR(VisitGraphs(attribute, AttributeProto::kGraphs));
    }
    return absl::OkStatus();
  }

  absl::Status AddInitializers(const Field& graph, uint32_t number) {
    for (const Field& proto : graph.All(number)) {
      TensorClaim claim{.proto = &proto,
                        .graph = &graph,
                        .role = Role::kInitializer,
                        .sparse = number == GraphProto::kSparseInitializer};
      claim.name = StoredName(claim).empty() ? kNameless : StoredName(claim);
      RETURN_IF_ERROR(Add(claim));
    }
    return absl::OkStatus();
  }

  absl::Status AddAttributeTensors(const Field& attribute, uint32_t number,
                                   std::string_view label, bool constant) {
    uint64_t index = 0;
    for (const Field& proto : attribute.All(number)) {
      const bool listed = proto.spec->is(protobuf::kRepeated);
      std::string name(label);
      if (listed || !constant)
        absl::StrAppend(&name, ".", attribute.Text(AttributeProto::kName));
      if (listed) absl::StrAppend(&name, ".", index++);
      TensorClaim claim{.proto = &proto,
                        .role = Role::kAttribute,
                        .sparse = number >= AttributeProto::kSparseTensor};
      ASSIGN_OR_RETURN(claim.name, out_.names.Copy(name, budget_));
      RETURN_IF_ERROR(Add(claim));
    }
    return absl::OkStatus();
  }

  absl::Status Add(TensorClaim claim) {
    claim.in_main_graph = in_main_graph_;
    RETURN_IF_ERROR(budget_.Check(&Limits::max_tensors, out_.tensors.size() + 1,
                                  "the number of tensors",
                                  {claim.proto->offset}));
    return budget_.Append(out_.tensors, claim, "memory for tensors");
  }

  Budget& budget_;
  ModelClaims& out_;
  bool in_main_graph_ = true;
};

}  // namespace

absl::Status ParseModel(const Source& source, Budget& budget,
                        ModelClaims& out) {
  absl::Status status =
      protobuf::Parse(source, kModelFile, budget, out.message);
  if (out.message.root == nullptr) return status;
  status.Update(protobuf::WithStackFor(out.message.depth, [&] {
    return Collector(budget, out).VisitModel(*out.message.root);
  }));
  return status;
}

std::string_view StoredName(const TensorClaim& claim) {
  const Field* dense = claim.sparse
                           ? claim.proto->Find(SparseTensorProto::kValues)
                           : claim.proto;
  return dense == nullptr ? std::string_view()
                          : dense->Text(TensorProto::kName);
}

}  // namespace tensorgate::onnx
