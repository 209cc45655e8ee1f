// Models: their tensors, their metadata and a checkpoint's objects.
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "python/native/bridge.h"
#include "python/native/job.h"
#include "tensorgate/model.h"
#include "tensorgate/torch.h"
#include "tensorgate/value.h"

namespace tensorgate::python {
namespace {

constexpr auto kLeave = Job::OnInterrupt::kLeave;

// As deep as the value, whose depth the loaders have bounded.
nb::object ToObject(const Value& value) {
  return std::visit<nb::object>(
      absl::Overload{
          [](std::monostate) { return nb::none(); },
          [](const std::string& text) { return ToStr(text); },
          [](const Value::List& list) { return ToList(list.items, ToObject); },
          [](const Value::Map& map) {
            nb::dict dict;
            for (const auto& [key, item] : map)
              dict[ToStr(key)] = ToObject(item);
            return dict;
          },
          [](auto number) { return nb::cast(number); }},
      value.data);
}

nb::object Metadata(const Model& model, bool as_text) {
  return ToObject(Job::Run(kLeave, [model, as_text](Job&) {
    Value::Map metadata = model.metadata();
    if (as_text) {
      for (auto& [key, value] : metadata) value = ToText(value);
    }
    return Value(std::move(metadata));
  }));
}

nb::object CopyOf(const Tensor& tensor) { return nb::cast(Tensor(tensor)); }

nb::object PairsTuple(const TorchNode::Pairs& pairs) {
  std::vector<uint64_t> flat;
  for (const auto& [key, value] : pairs) flat.insert(flat.end(), {key, value});
  return ToTuple(flat);
}

const char* KindName(TorchNode::Kind kind) {
  using enum TorchNode::Kind;
  switch (kind) {
      // clang-format off
    case kNone: return "none";
    case kBool: return "bool";
    case kInt: return "int";
    case kBigInt: return "bigint";
    case kFloat: return "float";
    case kString: return "str";
    case kBytes: return "bytes";
    case kByteArray: return "bytearray";
    case kTuple: return "tuple";
    case kSet: return "set";
    case kFrozenSet: return "frozenset";
    case kList: return "list";
    case kDict: return "dict";
    case kTensor: return "tensor";
    case kGlobal: return "global";
    case kValue: return "value";
    case kObject: break;
      // clang-format on
  }
  return "object";
}

nb::object NodeTuple(const TorchNode& node) {
  return nb::make_tuple(KindName(node.kind), node.integer, node.number,
                        nb::bytes(node.text.data(), node.text.size()),
                        ToTuple(node.arguments), ToTuple(node.items),
                        PairsTuple(node.entries), PairsTuple(node.attributes),
                        OrNone(node.state));
}

nb::object TensorTuple(const TorchTensor& saved) {
  return nb::make_tuple(
      CopyOf(saved.tensor), saved.origin == TorchTensor::Origin::kParameter,
      saved.origin == TorchTensor::Origin::kNumpyArray, saved.requires_grad,
      OrNone(saved.view, [](const TorchTensor::View& view) {
        return nb::make_tuple(view.storage, view.offset, ToTuple(view.strides));
      }));
}

// None for a model that is not one PyTorch checkpoint.
nb::object Graph(const Model& model) {
  const absl::StatusOr<TorchGraph> graph =
      Job::Run(kLeave, [model](Job&) { return ReadTorchGraph(model); });
  if (absl::IsInvalidArgument(graph.status())) return nb::none();
  RaiseIfError(graph.status());
  return nb::make_tuple(ToList(graph->nodes, NodeTuple),
                        ToList(graph->tensors, TensorTuple),
                        ToList(graph->storages, CopyOf));
}

nb::object Find(const Model& model, nb::handle name) {
  absl::StatusOr<Tensor> tensor = model.Find(ToString(name));
  if (absl::IsNotFound(tensor.status())) return nb::none();
  return nb::cast(ValueOrRaise(std::move(tensor)));
}

Model OpenPath(nb::handle path, const nb::dict& options) {
  return ValueOrRaise(Job::Run(
      kLeave, [path = ToString(path), open = ToOpenOptions(options)](Job&) {
        return Open(path, open);
      }));
}

Model OpenData(nb::handle data, const nb::dict& options) {
  return ValueOrRaise(Job::Run(
      kLeave, [data = Borrow(data), open = ToOpenOptions(options)](Job&) {
        return OpenBytes(data.bytes, open, data.owner);
      }));
}

}  // namespace

void DefineModels(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def("__len__", [](const Model& m) { return m.tensors().size(); })
      .def("names",
           [](const Model& m) {
             return ToList(m.tensors(),
                           [](const Tensor& t) { return ToStr(t.name()); });
           })
      .def("tensors",
           [](const Model& m) { return ToList(m.tensors(), CopyOf); })
      .def("find", Find)
      .def("metadata", Metadata)
      .def("report", [](const Model& m) { return ToTuple(m.report()); })
      .def("torch_graph", Graph)
      .def("close", &Model::Close);
  module.def("open", OpenPath);
  module.def("open_bytes", OpenData);
}

}  // namespace tensorgate::python
