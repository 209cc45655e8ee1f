#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {

int Run(const ConvertArguments& arguments, const Inputs& inputs) {
  const absl::StatusOr<Model> model =
      inputs.OpenAndReport(arguments.source, arguments.open);
  if (!model.ok()) return Fail(model.status());
  const Terminal& err = Terminal::Err();
  ProgressBar bar;
  std::string summary = "Wrote " + Escape(arguments.destination);
  ConvertOptions options = arguments.options;
  options.write.cancel = CatchInterrupts();
  options.progress = [&](const Progress& progress) {
    bar.Update(progress.bytes_written, progress.bytes_total);
    if (progress.index == 0) {
      const bool renamed = !arguments.destination.ends_with(progress.file_name);
      summary =
          absl::StrCat("Wrote ", Count(progress.total, "tensor"), " (",
                       HumanBytes(progress.bytes_total), ")",
                       renamed ? ", starting with " + Escape(progress.file_name)
                               : " to " + Escape(arguments.destination));
    }
    return true;
  };
  options.on_skip = [&](const Tensor&, const absl::Status& why) {
    err.PrintWrapped(absl::StrCat(err.Styled(Style::kYellow, "skipped:"), " ",
                                  why.message()),
                     2);
  };
  options.replace_unrelated_data = arguments.force;
  options.on_warning = [&](const Finding& finding) {
    PrintFinding(err, Escape(arguments.source) + ": ", finding);
  };
  const absl::Status converted =
      Convert(*model, arguments.destination, options);
  bar.Clear();
  if (!converted.ok()) return Fail(converted);
  if (err.interactive()) err.PrintWrapped(summary, 2);
  return kSuccess;
}

}  // namespace tensorgate::cli
