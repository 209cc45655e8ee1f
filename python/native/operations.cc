// check, lock, verify, diff, convert and save_safetensors.
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "python/native/bridge.h"
#include "python/native/job.h"
#include "python/native/remotes.h"
#include "tensorgate/admit.h"
#include "tensorgate/check.h"
#include "tensorgate/convert.h"
#include "tensorgate/diff.h"
#include "tensorgate/safetensors_writer.h"
#include "tensorgate/text.h"

namespace tensorgate::python {
namespace {

std::vector<std::string> ToStrings(nb::handle texts) {
  std::vector<std::string> strings;
  for (const nb::handle text : texts) strings.push_back(ToString(text));
  return strings;
}

template <typename T>
std::optional<T> ToOptional(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(nb::cast<T>(value));
}

std::optional<DType> ToOptionalDType(nb::handle name) {
  return name.is_none() ? std::nullopt : std::optional(ToDType(name));
}

// A callback that the caller keeps alive; null for None. A job that was left
// behind still holds the pointer, but Job::Call() no longer runs anything.
nb::handle Callback(const nb::dict& arguments, const char* name) {
  const nb::object callback = arguments[name];
  return callback.is_none() ? nb::handle() : nb::handle(callback);
}

ByteProgress ReportBytes(Job& job, nb::handle callback) {
  if (!callback) return nullptr;
  return [&job, callback](uint64_t done, uint64_t total) {
    return job.Call([&] { CallPython(callback, nb::make_tuple(done, total)); });
  };
}

ProgressCallback ReportTensors(Job& job, nb::handle callback) {
  if (!callback) return nullptr;
  return [&job, callback](const Progress& at) {
    return job.Call([&] {
      CallPython(callback, nb::make_tuple(at.bytes_written, at.bytes_total,
                                          ToStr(at.tensor.name()), at.index,
                                          at.total, ToPath(at.file_name)));
    });
  };
}

WriteOptions ToWriteOptions(const nb::dict& arguments) {
  return {.sync = nb::cast<bool>(arguments["sync"]),
          .overwrite = nb::cast<bool>(arguments["overwrite"])};
}

nb::object ReportTuple(const Report& report) {
  return nb::make_tuple(
      ToStr(Name(report.verdict())),
      ToList(report.files,
             [](const FileReport& file) { return ToTuple(file); }),
      ToList(report.skipped, ToPath),
      ToList(report.remotes,
             [](const RemoteReport& remote) { return ToTuple(remote); }));
}

nb::object CheckPlaces(const nb::list& places, const nb::dict& open,
                       const nb::dict& arguments) {
  CheckOptions options{.open = ToOpenOptions(open),
                       .quick = nb::cast<bool>(arguments["quick"]),
                       .values = nb::cast<bool>(arguments["values"]),
                       .sha256 = ToString(arguments["sha256"]),
                       .include = ToStrings(arguments["include"]),
                       .exclude = ToStrings(arguments["exclude"])};
  for (const std::string& file : ToStrings(arguments["checksums"])) {
    for (Checksum& checksum : ValueOrRaise(ReadChecksums(file)))
      options.checksums.push_back(std::move(checksum));
  }
  std::vector<std::string> paths;
  std::vector<Remote> remotes;
  for (const nb::handle place : places) {
    nb::isinstance<Remote>(place) ? remotes.push_back(nb::cast<Remote>(place))
                                  : paths.push_back(ToString(place));
  }
  const Report report =
      Job::Run(Job::OnInterrupt::kLeave,
               [paths, remotes, options = std::move(options),
                callback = Callback(arguments, "progress")](Job& job) {
                 CheckOptions linked = options;
                 linked.progress = ReportBytes(job, callback);
                 return CheckAll(paths, remotes, linked);
               });
  return ReportTuple(report);
}

// `admit` takes the options, and returns a StatusOr<Admission>.
template <typename Admit>
nb::object RunAdmission(Job::OnInterrupt on_interrupt, const nb::dict& open,
                        const nb::dict& arguments, Admit admit) {
  const Policy policy{ToOpenOptions(open), nb::cast<bool>(arguments["values"]),
                      nb::cast<bool>(arguments["strict"])};
  const Admission admission = ValueOrRaise(Job::Run(
      on_interrupt, [policy, admit = std::move(admit),
                     callback = Callback(arguments, "progress")](Job& job) {
        return admit(
            {.policy = policy, .progress = ReportBytes(job, callback)});
      }));
  return nb::make_tuple(admission.passed(), ReportTuple(admission.report),
                        admission.file_count, admission.policy.strict);
}

nb::object Lock(nb::handle folder, nb::handle path, const nb::list& wishes,
                const nb::dict& open, const nb::dict& arguments) {
  std::vector<Waiver> waivers;
  for (const nb::handle wish : wishes) {
    const std::vector<std::string> fields = ToStrings(wish);
    waivers.push_back({fields.at(0), fields.at(1), fields.at(2)});
  }
  return RunAdmission(Job::OnInterrupt::kWait, open, arguments,
                      [folder = ToPlace(folder), path = ToString(path),
                       waivers](const AdmitOptions& options) {
                        return std::visit(
                            [&](const auto& at) {
                              return LockFolder(at, path, waivers, options);
                            },
                            folder);
                      });
}

nb::object HoldToLock(nb::handle folder, nb::handle lock, const nb::dict& open,
                      const nb::dict& arguments) {
  return RunAdmission(
      Job::OnInterrupt::kLeave, open, arguments,
      [folder = ToPlace(folder),
       lock = ToString(lock)](const AdmitOptions& options) {
        return std::visit(
            [&](const auto& at) { return VerifyLock(at, lock, options); },
            folder);
      });
}

// `paths` are the folder, the signature and the key.
nb::object HoldToSignature(const nb::list& paths, const nb::dict& open,
                           const nb::dict& arguments) {
  return RunAdmission(Job::OnInterrupt::kLeave, open, arguments,
                      [paths = ToStrings(paths)](const AdmitOptions& options) {
                        return VerifySignature(paths.at(0), paths.at(1),
                                               paths.at(2), options);
                      });
}

nb::object DiffTuple(const TensorDiff& diff) {
  const auto side = [](const Tensor& tensor) {
    return nb::make_tuple(ToStr(Name(tensor.dtype())), ToTuple(tensor.shape()));
  };
  return nb::make_tuple(
      ToStr(diff.name), OrNone(diff.a, side), OrNone(diff.b, side),
      diff.tolerated, OrNone(diff.max_abs_difference), diff.differing_elements,
      diff.error.ok() ? nb::none() : nb::object(ToStr(diff.error.message())));
}

nb::object DiffModels(const Model& a, const Model& b,
                      const nb::dict& arguments) {
  const DiffReport report = ValueOrRaise(
      Job::Run(Job::OnInterrupt::kLeave,
               [a, b, atol = ToOptional<double>(arguments["atol"]),
                threads = nb::cast<unsigned>(arguments["threads"]),
                callback = Callback(arguments, "progress")](Job& job) {
                 return Diff(a, b, {atol, threads, ReportBytes(job, callback)});
               }));
  return nb::make_tuple(report.equal(), report.identical_count,
                        ToList(report.tensors, DiffTuple));
}

// What a conversion says while the interpreter's lock is released.
struct Remarks {
  // The name of each tensor or file that was left out, with the reason.
  std::vector<std::pair<std::string, absl::Status>> left_out;
  std::vector<std::string> warnings;

  nb::object ToTuple() const {
    const auto pair = [](const auto& entry) {
      return nb::make_tuple(ToStr(entry.first), ToException(entry.second));
    };
    return nb::make_tuple(ToList(left_out, pair), ToList(warnings, ToStr));
  }
};

ConvertOptions ToConvertOptions(const nb::dict& arguments,
                                const std::string& source, Remarks& remarks) {
  const auto warn = [&remarks](std::string_view path, const Finding& finding) {
    remarks.warnings.push_back(Escape(path) + ": " + Describe(finding));
  };
  ConvertOptions options{
      .to = ToString(arguments["to"]),
      .dtype = ToOptionalDType(arguments["dtype"]),
      .max_shard_size_bytes = ToOptional<uint64_t>(arguments["max_shard_size"]),
      .skip_unreadable = nb::cast<bool>(arguments["skip_unreadable"]),
      .on_skip =
          [&remarks](const Tensor& tensor, const absl::Status& why) {
            remarks.left_out.emplace_back(tensor.name(), why);
          },
      .size_threshold_bytes = ToOptional<uint64_t>(arguments["size_threshold"]),
      .convert_attributes = nb::cast<bool>(arguments["convert_attributes"]),
      .write = ToWriteOptions(arguments),
      .on_warning =
          [warn, source](const Finding& finding) {
            warn(finding.file.empty() ? source : finding.file, finding);
          },
      .strip_prefixes = ToStrings(arguments["strip_prefixes"]),
      .on_output_finding = warn};
  if (const auto once = ToOptional<bool>(arguments["tied_once"]))
    options.tied = *once ? Tied::kOnce : Tied::kAll;
  for (const nb::handle key : arguments["remove"])
    options.edits.push_back({ToString(key)});
  for (const nb::handle setting : arguments["set"]) {
    const std::vector<std::string> fields = ToStrings(setting);
    options.edits.push_back({fields.at(0), fields.at(1), fields.at(2)});
  }
  return options;
}

nb::object ConvertModel(const Model& model, nb::handle path,
                        const nb::dict& arguments) {
  Remarks remarks;
  ConvertOptions options = ToConvertOptions(arguments, model.path(), remarks);
  const std::string destination = ToString(path);
  const nb::handle callback = Callback(arguments, "progress");
  RaiseIfError(Job::Run(Job::OnInterrupt::kWait, [&](Job& job) {
    options.progress = ReportTensors(job, callback);
    return Convert(model, destination, options);
  }));
  return remarks.ToTuple();
}

// None unless the source is a repository, and the destination names no file.
nb::object ConvertIfFolder(nb::handle from, nb::handle to, const nb::dict& open,
                           const nb::dict& arguments) {
  const std::string folder = ToString(from);
  const std::string new_folder = ToString(to);
  Remarks remarks;
  ConvertOptions options = ToConvertOptions(arguments, folder, remarks);
  if (!IsFolderConversion(folder, new_folder, options)) return nb::none();
  const OpenOptions open_options = ToOpenOptions(open);
  const nb::handle callback = Callback(arguments, "progress");
  const FolderConversion done =
      ValueOrRaise(Job::Run(Job::OnInterrupt::kWait, [&](Job& job) {
        options.progress = ReportTensors(job, callback);
        return ConvertFolder(folder, new_folder, options, open_options);
      }));
  for (const auto& [path, reason] : done.left_out)
    remarks.left_out.emplace_back(path, reason);
  for (const FolderConversion::Written& file : done.written) {
    if (file.source_verdict == Verdict::kOk) continue;
    remarks.warnings.push_back(absl::StrCat(
        Escape(file.path), " has the weights of ", Escape(file.source),
        ", which is ", Name(file.source_verdict)));
  }
  return remarks.ToTuple();
}

void Save(const nb::list& listed, nb::handle path, const nb::dict& arguments) {
  std::vector<Tensor> tensors;
  for (const nb::handle tensor : listed)
    tensors.push_back(nb::cast<const Tensor&>(tensor));
  SafetensorsOptions options{
      .float_dtype = ToOptionalDType(arguments["dtype"]),
      .max_shard_size_bytes = ToOptional<uint64_t>(arguments["max_shard_size"]),
      .keep_order = nb::cast<bool>(arguments["keep_order"]),
      .write = ToWriteOptions(arguments)};
  for (const auto [key, value] : nb::cast<nb::dict>(arguments["metadata"]))
    options.metadata.emplace_back(ToString(key), ToString(value));
  const std::string destination = ToString(path);
  const nb::handle callback = Callback(arguments, "progress");
  RaiseIfError(Job::Run(Job::OnInterrupt::kWait, [&](Job& job) {
    options.progress = ReportTensors(job, callback);
    return WriteSafetensors(tensors, destination, options);
  }));
}

}  // namespace

void DefineOperations(nb::module_& module) {
  module.def("check", CheckPlaces);
  module.def("lock", Lock);
  module.def("verify_lock", HoldToLock);
  module.def("verify_signature", HoldToSignature);
  module.def("diff", DiffModels);
  module.def("convert", ConvertModel);
  module.def("convert_if_folder", ConvertIfFolder);
  module.def("save", Save);
}

}  // namespace tensorgate::python
