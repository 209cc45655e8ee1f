// Remote places whose transport is written in Python.
#include "python/native/remotes.h"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "python/native/job.h"

namespace tensorgate::python {
namespace {

RemoteFile ToFile(nb::handle fields) {
  return {ToString(fields[0]), nb::cast<uint64_t>(fields[1]),
          ToString(fields[2]), ToString(fields[3])};
}

// `answer` is that of _remote/transport.py: it takes a request's name and
// arguments, and returns a status code with the result or a message.
class PythonTransport final : public Transport {
 public:
  PythonTransport(nb::handle answer, bool is_local)
      : answer_(answer.inc_ref()), is_local_(is_local) {}
  PythonTransport(const PythonTransport&) = delete;
  PythonTransport& operator=(const PythonTransport&) = delete;
  ~PythonTransport() override {
    FromAnyThread([this] { answer_.dec_ref(); });
  }

  absl::StatusOr<RemoteListing> List() override {
    RemoteListing listing;
    absl::Status status =
        Ask([] { return nb::make_tuple(ToStr("list")); },
            [&](nb::handle fields) {
              listing = {.root = ToString(fields[0]),
                         .start = ToString(fields[1]),
                         .revision = ToString(fields[2]),
                         .is_complete = nb::cast<bool>(fields[3]),
                         .is_local = is_local_};
              for (const nb::handle file : nb::object(fields[4]))
                listing.files.push_back(ToFile(file));
            });
    if (!status.ok()) return status;
    return listing;
  }

  absl::StatusOr<RemoteFile> Find(const std::string& path) override {
    RemoteFile file;
    absl::Status status =
        Ask([&] { return nb::make_tuple(ToStr("find"), ToStr(path)); },
            [&](nb::handle fields) { file = ToFile(fields); });
    if (!status.ok()) return status;
    return file;
  }

  absl::Status Read(const std::string& path, uint64_t offset,
                    MutableByteSpan out) override {
    return Ask(
        [&] {
          return nb::make_tuple(ToStr("read"), ToStr(path), offset, out.size());
        },
        [out](nb::handle data) {
          const ByteSpan bytes = Borrow(data).bytes;
          if (bytes.size() != out.size())
            throw std::length_error("a read gave another length");
          std::ranges::copy(bytes, out.begin());
        });
  }

 private:
  // The library's frames must see no exception.
  absl::Status Ask(absl::FunctionRef<nb::object()> request,
                   absl::FunctionRef<void(nb::handle)> take) {
    absl::Status status = absl::CancelledError("Python is exiting");
    FromAnyThread([&] {
      try {
        const nb::object reply = CallPython(answer_, request());
        const auto code =
            static_cast<absl::StatusCode>(nb::cast<int>(reply[0]));
        const nb::object result = reply[1];
        if (code == absl::StatusCode::kOk) take(result);
        status = {code, code == absl::StatusCode::kOk ? "" : ToString(result)};
      } catch (const nb::python_error& error) {
        // Ctrl-C lands here if the main thread made the read itself.
        if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
        status = absl::UnknownError(error.what());
      } catch (const std::exception& error) {
        status = absl::UnknownError(error.what());
      }
    });
    return status;
  }

  const nb::handle answer_;
  const bool is_local_;
};

}  // namespace

Place ToPlace(nb::handle place) {
  if (nb::isinstance<Remote>(place)) return nb::cast<Remote>(place);
  return ToString(place);
}

nb::object ToTuple(const RemoteReport& report) {
  return nb::make_tuple(
      ToPath(report.path),
      report.revision.empty() ? nb::none() : nb::object(ToStr(report.revision)),
      report.bytes_listed, report.bytes_fetched, report.requests);
}

void DefineRemotes(nb::module_& module) {
  nb::class_<Remote>(module, "Remote").def("report", [](const Remote& remote) {
    RemoteReport report;
    // A thread that lists the place holds its lock, and needs the GIL.
    WithoutGil([&] { report = remote.report(); });
    return ToTuple(report);
  });
  module.def("remote", [](nb::handle name, nb::handle answer, bool is_local) {
    RemoteOptions options;
    if (is_local) options.max_scratch_bytes = 0;
    return Remote(ToString(name),
                  std::make_shared<PythonTransport>(answer, is_local), options);
  });
}

}  // namespace tensorgate::python
