#include "validators/onnx/nodes.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "parsers/onnx/schema.h"
#include "tensorgate/text.h"
#include "validators/name_list.h"

namespace tensorgate::onnx {
namespace {

// These make the runtime import and call Python code that the model names.
// PyTorch's exporter and some builds of onnxruntime know them under several
// domains, so the domain is ignored.
constexpr std::string_view kPythonOperators = "PyOp PythonOp PythonOpGrad";

std::string Describe(const Field& node) {
  const std::string_view name = node.Text(NodeProto::kName);
  return absl::StrCat("the ", node.Text(NodeProto::kOpType), " node",
                      name.empty() ? "" : " " + Quote(name));
}

bool IsReference(const Field& attribute) {
  return !attribute.Text(AttributeProto::kRefAttrName).empty();
}

// ep_cache_context holds the compiled graph itself if embed_mode is 1, the
// default, and otherwise a path. If the attribute is repeated, any copy counts.
bool MayNameFile(const Field& node) {
  for (const Field& attribute : node.All(NodeProto::kAttribute)) {
    if (attribute.Text(AttributeProto::kName) != "embed_mode") continue;
    if (IsReference(attribute) || attribute.Integer(AttributeProto::kI) != 1)
      return true;
  }
  return false;
}

// An EPContext node has a graph that was compiled for an accelerator, which
// onnxruntime hands to a driver. We cannot check that graph, only that the
// files which the node names lie in the model's folder.
class ContextChecker {
 public:
  ContextChecker(Arena& arena, Context& context)
      : arena_(arena), context_(context) {}

  void Check(const Field& node) {
    context_.findings.Add(
        rules::kOnnxCompiledContext,
        "the compiled graph of an EPContext node was not checked",
        {node.offset});
    const bool names_file = MayNameFile(node);
    for (const Field& attribute : node.All(NodeProto::kAttribute)) {
      const std::string_view name = attribute.Text(AttributeProto::kName);
      if (name != "onnx_model_filename" &&
          (name != "ep_cache_context" || !names_file))
        continue;
      const absl::Status status = CheckPath(attribute);
      if (status.ok()) continue;
      const absl::Status placed =
          At(Within(absl::StrCat(name, " of ", Describe(node)), status),
             {attribute.offset});
      if (RuleOf(status) != &rules::kMissingFile) {
        context_.findings.Add(placed);
      } else {
        // A runtime may be given the file another way, and no tensor depends on
        // it.
        context_.findings.Add(rules::kOnnxCompiledContext, placed.message(),
                              {attribute.offset});
      }
    }
  }

  std::vector<NodeFile> Finish() && { return std::move(files_); }

 private:
  absl::Status CheckPath(const Field& attribute) {
    if (IsReference(attribute))
      return Fault(rules::kOnnxIndirectPath,
                   "the path comes from the function's caller");
    const Field* text = attribute.Find(AttributeProto::kS);
    if (text == nullptr || text->value == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        const ByteSpan path,
        context_.source.Fetch(text->body_offset(), text->value, arena_,
                              context_.budget, "memory for paths"));
    ASSIGN_OR_RETURN(const DataFile* file, context_.files.Open(AsText(path)));
    return context_.budget.Append(files_, NodeFile{AsText(path), file},
                                  "memory for paths");
  }

  Arena& arena_;
  Context& context_;
  std::vector<NodeFile> files_;
};

// An operator outside the standard domains runs whatever code the runtime has
// for it. Calls of the model's own functions are exempt, since we see their
// nodes.
void NoteCustomOperators(const ModelClaims& claims, Findings& findings) {
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> functions;
  for (const Field& function :
       claims.message.root->All(ModelProto::kFunctions)) {
    functions.emplace(function.Text(FunctionProto::kDomain),
                      function.Text(FunctionProto::kName));
  }
  absl::flat_hash_set<std::string_view> noted;
  for (const Field* node : claims.nodes) {
    const std::string_view domain = node->Text(NodeProto::kDomain);
    const std::string_view name = node->Text(NodeProto::kOpType);
    if (IsStandardDomain(domain) || functions.contains({domain, name}) ||
        !noted.insert(domain).second)
      continue;
    findings.Add(rules::kOnnxCustomOperators,
                 absl::StrCat("custom operators from the domain ",
                              Quote(domain), ", such as ", Quote(name)),
                 {node->offset});
  }
}

}  // namespace

bool IsStandardDomain(std::string_view domain) {
  constexpr std::string_view kStandard[] = {"",
                                            "ai.onnx",
                                            "ai.onnx.ml",
                                            "ai.onnx.training",
                                            "ai.onnx.preview",
                                            "ai.onnx.preview.training"};
  return std::ranges::count(kStandard, domain) > 0;
}

std::vector<NodeFile> ValidateNodes(const ModelClaims& claims, Arena& arena,
                                    Context& context) {
  ContextChecker contexts(arena, context);
  for (const Field* node : claims.nodes) {
    const std::string_view name = node->Text(NodeProto::kOpType);
    if (name == "EPContext") contexts.Check(*node);
    if (IsListed<kPythonOperators>(name)) {
      RefuseUnlessAdmitted(
          rules::kOnnxPythonNode,
          {"operator",
           absl::StrCat("onnx.", name),
           {node->offset},
           absl::StrCat("of ", Describe(*node), " runs Python code")},
          {context.options, context.budget, context.findings});
    }
  }
  NoteCustomOperators(claims, context.findings);
  return std::move(contexts).Finish();
}

}  // namespace tensorgate::onnx
