#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// The options, with callbacks that print on standard error.
ConvertOptions ReportingOptions(const ConvertArguments& arguments,
                                ProgressBar& bar) {
  const Terminal& err = Terminal::Err();
  ConvertOptions options = arguments.options;
  options.write.cancel = CatchInterrupts();
  options.replace_unrelated_data = arguments.force;
  options.progress = [&bar](const Progress& progress) {
    bar.Update(progress.bytes_written, progress.bytes_total);
    return true;
  };
  options.on_skip = [&](const Tensor&, const absl::Status& why) {
    bar.Clear();
    err.PrintWrapped(absl::StrCat(err.Styled(Style::kYellow, "skipped:"), " ",
                                  why.message()),
                     2);
  };
  options.on_warning = [&](const Finding& finding) {
    bar.Clear();
    PrintFinding(
        err,
        Escape(finding.file.empty() ? arguments.source : finding.file) + ": ",
        finding);
  };
  options.on_output_finding = [&](std::string_view path,
                                  const Finding& finding) {
    bar.Clear();
    PrintFinding(err, Escape(path) + ": ", finding, ErrorLabel::kVerdict);
  };
  return options;
}

int ConvertModel(const ConvertArguments& arguments, const Inputs& inputs) {
  const absl::StatusOr<Model> model =
      inputs.OpenAndReport(arguments.source, arguments.open);
  if (!model.ok()) {
    return Fail(WithFolderHint(model.status(),
                               "name one model in it, or convert a folder on "
                               "disk to a new folder"));
  }
  ProgressBar bar;
  std::string summary = "Wrote " + Escape(arguments.destination);
  ConvertOptions options = ReportingOptions(arguments, bar);
  options.progress = [&, draw = options.progress](const Progress& progress) {
    if (progress.index == 0) {
      const bool renamed = !arguments.destination.ends_with(progress.file_name);
      summary =
          absl::StrCat("Wrote ", Count(progress.total, "tensor"), " (",
                       HumanBytes(progress.bytes_total), ")",
                       renamed ? ", starting with " + Escape(progress.file_name)
                               : " to " + Escape(arguments.destination));
    }
    return draw(progress);
  };
  const absl::Status converted =
      Convert(*model, arguments.destination, options);
  bar.Clear();
  if (!converted.ok()) return Fail(converted);
  if (Terminal::Err().interactive()) Terminal::Err().PrintWrapped(summary, 2);
  return kSuccess;
}

void PrintRow(Style style, std::string_view label, std::string_view text) {
  constexpr size_t kLabelColumns = 10;
  const Terminal& out = Terminal::Out();
  out.PrintWrapped(
      absl::StrCat(PadRight(out.Styled(style, label), kLabelColumns), text),
      kLabelColumns);
}

void PrintConversion(const FolderConversion& done,
                     std::string_view destination) {
  uint64_t bytes = 0;
  std::vector<std::string> copies;
  for (const FolderConversion::Written& file : done.written) {
    bytes += file.size;
    if (file.source.empty()) {
      copies.push_back(Escape(file.path));
      continue;
    }
    const bool was_ok = file.source_verdict == Verdict::kOk;
    PrintRow(Style::kGreen, "wrote",
             absl::StrCat(Escape(file.path), " from ", Escape(file.source),
                          was_ok ? "" : ", which is ",
                          was_ok ? "" : Name(file.source_verdict)));
  }
  if (!copies.empty())
    PrintRow(Style::kGreen, "copied", absl::StrJoin(copies, ", "));
  for (const auto& [path, reason] : done.left_out) {
    PrintRow(RuleOf(reason) != nullptr ? Style::kRed : Style::kYellow,
             "left out", absl::StrCat(Escape(path), ": ", reason.message()));
  }
  Terminal::Out().PrintWrapped(
      absl::StrCat("Wrote ", Count(done.written.size(), "file"), " (",
                   HumanBytes(bytes), ") to ", Escape(destination),
                   done.left_out.empty()
                       ? ""
                       : "; left out " + Count(done.left_out.size(), "")),
      2);
}

}  // namespace

int Run(const ConvertArguments& arguments, const Inputs& inputs) {
  if (!arguments.writes_folder) return ConvertModel(arguments, inputs);
  ProgressBar bar;
  const absl::StatusOr<FolderConversion> done =
      ConvertFolder(arguments.source, arguments.destination,
                    ReportingOptions(arguments, bar), arguments.open);
  bar.Clear();
  if (!done.ok()) return Fail(done.status());
  PrintConversion(*done, arguments.destination);
  return kSuccess;
}

}  // namespace tensorgate::cli
