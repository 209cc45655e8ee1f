#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/inspection.h"
#include "cli/json_printer.h"
#include "cli/output.h"
#include "tensorgate/structure.h"

namespace tensorgate::cli {
namespace {

Value TensorJson(const Model& model, const Tensor& tensor) {
  Value::Map json;
  json.reserve(6);
  json.emplace_back("name", tensor.name());
  json.emplace_back("dtype", Name(tensor.dtype()));
  json.emplace_back(
      "shape", Value::List{{tensor.shape().begin(), tensor.shape().end()}});
  json.emplace_back("bytes", tensor.byte_length());
  if (tensor.path() != model.path()) AddPath("file", tensor.path(), json);
  if (const std::optional<uint64_t> offset = tensor.file_offset())
    json.emplace_back("offset", *offset);
  if (!tensor.readable().ok()) json.emplace_back("readable", false);
  return json;
}

Value::Map Head(const FileReport& report) {
  Value::Map head = {{"schema", int64_t{1}}};
  AddPath("path", report.path, head);
  head.emplace_back("format", report.format);
  head.emplace_back("verdict", Name(report.verdict));
  head.emplace_back("findings", FindingsJson(report));
  return head;
}

}  // namespace

// A line for each tensor, so that memory does not grow with their number.
void PrintModelJson(Inspection inspection) {
  const Terminal& out = Terminal::Out();
  const Model& model = inspection.model;
  FileReport report = inspection.report;
  if (HasUnverifiedPayloads(model)) {
    report.findings.push_back(
        {.rule = FindRule("not-verified"),
         .severity = Severity::kNote,
         .message = "tensor payloads were not read; `check` verifies them"});
  }
  out.Print(absl::StrCat(absl::StripSuffix(ToJson(Head(report)), "}"),
                         ",\n\"metadata\":"));
  PrintJson(std::move(inspection.metadata));
  out.Print(",\n\"tensors\":[");
  std::string_view separator = "\n";
  for (const Tensor& tensor : inspection.tensors) {
    out.Print(std::exchange(separator, ",\n"));
    out.Print(ToJson(TensorJson(model, tensor)));
  }
  out.Print("\n]}");
}

void PrintFailureJson(const FileReport& report, const absl::Status& failure) {
  Value::Map json = Head(report);
  json.emplace_back("error", failure.message());
  PrintJson(std::move(json));
}

}  // namespace tensorgate::cli
