#include "python/native/bridge.h"

#include "nanobind/ndarray.h"
#include "python/native/job.h"
#include "python/native/remotes.h"
#include "tensorgate/rule.h"
#include "tensorgate/tensorgate.h"
#include "tensorgate/text.h"

namespace tensorgate::python {
namespace {

nb::object FindingTuple(const Finding& finding) {
  return nb::make_tuple(
      ToStr(finding.rule->id), ToStr(Name(finding.severity)),
      ToStr(Name(finding.rule->verdict)), ToStr(finding.message),
      OrNone(finding.offset), OrNone(finding.tensor, ToStr),
      finding.file.empty() ? nb::none() : nb::object(ToPath(finding.file)),
      finding.count, ToStr(Describe(finding)),
      finding.member.empty() ? nb::none() : nb::object(ToStr(finding.member)),
      nb::tuple(ToList(finding.globals, ToStr)),
      finding.waiver.empty() ? nb::none() : nb::object(ToStr(finding.waiver)));
}

void DefineConstants(nb::module_& module) {
  module.attr("VERSION") = kVersion;
  module.attr("LIMITS") = ToList(AllLimits(), [](const LimitInfo& limit) {
    return nb::make_tuple(ToStr(limit.name), ToStr(limit.flag));
  });
  module.attr("DTYPES") = ToList(
      AllDTypes(), [](const DTypeInfo& info) { return ToStr(info.name); });
  module.def("escape",
             [](nb::handle text) { return ToStr(Escape(ToString(text))); });
  module.def("may_hide_tensors", [](nb::handle id) {
    const Rule* rule = FindRule(ToString(id));
    return rule == nullptr || MayHideTensors(*rule);
  });
  module.def("explain", [](nb::handle id) -> nb::object {
    const Rule* rule = FindRule(ToString(id));
    return rule != nullptr ? nb::object(ToStr(rule->explanation)) : nb::none();
  });
}

}  // namespace

nb::object Checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

nb::object ToException(const absl::Status& status) {
  const Rule* rule = RuleOf(status);
  const nb::object from_status =
      nb::module_::import_("tensorgate._errors").attr("from_status");
  return CallPython(
      from_status,
      nb::make_tuple(ToStr(absl::StatusCodeToString(status.code())),
                     ToStr(status.message()),
                     ToStr(rule != nullptr ? rule->id : ""),
                     ToStr(rule != nullptr ? Name(rule->verdict) : "")));
}

void RaiseIfError(const absl::Status& status) {
  if (status.ok()) return;
  const nb::object error = ToException(status);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

nb::str ToStr(std::string_view text) {
  return nb::borrow<nb::str>(Checked(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape")));
}

nb::str ToPath(std::string_view path) {
  return nb::borrow<nb::str>(Checked(PyUnicode_DecodeFSDefaultAndSize(
      path.data(), static_cast<Py_ssize_t>(path.size()))));
}

std::string ToString(nb::handle text) {
  const auto bytes =
      nb::borrow<nb::bytes>(nb::isinstance<nb::bytes>(text)
                                ? nb::borrow(text)
                                : Checked(PyUnicode_AsEncodedString(
                                      text.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

nb::object ToTuple(std::span<const uint64_t> numbers) {
  nb::object tuple = Checked(PyTuple_New(std::ssize(numbers)));
  for (Py_ssize_t index = 0; const uint64_t number : numbers)
    PyTuple_SetItem(tuple.ptr(), index++, nb::cast(number).release().ptr());
  return tuple;
}

nb::object ToTuple(const FileReport& report) {
  return nb::make_tuple(ToPath(report.path), ToStr(report.format),
                        ToStr(Name(report.verdict)),
                        ToList(report.findings, FindingTuple),
                        ToList(report.parts, ToPath), report.tensor_count);
}

DType ToDType(nb::handle name) {
  const std::string text = ToString(name);
  const std::optional<DType> dtype = ParseDType(text);
  if (!dtype)
    RaiseIfError(absl::InvalidArgumentError(Quote(text) + " is not a dtype"));
  return *dtype;
}

OpenOptions ToOpenOptions(const nb::dict& options) {
  OpenOptions open;
  for (const auto [keyword, value] : options) {
    const std::string name = ToString(keyword);
    if (name == "roots") {
      for (const nb::handle root : value) open.roots.push_back(ToString(root));
    } else if (name == "allow_globals") {
      for (const nb::handle global : value)
        open.allow_globals.push_back(ToString(global));
    } else if (name == "allow_hard_links") {
      open.allow_hard_links = nb::cast<bool>(value);
    } else if (name == "ignore_trailing_bytes") {
      open.ignore_trailing_bytes = nb::cast<bool>(value);
    } else if (name == "profiles") {
      open.profiles = nb::cast<bool>(value);
    } else if (name == "key") {
      open.key = ToString(value);
    } else if (name == "threads") {
      open.threads = nb::cast<unsigned>(value);
    }
    for (const LimitInfo& limit : AllLimits()) {
      if (limit.name == name)
        open.limits.*limit.field = nb::cast<uint64_t>(value);
    }
  }
  return open;
}

Borrowed Borrow(nb::handle data) {
  using Flat =
      nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  // Letting go takes the GIL, which a job that outlives Python cannot have.
  const std::shared_ptr<const Flat> flat(new Flat(nb::cast<Flat>(data)),
                                         [](const Flat* held) {
                                           if (Py_IsInitialized() != 0)
                                             WithGil([held] { delete held; });
                                         });
  return {{flat->data(), flat->size()}, flat};
}

}  // namespace tensorgate::python

NB_MODULE(_native, module) {
  // Tensors that outlive the interpreter are the user's affair.
  nanobind::set_leak_warnings(false);
  tensorgate::python::DefineConstants(module);
  tensorgate::python::DefineTensors(module);
  tensorgate::python::DefineReads(module);
  tensorgate::python::DefineRemotes(module);
  tensorgate::python::DefineModels(module);
  tensorgate::python::DefineOperations(module);
  tensorgate::python::DefineTorchGraph(module);
}
