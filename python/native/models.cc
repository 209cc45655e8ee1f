// Models: their tensors and their metadata.
#include <variant>

#include "absl/functional/overload.h"
#include "python/native/bridge.h"
#include "python/native/job.h"
#include "python/native/remotes.h"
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

nb::object Find(const Model& model, nb::handle name) {
  absl::StatusOr<Tensor> tensor = model.Find(ToString(name));
  if (absl::IsNotFound(tensor.status())) return nb::none();
  return nb::cast(ValueOrRaise(std::move(tensor)));
}

nb::list TensorsAs(const Model& model, nb::type_object_t<Tensor> subclass) {
  return ToList(model.tensors(), [&](const Tensor& tensor) {
    nb::object object = nb::inst_alloc(subclass);
    new (nb::inst_ptr<Tensor>(object)) Tensor(tensor);
    nb::inst_mark_ready(object);
    return object;
  });
}

Model OpenPlace(nb::handle place, const nb::dict& options) {
  const auto at = ToPlace(place);
  const auto work = [at, open = ToOpenOptions(options)] {
    return std::visit([&](const auto& each) { return Open(each, open); }, at);
  };
  // A transport may wait for long, where no signal handler would run.
  return ValueOrRaise(std::holds_alternative<std::string>(at)
                          ? Job::RunBrief(work)
                          : Job::Run(kLeave, [work](Job&) { return work(); }));
}

Model OpenData(nb::handle data, const nb::dict& options) {
  return ValueOrRaise(
      Job::RunBrief([data = Borrow(data), open = ToOpenOptions(options)] {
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
           [](const Model& m) {
             return TensorList{{m.tensors().begin(), m.tensors().end()}};
           })
      .def("tensors_as", TensorsAs)
      .def("find", Find)
      .def("metadata", Metadata)
      .def("report", [](const Model& m) { return ToTuple(m.report()); })
      .def("end_of_first_save",
           [](const Model& m) { return OrNone(EndOfFirstSave(m)); })
      // A read may hold a lock while it waits for a transport in Python.
      .def("close", [](Model& m) { WithoutGil([&] { m.Close(); }); });
  module.def("open", OpenPlace);
  module.def("open_bytes", OpenData);
}

}  // namespace tensorgate::python
