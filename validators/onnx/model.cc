// Checks an ONNX model, in two passes.
//
// ValidateReach() checks what the model can make a loader touch: the paths of
// external data, and nodes that run Python or open files. It also runs on a
// model whose parse failed, so that damage cannot hide those.
//
// ValidateModel() checks that the model is complete, and that each tensor has
// the data that its type and shape need. Unlike onnx's checker
// (onnx/checker.cc), it does not look at what the operators mean.
#include "validators/onnx/model.h"

#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "parsers/onnx/schema.h"
#include "tensorgate/text.h"
#include "validators/onnx/external_data.h"
#include "validators/onnx/sparse.h"

namespace tensorgate::onnx {
namespace {

Place PlaceOf(const TensorClaim& claim) {
  return {claim.proto->offset, claim.name};
}

absl::InlinedVector<const Field*, 2> PartsOf(const TensorClaim& claim) {
  if (!claim.sparse) return {claim.proto};
  absl::InlinedVector<const Field*, 2> parts;
  for (const uint32_t number :
       {SparseTensorProto::kValues, SparseTensorProto::kIndices}) {
    if (const Field* part = claim.proto->Find(number)) parts.push_back(part);
  }
  return parts;
}

// We can read a larger or deeper model than protobuf does, but loaders that are
// built on protobuf cannot.
void CheckEncoding(const protobuf::ParsedMessage& message, Findings& findings) {
  if (message.root->end > protobuf::kMaxMessageBytes) {
    findings.Add(rules::kProtobufLimit,
                 absl::StrCat("the model is ", HumanBytes(message.root->end),
                              "; protobuf refuses a message of 2 GB or more"));
  }
  if (message.depth > protobuf::kDefaultRecursionLimit) {
    findings.Add(rules::kProtobufLimit,
                 absl::StrCat("messages nest ", message.depth,
                              " deep; protobuf refuses a depth over ",
                              protobuf::kDefaultRecursionLimit));
  }
  if (const auto& unknown = message.unknown_fields; unknown.count > 0) {
    findings.Add(rules::kOnnxUnknownField,
                 absl::StrCat(Count(unknown.count, "unknown field"),
                              ", starting with field ", unknown.number,
                              " of a ", unknown.message->name),
                 {unknown.offset});
  }
}

// A file that is cut between two fields is still valid protobuf, so a missing
// graph or operator set is the only sign of that truncation.
void CheckComplete(const ModelClaims& claims, Findings& findings) {
  constexpr int64_t kFirstVersionWithOpsets = 3;
  const Field& model = *claims.message.root;
  const int64_t version = model.Integer(ModelProto::kIrVersion);
  if (version <= 0) {
    findings.Add(rules::kOnnxIrregular,
                 "the model has no IR version, which onnx's checker and "
                 "onnxruntime refuse");
  } else if (version > kNewestIrVersion) {
    findings.Add(rules::kUnsupportedVersion,
                 absl::StrCat("ONNX IR version ", version, " is newer than ",
                              kNewestIrVersion, ", the last known"));
  }
  if (model.Find(ModelProto::kGraph) == nullptr) {
    findings.Add(rules::kOnnxIncomplete,
                 "the model has no graph; the file is probably truncated",
                 {model.end});
  } else if (version >= kFirstVersionWithOpsets &&
             model.Find(ModelProto::kOpsetImport) == nullptr) {
    findings.Add(
        claims.nodes.empty() ? rules::kOnnxIrregular : rules::kOnnxIncomplete,
        "the model imports no operator set; the file is probably truncated",
        {model.end});
  }
}

// Nodes refer to initializers by name. With two of one name in a graph, the
// weights would depend on which of them a loader keeps.
void CheckInitializerNames(const ModelClaims& claims, Findings& findings) {
  absl::flat_hash_set<std::pair<const Field*, std::string_view>> seen;
  for (const TensorClaim& claim : claims.tensors) {
    if (claim.role != Role::kInitializer) continue;
    if (StoredName(claim).empty()) {
      findings.Add(rules::kOnnxIrregular,
                   "an initializer has no name, so no node can use it",
                   PlaceOf(claim));
    } else if (!seen.emplace(claim.graph, claim.name).second) {
      findings.Add(rules::kDuplicateName,
                   "duplicate initializer name in one graph", PlaceOf(claim));
    }
  }
}

// Adds the tensor's size to `total_bytes`. That sum is limited, because many
// tensors can name the same external bytes and so make a small model huge.
absl::StatusOr<ValidTensor> ValidateClaim(const TensorClaim& claim,
                                          CheckedU64& total_bytes,
                                          Context& context) {
  if (claim.sparse &&
      claim.proto->Find(SparseTensorProto::kValues) == nullptr) {
    return Fault(rules::kOnnxSparse, "the sparse tensor has no values");
  }
  ValidTensor tensor{.claim = &claim};
  for (const Field* proto : PartsOf(claim)) {
    ASSIGN_OR_RETURN(DenseTensor part,
                     ValidateTensor(*proto, PlaceOf(claim), context));
    total_bytes += part.byte_length;
    tensor.understood.Update(part.understood);
    tensor.parts.push_back(std::move(part));
  }
  RETURN_IF_ERROR(
      context.budget.CheckExpansion(total_bytes, "the size of the tensors"));
  if (!claim.sparse) {
    tensor.shape = tensor.parts[0].shape;
    return tensor;
  }
  ASSIGN_OR_RETURN(
      tensor.shape,
      ValidateDims(*claim.proto, SparseTensorProto::kDims, context.budget));
  if (tensor.understood.ok()) {
    RETURN_IF_ERROR(ValidateSparse(
        tensor.shape, tensor.parts[0],
        tensor.parts.size() > 1 ? &tensor.parts[1] : nullptr, context));
  }
  return tensor;
}

}  // namespace

std::vector<NodeFile> ValidateReach(ModelClaims& claims, Context& context) {
  if (claims.message.root == nullptr) return {};
  for (const TensorClaim& claim : claims.tensors) {
    for (const Field* proto : PartsOf(claim))
      CheckExternalPaths(*proto, PlaceOf(claim), context);
  }
  return ValidateNodes(claims, claims.names, context);
}

absl::StatusOr<std::vector<ValidTensor>> ValidateModel(
    const ModelClaims& claims, Context& context) {
  CheckEncoding(claims.message, context.findings);
  CheckComplete(claims, context.findings);
  // Twice the size also covers the table of names and a sparse tensor's
  // indices.
  RETURN_IF_ERROR(context.budget.Charge(
      CheckedU64(claims.tensors.size()) * (2 * sizeof(ValidTensor)),
      "memory for tensors"));
  CheckInitializerNames(claims, context.findings);

  std::vector<ValidTensor> tensors;
  tensors.reserve(claims.tensors.size());
  CheckedU64 total_bytes;
  absl::Status unfinished;
  for (const TensorClaim& claim : claims.tensors) {
    absl::StatusOr<ValidTensor> tensor =
        ValidateClaim(claim, total_bytes, context);
    if (tensor.ok()) {
      context.findings.Add(At(tensor->understood, PlaceOf(claim)));
      tensors.push_back(*std::move(tensor));
      continue;
    }
    const absl::Status fault = At(tensor.status(), PlaceOf(claim));
    // A tensor may be left out only if a finding refuses the whole model. Any
    // other fault, such as a limit, fails the call.
    const Rule* rule = RuleOf(fault);
    if (rule == nullptr || !rule->refuses_model) {
      unfinished.Update(fault);
    } else if (rule->verdict == Verdict::kUnsafe ||
               rule == &rules::kMissingFile || rule == &rules::kOnnxChecksum) {
      context.ReportOnce(fault);
    } else {
      context.findings.Add(fault);
    }
  }
  RETURN_IF_ERROR(unfinished);
  return tensors;
}

}  // namespace tensorgate::onnx
