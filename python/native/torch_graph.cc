// Hands a checkpoint's objects to _checkpoint.py, within the memory limit.
#include <algorithm>
#include <vector>

#include "python/native/bridge.h"
#include "python/native/job.h"
#include "tensorgate/torch.h"

namespace tensorgate::python {
namespace {

// Whether it refers to nothing, and is of a type that is built here. Most nodes
// of a large graph are, and a tuple for each would cost ten times as much.
bool IsLeaf(const TorchNode& node) {
  using enum TorchNode::Kind;
  constexpr TorchNode::Kind kScalars[] = {kNone,  kBool,   kInt,
                                          kFloat, kString, kBytes};
  return std::ranges::count(kScalars, node.kind) > 0 ||
         (node.kind == kList && node.text.empty() && node.items.empty() &&
          node.attributes.empty());
}

// Python allows lone surrogates in a pickle's text.
nb::object Decode(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "surrogatepass");
  if (decoded != nullptr ||
      PyErr_ExceptionMatches(PyExc_UnicodeDecodeError) == 0)
    return Checked(decoded);
  PyErr_Clear();
  return ToStr(text);
}

nb::object Bytes(std::string_view text) {
  return Checked(PyBytes_FromStringAndSize(
      text.data(), static_cast<Py_ssize_t>(text.size())));
}

nb::object Leaf(const TorchNode& node) {
  using enum TorchNode::Kind;
  switch (node.kind) {
    case kBool:
      return nb::bool_(node.integer != 0);
    case kInt:
      return Checked(PyLong_FromLongLong(node.integer));
    case kFloat:
      return Checked(PyFloat_FromDouble(node.number));
    case kString:
      return Decode(node.text);
    case kBytes:
      return Bytes(node.text);
    case kList:
      return Checked(PyList_New(0));
    default:
      return nb::none();
  }
}

// At least what CPython takes for the node, from here until it is rebuilt.
uint64_t PythonBytes(const TorchNode& node) {
  using enum TorchNode::Kind;
  // One wide character makes every character of a string take four bytes.
  const bool may_widen =
      node.kind == kString &&
      std::ranges::any_of(node.text, [](char c) { return (c & 0x80) != 0; });
  if (IsLeaf(node)) return 96 + node.text.size() * (may_widen ? 4 : 1);
  const bool is_hashed = node.kind == kSet || node.kind == kFrozenSet;
  return (node.kind == kObject || node.kind == kTensor || !node.text.empty()
              ? 1536
              : 768) +
         2 * node.text.size() + 64 * node.arguments.size() +
         (is_hashed ? 192 : 56) * node.items.size() +
         256 * (node.entries.size() + node.attributes.size());
}

nb::object PairsTuple(const TorchNode::Pairs& pairs) {
  std::vector<uint64_t> flat;
  for (const auto& [key, value] : pairs) flat.insert(flat.end(), {key, value});
  return ToTuple(flat);
}

const char* KindName(TorchNode::Kind kind) {
  using enum TorchNode::Kind;
  switch (kind) {
      // clang-format off
    case kBigInt: return "bigint";
    case kByteArray: return "bytearray";
    case kTuple: return "tuple";
    case kSet: return "set";
    case kFrozenSet: return "frozenset";
    case kList: return "list";
    case kDict: return "dict";
    case kTensor: return "tensor";
    case kGlobal: return "global";
    case kValue: return "value";
    default: break;
      // clang-format on
  }
  return "object";
}

nb::object NodeTuple(const TorchNode& node, int64_t integer) {
  return nb::make_tuple(KindName(node.kind), integer, Bytes(node.text),
                        ToTuple(node.arguments), ToTuple(node.items),
                        PairsTuple(node.entries), PairsTuple(node.attributes),
                        OrNone(node.state));
}

nb::object SparseTuple(const TorchTensor::Sparse& sparse) {
  return nb::make_tuple(ToStr(sparse.layout), ToList(sparse.parts, CopyOf),
                        sparse.is_coalesced);
}

nb::object QuantizedTuple(const TorchTensor::Quantized& quantized) {
  const auto packed = [](const std::vector<double>& table) {
    return Bytes({reinterpret_cast<const char*>(table.data()),
                  table.size() * sizeof(double)});
  };
  return nb::make_tuple(ToStr(quantized.dtype), CopyOf(quantized.integers),
                        packed(quantized.scales), packed(quantized.zero_points),
                        OrNone(quantized.axis),
                        quantized.has_float_zero_points);
}

nb::object TensorTuple(const TorchTensor& saved) {
  return nb::make_tuple(
      CopyOf(saved.tensor), saved.origin == TorchTensor::Origin::kParameter,
      saved.origin == TorchTensor::Origin::kNumpyArray, saved.requires_grad,
      OrNone(saved.view,
             [](const TorchTensor::View& view) {
               return nb::make_tuple(view.storage, view.offset,
                                     ToTuple(view.strides));
             }),
      OrNone(saved.sparse, SparseTuple),
      OrNone(saved.quantized, QuantizedTuple));
}

// Whether reading the tensor by itself gives just what was saved. `views`
// counts the tensors of each storage.
bool IsPlain(const TorchTensor& saved, const TorchGraph& graph,
             std::span<const size_t> views) {
  if (saved.origin != TorchTensor::Origin::kTensor || saved.requires_grad ||
      !saved.view || saved.sparse || saved.quantized)
    return false;
  const TorchTensor::View& view = *saved.view;
  const std::span<const uint64_t> shape = saved.tensor.shape();
  uint64_t elements = 1;
  for (size_t axis = shape.size(); axis-- > 0; elements *= shape[axis]) {
    if (view.strides[axis] != elements) return false;
  }
  return views[view.storage] == 1 && view.offset == 0 && elements > 0 &&
         elements == graph.storages[view.storage].num_elements();
}

// For each node, whether only the root, which is a dict, has it as a value.
std::vector<bool> FindRootValues(const TorchGraph& graph) {
  std::vector<bool> found(graph.nodes.size());
  const TorchNode& root = graph.root();
  for (const auto& [key, value] : root.entries) found[value] = true;
  for (const TorchNode& node : graph.nodes) {
    for (const size_t index : node.arguments) found[index] = false;
    for (const size_t index : node.items) found[index] = false;
    for (const auto& [key, value] : node.attributes)
      found[key] = found[value] = false;
    for (const auto& [key, value] : node.entries) {
      found[key] = false;
      if (&node != &root) found[value] = false;
    }
    if (node.state) found[*node.state] = false;
  }
  return found;
}

bool IsDense(const TorchTensor& saved) {
  return saved.origin != TorchTensor::Origin::kNumpyArray && !saved.sparse &&
         !saved.quantized && saved.tensor.readable().ok();
}

// An object for each node, which is None unless it is a leaf; the other nodes
// by index; their tensors; the storages that those view; and the indices and
// the tensors of the leaves that are yet to be read. Those are the plain
// tensors or, `for_module`, the dense ones of a state dict.
nb::object GraphTuple(const TorchGraph& graph, bool for_module) {
  const std::vector<bool> is_root_value =
      for_module ? FindRootValues(graph) : std::vector<bool>();
  std::vector<size_t> views(graph.storages.size());
  for (const TorchTensor& saved : graph.tensors) {
    if (saved.view) ++views[saved.view->storage];
  }
  nb::list objects;
  nb::dict others;
  nb::list tensors;
  nb::dict storages;
  nb::list unread_nodes;
  TensorList unread;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const TorchNode& node = graph.nodes[index];
    const bool is_leaf = IsLeaf(node);
    objects.append(is_leaf ? Leaf(node) : nb::none());
    if (is_leaf) continue;
    int64_t integer = node.integer;
    if (node.kind == TorchNode::Kind::kTensor) {
      const TorchTensor& saved = graph.tensors[node.integer];
      if (node.attributes.empty() &&
          (for_module ? is_root_value[index] && IsDense(saved)
                      : IsPlain(saved, graph, views))) {
        unread_nodes.append(index);
        unread.tensors.push_back(saved.tensor);
        continue;
      }
      integer = static_cast<int64_t>(tensors.size());
      tensors.append(TensorTuple(saved));
      if (saved.view) {
        storages[nb::cast(saved.view->storage)] =
            CopyOf(graph.storages[saved.view->storage]);
      }
    }
    others[nb::cast(index)] = NodeTuple(node, integer);
  }
  return nb::make_tuple(objects, others, tensors, storages, unread_nodes,
                        std::move(unread));
}

// None for a model that is not one PyTorch checkpoint, or `for_module` not of a
// dict. Otherwise the bytes that its objects take, and GraphTuple() unless they
// are more than `max_bytes`.
nb::object Graph(const Model& model, uint64_t max_bytes, bool for_module) {
  const absl::StatusOr<TorchGraph> graph =
      Job::Run(Job::OnInterrupt::kLeave,
               [model](Job&) { return ReadTorchGraph(model); });
  if (absl::IsInvalidArgument(graph.status())) return nb::none();
  RaiseIfError(graph.status());
  if (for_module && graph->root().kind != TorchNode::Kind::kDict)
    return nb::none();
  uint64_t bytes = 0;
  for (const TorchNode& node : graph->nodes)
    bytes += sizeof node + PythonBytes(node);
  return nb::make_tuple(
      bytes, bytes <= max_bytes ? GraphTuple(*graph, for_module) : nb::none());
}

bool IsOrdinary(const TorchNode& node, const TorchGraph& graph) {
  using enum TorchNode::Kind;
  constexpr TorchNode::Kind kKinds[] = {kNone,  kBool, kInt,  kFloat, kString,
                                        kTuple, kList, kDict, kTensor};
  if (node.kind == kDict && node.text == "collections.OrderedDict") {
    return std::ranges::all_of(node.attributes, [&](const auto& attribute) {
      return graph.nodes[attribute.first].text == "_metadata";
    });
  }
  return std::ranges::count(kKinds, node.kind) > 0 && node.attributes.empty() &&
         (node.kind == kString || node.text.empty());
}

bool IsOrdinary(const TorchTensor& saved) {
  using enum TorchTensor::Origin;
  constexpr DType kTypes[] = {
      DType::kBool, DType::kU8,   DType::kI8,  DType::kI16, DType::kI32,
      DType::kI64,  DType::kBF16, DType::kF16, DType::kF32, DType::kF64};
  return (saved.origin == kTensor || saved.origin == kParameter) &&
         saved.view && saved.tensor.num_elements() > 0 &&
         std::ranges::count(kTypes, saved.tensor.dtype()) > 0;
}

// Whether rebuilding the checkpoint gives just what torch.load gives.
bool RebuildsExactly(const Model& model, bool is_mapped_to_cpu) {
  return Job::Run(Job::OnInterrupt::kLeave, [model, is_mapped_to_cpu](Job&) {
    const absl::StatusOr<TorchGraph> graph = ReadTorchGraph(model);
    return graph.ok() && (is_mapped_to_cpu || !graph->has_other_devices) &&
           std::ranges::all_of(graph->nodes,
                               [&](const TorchNode& node) {
                                 return IsOrdinary(node, *graph);
                               }) &&
           std::ranges::all_of(graph->tensors, [](const TorchTensor& saved) {
             return IsOrdinary(saved);
           });
  });
}

}  // namespace

void DefineTorchGraph(nb::module_& module) {
  module.attr("DEFAULT_MAX_MEMORY_BYTES") = Limits().max_memory_bytes;
  module.def("torch_graph", Graph);
  module.def("rebuilds_exactly", RebuildsExactly);
}

}  // namespace tensorgate::python
