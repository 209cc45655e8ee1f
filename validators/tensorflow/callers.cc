// A function is called by nodes, and by Python: tf.saved_model.load() ignores
// the graph's own nodes if there is an object graph. It makes a callable of
// each function that an object names, and binds the last arguments to other
// objects (tensorflow/python/saved_model/load.py).
#include "validators/tensorflow/callers.h"

#include <algorithm>

namespace tensorgate::tensorflow {
namespace {

// The function that a node passes its inputs to unchanged, if it names one in
// an attribute.
const Field* CalleeOf(const Field& node) {
  const std::string_view op = node.Text(NodeDef::kOp);
  if (op != "StatefulPartitionedCall" && op != "PartitionedCall")
    return nullptr;
  const Field* value = Attribute(node, "f");
  return value != nullptr ? value->Find(AttrValue::kFunction) : nullptr;
}

// With a list among the arguments, positions do not match inputs. Grappler
// replaces a call with one of any function that implements the same interface.
bool HasHiddenCalls(const Field& function) {
  for (const Field& argument :
       Child(function, FunctionDef::kSignature).All(OpDef::kArguments)) {
    if (!argument.Text(ArgDef::kNumber).empty() ||
        !argument.Text(ArgDef::kTypeList).empty())
      return true;
  }
  return Lookup(function, FunctionDef::kAttributes, "api_implements") !=
         nullptr;
}

// The loader sets an object's children as its attributes, whatever their names.
// One named "_captured_inputs" would replace what a function is bound to.
bool MayRebind(const Field& object) {
  if (object.Find(SavedObject::kFunction) == nullptr &&
      object.Find(SavedObject::kBareFunction) == nullptr)
    return false;
  for (const Field& child : object.All(SavedObject::kChildren)) {
    const std::string_view name = child.Text(SavedObject::kChildName);
    if (!name.starts_with("trace_") && !name.starts_with("capture_"))
      return true;
  }
  return false;
}

// A child named "_path" would replace an asset's path, and a registered name
// selects another class.
bool IsPlainAsset(const Field& object) {
  return object.Find(SavedObject::kAsset) != nullptr &&
         object.Find(SavedObject::kChildren) == nullptr &&
         object.Text(SavedObject::kRegisteredName).empty();
}

class CallerFinder {
 public:
  explicit CallerFinder(const Graph& graph)
      : graph_(graph), callers_(graph.bodies.size()) {}

  std::vector<Callers> Find(const Field& meta_graph) && {
    for (size_t body = 0; body < graph_.bodies.size(); ++body) AddCalls(body);
    AddOtherReferences();
    AddPythonFunctions(Child(meta_graph, MetaGraphDef::kObjectGraph));
    for (const Field& alias : Child(meta_graph, MetaGraphDef::kInfo)
                                  .All(MetaInfoDef::kFunctionAliases))
      Expose(alias.Text(MapEntry::kKey));
    return std::move(callers_);
  }

 private:
  // What is noted of a name that is no function is never read.
  Callers& Of(std::string_view name) {
    const auto found = graph_.function_named.find(name);
    return found != graph_.function_named.end() ? callers_[found->second]
                                                : callers_[0];
  }

  void AddCalls(size_t position) {
    const Body& body = graph_.bodies[position];
    if (body.function != nullptr && HasHiddenCalls(*body.function))
      callers_[position].is_open = true;
    for (size_t i = 0; i < body.nodes.size(); ++i) {
      const Field& node = *body.nodes[i];
      const Field* callee = CalleeOf(node);
      const std::string_view name = callee != nullptr
                                        ? callee->Text(NameAttrList::kName)
                                        : node.Text(NodeDef::kOp);
      if (graph_.function_named.contains(name))
        Of(name).calls.push_back({position, i, DataInputs(node)});
    }
  }

  void AddOtherReferences() {
    const Field* last_holder = nullptr;
    const Field* callee = nullptr;
    ForEachReference(graph_, [&](std::string_view name, const Field& place,
                                 const Field* holder) {
      if (holder != nullptr && holder != last_holder) {
        last_holder = holder;
        callee = CalleeOf(*holder);
      }
      if (&place != callee) Of(name).is_open = true;
    });
  }

  std::vector<bool>& Expose(std::string_view name) {
    std::optional<std::vector<bool>>& bound = Of(name).binds_asset;
    return bound ? *bound : bound.emplace();
  }

  void AddPythonFunctions(const Field& objects) {
    std::vector<bool> is_asset;
    bool may_rebind = false;
    for (const Field& object : objects.All(SavedObjectGraph::kObjects)) {
      is_asset.push_back(IsPlainAsset(object));
      may_rebind |= MayRebind(object);
      for (const uint32_t kind :
           {SavedObject::kFunction, SavedObject::kBareFunction}) {
        for (const Field& name :
             Child(object, kind).All(SavedObject::kFunctionNames))
          Expose(name.text());
      }
    }
    for (const Field& entry :
         objects.All(SavedObjectGraph::kConcreteFunctions)) {
      std::vector<bool>& bound = Expose(entry.Text(MapEntry::kKey));
      for (const Field& id :
           Child(entry, MapEntry::kValue).All(SavedObjectGraph::kBoundInputs)) {
        bound.push_back(!may_rebind && id.value < is_asset.size() &&
                        is_asset[id.value]);
      }
    }
  }

  const Graph& graph_;
  std::vector<Callers> callers_;
};

}  // namespace

std::vector<std::string_view> DataInputs(const Field& node) {
  std::vector<std::string_view> inputs;
  for (const Field& input : node.All(NodeDef::kInputs)) {
    if (input.text().starts_with('^')) break;
    inputs.push_back(input.text());
  }
  return inputs;
}

std::vector<Callers> FindCallers(const Graph& graph, const Field& meta_graph) {
  return CallerFinder(graph).Find(meta_graph);
}

}  // namespace tensorgate::tensorflow
