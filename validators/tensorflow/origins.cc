// Follows a value backwards through the few operators that TensorFlow's own
// writers put between a fed path and the operator that opens it:
//
//   filename -> StringJoin(Select(".part", "_temp/part")) -> ShardedFilename
//            -> SaveV2, and through Pack to MergeV2Checkpoints
//   asset    -> a variable, in TensorFlow 2 -> InitializeTableFromTextFileV2
//
// An argument of a function has the origins of all its callers' inputs. Any
// other operator, a cycle, or a chain that is too long gives kUnknown.
#include "validators/tensorflow/origins.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "parsers/tensorflow/tensor.h"

namespace tensorgate::tensorflow {
namespace {

using namespace origin;  // NOLINT(google-build-using-namespace)

// Each level of nested calls takes one step.
constexpr int kDeepestTrace = 64;

// The filename that tf.compat.v1.train.Saver gives its graph unless told
// another.
constexpr std::string_view kDefaultFilename = "model";

// Empty if the attribute is something else, such as a caller's attribute.
std::optional<std::string_view> TextAttribute(const Field& node,
                                              std::string_view key) {
  const Field* value = Attribute(node, key);
  if (value == nullptr) return "";
  const Field* text = value->Find(AttrValue::kText);
  return text != nullptr ? std::optional(text->text()) : std::nullopt;
}

// The one text that all the elements of a Const have.
std::optional<std::string_view> TextOf(const Field& node) {
  const Field* value = Attribute(node, "value");
  if (node.Text(NodeDef::kOp) != "Const" || value == nullptr)
    return std::nullopt;
  const Field& tensor = Child(*value, AttrValue::kTensor);
  if (tensor.Integer(TensorProto::kType) != kStringCode ||
      tensor.CountOf(TensorProto::kContent) > 0 ||
      tensor.CountOf(TensorProto::kStrings) != 1)
    return std::nullopt;
  return tensor.Text(TensorProto::kStrings);
}

// ".part", "_temp/part" or, before version 2.4, "_temp_HEX/part".
bool IsSaverSuffix(std::string_view text) {
  if (text == ".part") return true;
  return absl::ConsumePrefix(&text, "_temp") &&
         (absl::ConsumeSuffix(&text, "/part") ||
          absl::ConsumeSuffix(&text, "\\part")) &&
         std::ranges::all_of(absl::StripPrefix(text, "_"),
                             absl::ascii_isxdigit);
}

// A name that no other kind of file has, and neither a path nor a pattern.
bool IsCheckpointName(std::string_view text) {
  if (text == kDefaultFilename) return true;
  return text.ends_with(".ckpt") && std::ranges::all_of(text, [](char letter) {
           return absl::ascii_isalnum(letter) ||
                  absl::StrContains("._-", letter);
         });
}

Origins OfText(std::optional<std::string_view> text) {
  if (!text) return kConstant;
  if (text->empty()) return kEmptyText;
  if (text == kDefaultFilename) return kSpareSaver;
  return IsSaverSuffix(*text) ? kSuffix : kConstant;
}

// For an operator that appends to a path.
Origins KeepingOnlySavers(Origins origins) {
  constexpr Origins kSavers =
      kSaver | kRestorer | kSpareSaver | kHasDefault | kExtended;
  return (origins & ~kSavers) == 0 ? origins | kExtended : kUnknown;
}

// In a function, "node:output" is all the tensors of that output. There may be
// none or several, which moves the later inputs. Python writes no such input,
// and no argument that is a list.
bool MayBeList(std::string_view input) {
  const size_t colon = input.find(':');
  return colon != std::string_view::npos && colon == input.rfind(':');
}

bool HasLists(const Body& body) {
  if (body.function == nullptr) return false;
  for (const Field& argument :
       Child(*body.function, FunctionDef::kSignature).All(OpDef::kArguments)) {
    if (!argument.Text(ArgDef::kNumber).empty() ||
        !argument.Text(ArgDef::kTypeList).empty())
      return true;
  }
  for (const Field& result : body.function->All(FunctionDef::kResults)) {
    if (MayBeList(result.Text(MapEntry::kValue))) return true;
  }
  return std::ranges::any_of(body.nodes, [](const Field* node) {
    for (const Field& input : node->All(NodeDef::kInputs)) {
      if (input.text().starts_with('^')) break;
      if (MayBeList(input.text())) return true;
    }
    return false;
  });
}

bool IsPlaceholder(std::string_view op) {
  return op == "Placeholder" || op == "PlaceholderV2";
}

}  // namespace

Tracer::Tracer(const Graph& graph, const Runs& runs,
               const std::vector<Callers>& callers)
    : graph_(graph),
      runs_(runs),
      callers_(callers),
      of_results_(graph.bodies.size()) {
  for (const Body& body : graph.bodies) {
    has_lists_.push_back(HasLists(body));
    of_nodes_.emplace_back(body.nodes.size());
    of_arguments_.emplace_back(
        body.function == nullptr
            ? 0
            : Child(*body.function, FunctionDef::kSignature)
                  .CountOf(OpDef::kArguments));
  }
  absl::flat_hash_set<const Field*> handles;
  for (const Field* node : graph.bodies[0].nodes) {
    if (StoresAsset(*node))
      handles.insert(OwnNode(node->Text(NodeDef::kInputs), "VarHandleOp", {}));
  }
  for (const Field* handle : handles) {
    const std::string_view name =
        TextAttribute(*handle, "shared_name").value_or("");
    // TensorFlow gives names such as "_AnonymousVar0" to other variables.
    if (!name.empty() && !name.starts_with('_')) asset_variables_.insert(name);
  }
}

bool Tracer::StoresAsset(const Field& node) const {
  if (node.Text(NodeDef::kOp) != "AssignVariableOp") return false;
  const Inputs inputs = DataInputs(node);
  return inputs.size() == 2 &&
         OwnNode(inputs[0], "VarHandleOp", Feed::kNone) != nullptr &&
         OwnNode(inputs[1], "Placeholder", Feed::kAssetPath) != nullptr;
}

const Field* Tracer::OwnNode(std::string_view input, std::string_view op,
                             Feed feed) const {
  const Body& body = graph_.bodies[0];
  const auto found = body.node_named.find(NodeOf(input));
  if (found == body.node_named.end() || runs_.feeds[found->second] != feed)
    return nullptr;
  const Field* node = body.nodes[found->second];
  return node->Text(NodeDef::kOp) == op ? node : nullptr;
}

template <typename Compute>
Origins Tracer::Remembered(Origins& slot, Compute compute) {
  if (slot != 0) return slot;
  if (depth_ == kDeepestTrace) return kUnknown;
  slot = kUnknown;  // This is what a cycle finds.
  ++depth_;
  const Origins origins = compute();
  --depth_;
  return slot = origins != 0 ? origins : kUnknown;
}

Origins Tracer::OfNode(size_t body, size_t node) {
  return Remembered(of_nodes_[body][node],
                    [&] { return ComputeNode(body, node); });
}

Origins Tracer::OfInput(size_t body, size_t node, size_t position) {
  const Inputs inputs = DataInputs(*graph_.bodies[body].nodes[node]);
  if (position >= inputs.size()) return kUnknown;
  return InRunsOf(body, node, Resolve(body, inputs[position]));
}

Origins Tracer::OfArgument(size_t body, size_t position) {
  if (has_lists_[body] || position >= of_arguments_[body].size())
    return kUnknown;
  return Remembered(of_arguments_[body][position],
                    [&] { return ComputeArgument(body, position); });
}

Origins Tracer::OfResult(size_t node) {
  const Origins of_call = OfCall(*graph_.bodies[0].nodes[node]);
  return InRunsOf(0, node, of_call != 0 ? of_call : OfNode(0, node));
}

Origins Tracer::OfCall(const Field& node) {
  const auto callee = graph_.function_named.find(CalledBy(node));
  if (callee == graph_.function_named.end()) return 0;
  if (callers_[callee->second].is_open) return kUnknown;
  return Remembered(of_results_[callee->second], [&] {
    Origins origins = 0;
    for (const Field& result :
         graph_.bodies[callee->second].function->All(FunctionDef::kResults))
      origins |= Resolve(callee->second, result.Text(MapEntry::kValue));
    return origins;
  });
}

// In a function, an input without a colon is an argument.
Origins Tracer::Resolve(size_t body, std::string_view input) {
  if (has_lists_[body]) return kUnknown;
  const Body& names = graph_.bodies[body];
  if (body != 0 && !absl::StrContains(input, ':')) {
    const auto argument = names.argument_named.find(input);
    if (argument == names.argument_named.end()) return kUnknown;
    return OfArgument(body, argument->second);
  }
  const auto node = names.node_named.find(NodeOf(input));
  return node != names.node_named.end() ? OfNode(body, node->second) : kUnknown;
}

// A fed path is the caller's only in the runs that feed it.
Origins Tracer::InRunsOf(size_t body, size_t node, Origins origins) const {
  if (body != 0) return origins;
  const uint8_t runs = runs_.needed_by[node] & ~(kFetchedRun | kValueRun);
  if ((origins & kSaver) != 0) {
    if ((runs & (kInitRun | kOtherRun | kSpareRun)) != 0) origins |= kUnknown;
    if ((runs & kRestoreRun) != 0) origins |= kRestorer;
  }
  if ((origins & kSpareSaver) != 0 && (runs & ~kSpareRun) != 0)
    origins |= kUnknown;
  if ((origins & kAssetIfFed) != 0 &&
      (runs_.needed_by[node] & ~kFetchedRun) != kInitRun)
    origins |= kUnknown;
  return origins;
}

Origins Tracer::ComputeNode(size_t body, size_t position) {
  const Field& node = *graph_.bodies[body].nodes[position];
  if (body == 0 && runs_.feeds[position] != Feed::kNone)
    return ComputeFed(node, runs_.feeds[position]);
  const std::string_view op = node.Text(NodeDef::kOp);
  if (op == "Const") {
    const Origins origins = OfText(TextOf(node));
    // We know which runs need a node only in the graph's own body.
    return body != 0 && origins == kSpareSaver ? kUnknown : origins;
  }
  if (op == "VarHandleOp") {
    // Python's loader names a variable after its node if it has no name.
    std::optional<std::string_view> name = TextAttribute(node, "shared_name");
    const bool is_nameless = name == "";
    if (is_nameless) name = node.Text(NodeDef::kName);
    if (!name) return kUnknown;
    if (!asset_variables_.contains(*name)) return kPlainVariable;
    // A session does not, so there it is one with all the other nameless ones.
    return is_nameless ? kUnknown : kUnknown | kAssetInVariable;
  }
  if (const Origins of_call = OfCall(node); of_call != 0)
    return of_call == kConstant ? kConstant : kUnknown | of_call;
  const Inputs inputs = DataInputs(node);
  const auto of = [&](size_t input) {
    return input < inputs.size() ? Resolve(body, inputs[input]) : kUnknown;
  };
  if (op == "Identity" || op == "PlaceholderWithDefault") return of(0);
  if (op == "Select" || op == "SelectV2") {
    const Origins either = of(1) | of(2);
    return (either & kConstant) == 0 ? either : kUnknown;
  }
  if (op == "ShardedFilename" || op == "ShardedFilespec")
    return KeepingOnlySavers(of(0));
  if (op == "StringJoin" && inputs.size() == 2 && of(1) == kSuffix &&
      TextAttribute(node, "separator") == "")
    return KeepingOnlySavers(of(0));
  if (op == "ReadVariableOp" && body == 0 && !inputs.empty() &&
      OwnNode(inputs[0], "VarHandleOp", Feed::kNone) != nullptr &&
      (of(0) & kAssetInVariable) != 0)
    return kAssetInVariable;
  if (op != "Pack") return kUnknown;
  Origins origins = 0;
  for (size_t input = 0; input < inputs.size(); ++input) origins |= of(input);
  return origins;
}

// Only the first output is fed, and these operators have no other.
Origins Tracer::ComputeFed(const Field& node, Feed feed) const {
  if (feed == Feed::kAnything) return kUnknown;
  const std::string_view op = node.Text(NodeDef::kOp);
  if (IsPlaceholder(op)) return feed == Feed::kAssetPath ? kAsset : kSaver;
  if (op != "Const" && op != "PlaceholderWithDefault") return kUnknown;
  if (feed == Feed::kAssetPath) return kAssetIfFed;
  // A user who fetches a node by name gets the filename's default. Savers wrap
  // that in up to two placeholders.
  const Field* source = &node;
  for (int i = 0; i < 2 && source->Text(NodeDef::kOp) != "Const"; ++i) {
    const std::string_view input = source->Text(NodeDef::kInputs);
    source = OwnNode(input, "Const", Feed::kNone);
    if (source == nullptr)
      source = OwnNode(input, "PlaceholderWithDefault", Feed::kNone);
    if (source == nullptr || input.starts_with('^')) return kUnknown;
  }
  const std::optional<std::string_view> filename = TextOf(*source);
  return filename && IsCheckpointName(*filename) ? kSaver | kHasDefault
                                                 : kUnknown;
}

Origins Tracer::ComputeArgument(size_t body, size_t position) {
  const Callers& callers = callers_[body];
  if (callers.is_open) return kUnknown;
  Origins origins = 0;
  if (const auto& bound = callers.binds_asset) {
    const size_t from_end = of_arguments_[body].size() - position;
    const bool is_asset =
        from_end <= bound->size() && (*bound)[bound->size() - from_end];
    origins = is_asset ? kAsset : kPython;
  }
  for (const Call& call : callers.calls) {
    if (position >= call.inputs.size()) return kUnknown;
    origins |= InRunsOf(call.body, call.node,
                        Resolve(call.body, call.inputs[position]));
  }
  // No writer passes a filename that has a default to a function.
  return (origins & (kSpareSaver | kHasDefault)) != 0 ? kUnknown : origins;
}

}  // namespace tensorgate::tensorflow
