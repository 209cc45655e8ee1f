// A function is called by nodes, and by Python: tf.saved_model.load() ignores
// the graph's own nodes if there is an object graph. It makes a callable of
// each function that an object names, and binds the last arguments to other
// objects (tensorflow/python/saved_model/load.py).
#include "validators/tensorflow/callers.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "parsers/tensorflow/tensor.h"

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

protobuf::FieldRange ArgumentsOf(const Field& function) {
  return Child(function, FunctionDef::kSignature).All(OpDef::kArguments);
}

// Grappler replaces a call with one of any function that implements the same
// interface.
bool ImplementsInterface(const Field& function) {
  return Lookup(function, FunctionDef::kAttributes, "api_implements") !=
         nullptr;
}

// The loader sets an object's children as its attributes, whatever their names.
// One named "_captured_inputs" would replace what a function is bound to. A
// captured tensor is a part of a function's graph.
bool MayRebind(const Field& object) {
  if (object.Find(SavedObject::kCapturedTensor) != nullptr)
    return object.Find(SavedObject::kChildren) != nullptr;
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

// What a function is given for an object that it is bound to.
enum class Bound : uint8_t { kAssetPath, kOneTensor, kAnyTensors };

// A child named "_path" would replace an asset's path, and a registered name
// selects another class. A resource is whatever its function returns.
Bound BoundAs(const Field& object) {
  if (object.Find(SavedObject::kChildren) != nullptr ||
      !object.Text(SavedObject::kRegisteredName).empty())
    return Bound::kAnyTensors;
  if (object.Find(SavedObject::kAsset) != nullptr) return Bound::kAssetPath;
  return object.Find(SavedObject::kVariable) != nullptr ||
                 object.Find(SavedObject::kConstant) != nullptr
             ? Bound::kOneTensor
             : Bound::kAnyTensors;
}

std::vector<Bound> ListObjects(const Field& objects) {
  std::vector<Bound> kinds;
  for (const Field& object : objects.All(SavedObjectGraph::kObjects))
    kinds.push_back(BoundAs(object));
  // An optimizer makes a slot's object, whatever kind that claims to be.
  for (const Field& object : objects.All(SavedObjectGraph::kObjects)) {
    for (const Field& slot : object.All(SavedObject::kSlots)) {
      const auto id =
          static_cast<uint64_t>(slot.Integer(SavedObject::kSlotObject));
      if (id < kinds.size() && kinds[id] == Bound::kAssetPath)
        kinds[id] = Bound::kAnyTensors;
    }
  }
  return kinds;
}

// The loader drops the last objects if there are more than arguments. It also
// flattens an object that is a list, which moves those before it to other
// arguments. That does no harm if only the assets fit the string arguments.
std::vector<bool> FindAssets(const Field& function,
                             const std::vector<Bound>& bound) {
  std::vector<bool> may_be_string;
  for (const Field& argument : ArgumentsOf(function)) {
    const int64_t type = argument.Integer(ArgDef::kType);
    may_be_string.push_back(type == 0 || type % 100 == kStringCode);
  }
  if (bound.size() > may_be_string.size()) return {};
  const bool fill_strings =
      std::count(may_be_string.begin(), may_be_string.end(), true) ==
      std::ranges::count(bound, Bound::kAssetPath);
  std::vector<bool> is_asset(bound.size());
  for (size_t i = bound.size(); i-- > 0;) {
    if (bound[i] == Bound::kAnyTensors && !fill_strings) break;
    is_asset[i] = bound[i] == Bound::kAssetPath;
  }
  return is_asset;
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
    if (body.function != nullptr && ImplementsInterface(*body.function))
      callers_[position].is_open = true;
    for (size_t i = 0; i < body.nodes.size(); ++i) {
      const Field& node = *body.nodes[i];
      const std::string_view name = CalledBy(node);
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
    const std::vector<Bound> kinds = ListObjects(objects);
    bool may_rebind = false;
    for (const Field& object : objects.All(SavedObjectGraph::kObjects)) {
      may_rebind |= MayRebind(object);
      for (const uint32_t kind :
           {SavedObject::kFunction, SavedObject::kBareFunction}) {
        for (const Field& name :
             Child(object, kind).All(SavedObject::kFunctionNames))
          Expose(name.text());
      }
    }
    absl::flat_hash_set<std::string_view> seen;
    for (const Field& entry :
         objects.All(SavedObjectGraph::kConcreteFunctions)) {
      const std::string_view name = entry.Text(MapEntry::kKey);
      const auto found = graph_.function_named.find(name);
      // A repeated key is refused, and need not cost a second look.
      if (found == graph_.function_named.end() || !seen.insert(name).second)
        continue;
      std::vector<bool>& is_asset = Expose(name);
      if (may_rebind) continue;
      std::vector<Bound> bound;
      for (const Field& id :
           Child(entry, MapEntry::kValue).All(SavedObjectGraph::kBoundInputs)) {
        bound.push_back(id.value < kinds.size() ? kinds[id.value]
                                                : Bound::kAnyTensors);
      }
      is_asset = FindAssets(*graph_.bodies[found->second].function, bound);
      Of(name).hides_asset =
          std::count(is_asset.begin(), is_asset.end(), true) !=
          std::ranges::count(bound, Bound::kAssetPath);
    }
  }

  const Graph& graph_;
  std::vector<Callers> callers_;
};

}  // namespace

Inputs DataInputs(const Field& node) {
  Inputs inputs;
  for (const Field& input : node.All(NodeDef::kInputs)) {
    if (input.text().starts_with('^')) break;
    inputs.push_back(input.text());
  }
  return inputs;
}

std::string_view CalledBy(const Field& node) {
  const Field* callee = CalleeOf(node);
  return callee != nullptr ? callee->Text(NameAttrList::kName)
                           : node.Text(NodeDef::kOp);
}

std::vector<Callers> FindCallers(const Graph& graph, const Field& meta_graph) {
  return CallerFinder(graph).Find(meta_graph);
}

}  // namespace tensorgate::tensorflow
