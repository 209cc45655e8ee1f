// A session runs only the nodes that a result depends on, and a node that is
// fed loses its own value. The loaders (tensorflow/cc/saved_model/loader.cc,
// and loader_impl.py and load_v1_in_v2.py in Python) make these runs:
//
//   run        of                                  with
//   restore    the saver's restore op              the checkpoint's path
//   save       the saver's save tensor             a path of the user's
//   init       the init signature or collection    the paths of the assets
//   signature  its outputs                         whatever a client sends
//
// Any other run leaves the saver's filename and the assets at the values that
// the model gave them.
#include "validators/tensorflow/runs.h"

#include <algorithm>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "validators/tensorflow/operators.h"

namespace tensorgate::tensorflow {
namespace {

using VisitName = absl::FunctionRef<void(std::string_view)>;

// A sparse or composite tensor is made of several.
void ForEachTensor(const Field& signature, uint32_t number, VisitName visit) {
  std::vector<const Field*> pending;
  for (const Field& entry : signature.All(number))
    pending.push_back(&Child(entry, MapEntry::kValue));
  while (!pending.empty()) {
    const Field& info = *pending.back();
    pending.pop_back();
    visit(info.Text(TensorInfo::kName));
    for (const Field& part : Child(info, TensorInfo::kSparse).fields()) {
      if (part.spec->type == protobuf::Type::kString) visit(part.text());
    }
    for (const Field& component :
         Child(info, TensorInfo::kComposite).All(TensorInfo::kComponents))
      pending.push_back(&component);
  }
}

absl::Status AddAsset(const Field& asset, bool is_fed, Budget& budget,
                      std::vector<Asset>& assets) {
  const std::string_view filename = asset.Text(AssetFileDef::kFilename);
  const std::string_view tensor =
      Child(asset, AssetFileDef::kTensor).Text(TensorInfo::kName);
  RETURN_IF_ERROR(
      budget.Charge(filename.size() + tensor.size(), "memory for assets"));
  return budget.Append(
      assets, Asset{std::string(filename), std::string(is_fed ? tensor : "")},
      "memory for assets");
}

class RunFinder {
 public:
  RunFinder(const Body& body, Budget& budget)
      : body_(body),
        budget_(budget),
        runs_{.needed_by = std::vector<uint8_t>(body.nodes.size()),
              .feeds = std::vector<Feed>(body.nodes.size())} {}

  absl::StatusOr<Runs> Find(const Field& meta_graph,
                            const std::vector<Asset>& assets) && {
    const Field& saver = Child(meta_graph, MetaGraphDef::kSaver);
    AddFeed(saver.Text(SaverDef::kFilename), Feed::kSaverFilename);
    filename_ = saver.Text(SaverDef::kFilename);
    AddSaver(saver);
    for (const Asset& asset : assets) AddFeed(asset.tensor, Feed::kAssetPath);
    for (const Field& entry : meta_graph.All(MetaGraphDef::kSignatures))
      AddSignature(entry.Text(MapEntry::kKey), Child(entry, MapEntry::kValue));
    for (const Field& entry : meta_graph.All(MetaGraphDef::kCollections)) {
      RETURN_IF_ERROR(AddCollection(entry.Text(MapEntry::kKey),
                                    Child(entry, MapEntry::kValue)));
    }
    return std::move(runs_);
  }

 private:
  void AddFeed(std::string_view tensor, Feed feed) {
    const auto node = body_.node_named.find(NodeOf(tensor));
    if (node == body_.node_named.end()) return;
    // Feeding "^node" or "node:1" does not replace the node's first output.
    if (absl::StripSuffix(tensor, ":0") != node->first) feed = Feed::kAnything;
    Feed& known = runs_.feeds[node->second];
    known = known == Feed::kNone || known == feed ? feed : Feed::kAnything;
  }

  void AddRun(std::string_view tensor, uint8_t run) {
    const auto node = body_.node_named.find(NodeOf(tensor));
    if (node != body_.node_named.end())
      MarkNeeded(body_, {node->second}, run, runs_);
  }

  // A saver is fed its own filename. A spare one, too, must not save when it
  // is told to restore.
  void AddSaver(const Field& saver) {
    const bool is_spare = saver.Text(SaverDef::kFilename) != filename_;
    const std::string_view save = saver.Text(SaverDef::kSave);
    AddRun(save, is_spare ? kSpareRun : kSaveRun);
    AddRun(saver.Text(SaverDef::kRestore),
           is_spare ? kSpareRun | kFetchedRun : kRestoreRun);
    const auto node = body_.node_named.find(NodeOf(save));
    if (node != body_.node_named.end())
      runs_.saved_paths.push_back(node->second);
  }

  void AddSignature(std::string_view key, const Field& signature) {
    const uint8_t run = key == "__saved_model_init_op" ? kInitRun : kOtherRun;
    ForEachTensor(signature, SignatureDef::kInputs, [&](std::string_view name) {
      AddFeed(name, Feed::kAnything);
    });
    ForEachTensor(signature, SignatureDef::kOutputs,
                  [&](std::string_view name) { AddRun(name, run); });
  }

  absl::Status AddCollection(std::string_view key, const Field& collection) {
    runs_.has_other_collections |= !key.starts_with("saved_model_");
    // Without an init op, tf.saved_model.load() runs the tables' initializers.
    const bool is_init = key == "saved_model_main_op" ||
                         key == "legacy_init_op" || key == "table_initializer";
    for (const Field& name :
         Child(collection, CollectionDef::kNodes).All(CollectionDef::kItems))
      AddRun(name.text(), is_init ? kInitRun : kOtherRun);
    // The importer turns items into savers, variables and queue runners, whose
    // nodes are then run. It keeps the items of other collections as bytes.
    const bool has_savers = key == "savers";
    const bool is_imported = has_savers || key.ends_with("variables") ||
                             key == "global_step" || key == "queue_runners";
    for (const Field& item :
         Child(collection, CollectionDef::kBytes).All(CollectionDef::kItems)) {
      const Budget::Loan loan(budget_);
      protobuf::ParsedMessage parsed;
      const absl::Status status = protobuf::Parse(
          AsBytes(item.text()), has_savers ? kSaverRoot : kCollectedObjectRoot,
          budget_, parsed);
      if (!status.ok() &&
          (is_imported || RuleOf(status)->verdict != Verdict::kInvalid)) {
        return Fault(*RuleOf(status),
                     Within("an item of a collection", status).message(),
                     {item.offset});
      }
      if (has_savers) {
        AddSaver(*parsed.root);
        continue;
      }
      for (const Field& name : parsed.root->fields())
        AddRun(name.text(), kOtherRun);
    }
    return absl::OkStatus();
  }

  const Body& body_;
  Budget& budget_;
  Runs runs_;
  std::string_view filename_;
};

}  // namespace

void ValidateMaps(const Field& meta_graph, Findings& findings) {
  CheckMap(meta_graph, MetaGraphDef::kCollections, 0, findings);
  CheckMap(meta_graph, MetaGraphDef::kSignatures, 0, findings);
  CheckMap(Child(meta_graph, MetaGraphDef::kObjectGraph),
           SavedObjectGraph::kConcreteFunctions, 0, findings);
}

absl::StatusOr<std::vector<Asset>> ListAssets(const Field& meta_graph,
                                              Budget& budget) {
  std::vector<Asset> assets;
  for (const Field& asset : meta_graph.All(MetaGraphDef::kAssets))
    RETURN_IF_ERROR(AddAsset(asset, /*is_fed=*/true, budget, assets));
  const Field* collection =
      Lookup(meta_graph, MetaGraphDef::kCollections, "saved_model_assets");
  if (collection == nullptr) return assets;
  // Loaders turn to the collection only if the list is empty.
  const bool is_fed = assets.empty();
  for (const Field& any :
       Child(*collection, CollectionDef::kAnys).All(CollectionDef::kItems)) {
    protobuf::ParsedMessage parsed;
    if (const absl::Status status =
            protobuf::Parse(AsBytes(any.Text(CollectionDef::kAnyValue)),
                            kAssetRoot, budget, parsed);
        !status.ok()) {
      return Fault(*RuleOf(status),
                   Within("an asset's description", status).message(),
                   {any.offset});
    }
    RETURN_IF_ERROR(AddAsset(*parsed.root, is_fed, budget, assets));
  }
  return assets;
}

absl::StatusOr<Runs> FindRuns(const Field& meta_graph, const Body& body,
                              const std::vector<Asset>& assets,
                              Budget& budget) {
  return RunFinder(body, budget).Find(meta_graph, assets);
}

void MarkNeeded(const Body& body, std::vector<size_t> roots, uint8_t run,
                Runs& runs) {
  while (!roots.empty()) {
    const size_t node = roots.back();
    roots.pop_back();
    if ((runs.needed_by[node] & run) == run) continue;
    runs.needed_by[node] |= run;
    for (const Field& input : body.nodes[node]->All(NodeDef::kInputs)) {
      const auto found = body.node_named.find(NodeOf(input.text()));
      if (found != body.node_named.end()) roots.push_back(found->second);
    }
  }
}

}  // namespace tensorgate::tensorflow
