// Loads a file with graphs in it (parsers/tensorflow/schema.cc has the layout).
//
//   1. Decide which message it is: by its name where a loader goes by that.
//   2. Judge the operators, even if parsing failed, so that damage cannot hide
//      them. Then trace the paths of those that open files.
//   3. For a SavedModel, follow what its loaders open beside it:
//        variables/variables.index   a checkpoint
//        assets/NAME                 files that the graph reads
//        keras_metadata.pb           the JSON from which Keras rebuilds layers
//   4. Add the constants, after the variables.
#include "loaders/tensorflow/graph_file.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/rules/tensorflow.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "base/work.h"
#include "loaders/format_table.h"
#include "loaders/tensorflow/checkpoint.h"
#include "loaders/tensorflow/constants.h"
#include "parsers/tensorflow/detect.h"
#include "tensorgate/text.h"
#include "validators/containment.h"
#include "validators/keras/configuration.h"
#include "validators/tensorflow/paths.h"

namespace tensorgate::tensorflow {
namespace {

// The lengths in a real meta graph break UTF-8 within its first bytes.
bool MayBeText(const Source& source) {
  constexpr size_t kLongestCharacter = 4;
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  const std::string_view head =
      AsText(source.ReadUpTo(0, buffer).value_or(ByteSpan()));
  const size_t slack = head.size() < source.size() ? kLongestCharacter : 1;
  return ValidUtf8Prefix(head) + slack > head.size();
}

const protobuf::FieldSpec& ChooseRoot(const Input& input, Findings& findings) {
  const Outline outline = ReadOutline(*input.source);
  const bool is_meta = HasExtension(input.path, ".meta");
  if (outline.has_onnx_graph && !is_meta && !outline.has_meta_info) {
    findings.Add(rules::kOtherReading,
                 "onnx would find a graph of its own in the file");
  }
  if (!is_meta &&
      !(outline.has_graph && HasExtension(input.path, "saved_model.pb"))) {
    if (outline.has_nodes) return kGraphRoot;
    return outline.has_meta_info ? kMetaGraphRoot : kSavedModelRoot;
  }
  if (outline.has_nodes) {
    findings.Add(
        rules::kOtherReading,
        "the file has nodes too, if it is read as a frozen graph; give "
        "a frozen graph a name such as graph.pb");
  }
  // import_meta_graph() tries that if its own parser refuses the bytes.
  if (is_meta && MayBeText(*input.source)) {
    findings.Add(rules::kOtherReading,
                 "TensorFlow may read the file as text, which was not checked");
  }
  return is_meta ? kMetaGraphRoot : kSavedModelRoot;
}

absl::Status CheckKerasMetadata(const Input& file, const ScanContext& scan) {
  protobuf::ParsedMessage parsed;
  RETURN_IF_ERROR(
      protobuf::Parse(*file.source, kKerasMetadataRoot, scan.budget, parsed));
  for (const Field& node : parsed.root->All(KerasMetadata::kNodes)) {
    const Field* json = node.Find(KerasMetadata::kJson);
    if (json == nullptr || json->value == 0) continue;
    CheckKerasSavedMetadata(
        AsBytes(json->text()),
        "the metadata of " + Quote(node.Text(KerasMetadata::kPath)),
        json->end - json->value, scan);
  }
  return absl::OkStatus();
}

// Keras's load_from_saved_model(), of TensorFlow 1, builds its model from this.
absl::Status CheckKerasExport(const Input& file, const ScanContext& scan) {
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan json,
                   file.source->Fetch(0, file.source->size(), arena,
                                      scan.budget, "memory for JSON"));
  CheckKerasConfiguration(json, "the model's configuration", 0, scan);
  return absl::OkStatus();
}

// Before TensorFlow 2.5 the layers' JSON lay in the object graph, and Keras
// still takes it from there if the file is missing.
void CheckKerasObjects(const Field& meta_graph, const ScanContext& scan) {
  for (const Field& object : Child(meta_graph, MetaGraphDef::kObjectGraph)
                                 .All(SavedObjectGraph::kObjects)) {
    const Field& user = Child(object, SavedObject::kUserObject);
    const Field* json = user.Find(SavedUserObject::kMetadata);
    if (json == nullptr || json->value == 0 ||
        !user.Text(SavedUserObject::kIdentifier).starts_with("_tf_keras"))
      continue;
    CheckKerasSavedMetadata(AsBytes(json->text()), "a Keras object's metadata",
                            json->end - json->value, scan);
  }
}

class GraphFileLoader {
 public:
  GraphFileLoader(LoadContext& context, const Input& input)
      : context_(context),
        input_(input),
        root_(ChooseRoot(input, context.findings())) {}

  absl::Status Load() {
    absl::Status parsed =
        protobuf::Parse(*input_.source, root_, context_.budget(), *message_);
    // A damaged file is judged as far as it goes, but a graph that a limit of
    // ours has cut would only seem to be at fault.
    if (message_->root == nullptr || RuleOf(parsed) == &rules::kOverLimit)
      return parsed;
    RETURN_IF_ERROR(IndexGraphs(*message_->root));
    RETURN_IF_ERROR(parsed);
    details_->Set("message", root_.message->name);
    bool has_nodes = false;
    for (const Program& program : programs_) {
      has_nodes |= !program.graph.bodies[0].nodes.empty();
      RETURN_IF_ERROR(Validate(program));
    }
    if (!has_nodes) {
      return Fault(rules::kTensorFlowGraph,
                   absl::StrCat("the ", root_.message->name,
                                " has no nodes; it may be truncated"));
    }
    if (&root_ == &kSavedModelRoot) RETURN_IF_ERROR(LoadFolder());
    for (size_t i = 0; i < programs_.size(); ++i) {
      RETURN_IF_ERROR(AddConstants(
          context_, input_, message_, programs_[i].graph,
          i == 0 ? "" : absl::StrCat("meta_graphs/", i, "/"), *details_));
    }
    context_.model().AddDetails(std::move(details_));
    return absl::OkStatus();
  }

 private:
  struct Program {
    // Empty for a bare graph.
    const Field* meta_graph;
    Graph graph;
  };

  absl::Status IndexGraphs(const Field& root) {
    static constexpr Field kNoMetaGraph;
    if (&root_ == &kGraphRoot) return Index(kNoMetaGraph, root);
    if (&root_ == &kMetaGraphRoot)
      return Index(root, Child(root, MetaGraphDef::kGraph));
    for (const Field& meta_graph : root.All(SavedModel::kMetaGraphs))
      RETURN_IF_ERROR(
          Index(meta_graph, Child(meta_graph, MetaGraphDef::kGraph)));
    return absl::OkStatus();
  }

  absl::Status Index(const Field& meta_graph, const Field& proto) {
    ASSIGN_OR_RETURN(Graph graph, IndexGraph(proto, context_.scan()));
    ValidateOperators(graph, context_.scan());
    return context_.budget().Append(
        programs_, Program{&meta_graph, std::move(graph)}, "memory for graphs");
  }

  absl::Status Validate(const Program& program) {
    const Field& meta_graph = *program.meta_graph;
    ValidateMaps(meta_graph, context_.findings());
    CheckKerasObjects(meta_graph, context_.scan());
    // Only the loaders of a SavedModel feed assets.
    std::vector<Asset> assets;
    if (&root_ == &kSavedModelRoot) {
      ASSIGN_OR_RETURN(assets, ListAssets(meta_graph, context_.budget()));
    }
    for (const Asset& asset : assets) asset_names_.insert(asset.filename);
    needs_variables_ |= !Child(meta_graph, MetaGraphDef::kSaver)
                             .Text(SaverDef::kRestore)
                             .empty();
    RETURN_IF_ERROR(
        ValidatePaths(program.graph, meta_graph, assets, context_.scan()));
    return details_->AddGraph(program.graph, meta_graph, assets,
                              context_.budget());
  }

  // Returns whether the file is there, even if it cannot be loaded.
  bool LoadIfPresent(std::string_view name, LoadContext::Loader load) {
    absl::StatusOr<OpenedFile> file = context_.resolver().Open(name);
    if (RuleOf(file.status()) == &rules::kMissingFile) return false;
    context_.Fail(file.status());
    if (file.ok()) context_.WithOpenedSibling(name, *std::move(file), load);
    return true;
  }

  absl::Status LoadFolder() {
    const auto name_only = [](const Input&) { return absl::OkStatus(); };
    RETURN_IF_ERROR(context_.budget().Check(
        &Limits::max_files, asset_names_.size(), "the number of assets"));
    for (const std::string& name : asset_names_) {
      RETURN_IF_ERROR(ChargeWork(kWorkPerRead));
      // Python's join() drops the folder if the name is absolute.
      if (const absl::Status contained = CheckRelativePath(name);
          !contained.ok()) {
        context_.Fail(Within("an asset", contained));
      } else if (!LoadIfPresent("assets/" + name, name_only)) {
        context_.findings().Add(rules::kTensorFlowAsset,
                                absl::StrCat("the asset ", Quote(name),
                                             " is not a file in assets/"));
      }
    }
    // TensorFlow Hub's marker holds one number, and would pass for a broken
    // ONNX model if no model owned it.
    LoadIfPresent("tfhub_module.pb", name_only);
    LoadIfPresent("keras_metadata.pb", [this](const Input& file) {
      return CheckKerasMetadata(file, context_.scan());
    });
    LoadIfPresent("assets/saved_model.json", [this](const Input& file) {
      return CheckKerasExport(file, context_.scan());
    });
    return LoadVariables();
  }

  absl::Status LoadVariables() {
    std::optional<BundleIndex> index;
    const bool is_present = LoadIfPresent(
        "variables/variables.index", [&](const Input& file) -> absl::Status {
          ASSIGN_OR_RETURN(index, ReadIndex(context_, file));
          return absl::OkStatus();
        });
    if (index) {
      return AddCheckpoint(context_, input_, *index, "variables/variables",
                           *details_);
    }
    if (is_present || !needs_variables_) return absl::OkStatus();
    return Fault(rules::kMissingFile,
                 "the model restores variables, and "
                 "\"variables/variables.index\" is missing");
  }

  LoadContext& context_;
  const Input& input_;
  const protobuf::FieldSpec& root_;
  const std::shared_ptr<protobuf::ParsedMessage> message_ =
      std::make_shared<protobuf::ParsedMessage>();
  std::unique_ptr<Details> details_ = std::make_unique<Details>();
  std::vector<Program> programs_;
  std::set<std::string> asset_names_;
  bool needs_variables_ = false;
};

}  // namespace

absl::Status LoadGraphFile(LoadContext& context, const Input& input) {
  return GraphFileLoader(context, input).Load();
}

}  // namespace tensorgate::tensorflow
