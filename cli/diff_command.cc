#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/json_printer.h"
#include "cli/metadata_diff.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "tensorgate/diff.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr int kDifferent = 1;

std::string_view Outcome(const TensorDiff& diff) {
  if (!diff.a) return "only in B";
  if (!diff.b) return "only in A";
  if (!diff.error.ok()) return "unreadable";
  return diff.tolerated ? "close" : "differs";
}

std::string Details(const TensorDiff& diff) {
  if (!diff.a || !diff.b) {
    const Tensor& tensor = diff.a ? *diff.a : *diff.b;
    return absl::StrCat(tensor.dtype(), " ", ShapeText(tensor.shape()));
  }
  if (!diff.error.ok()) return std::string(diff.error.message());
  std::vector<std::string> changes;
  if (diff.a->dtype() != diff.b->dtype())
    changes.push_back(
        absl::StrCat("dtype ", diff.a->dtype(), " -> ", diff.b->dtype()));
  if (!diff.max_abs_difference) {
    changes.push_back(absl::StrCat("shape ", ShapeText(diff.a->shape()), " -> ",
                                   ShapeText(diff.b->shape())));
  } else if (*diff.max_abs_difference == 0) {
    changes.emplace_back(changes.empty() ? "equal values in other bytes"
                                         : "equal values");
  } else {
    if (diff.differing_elements > 0)
      changes.push_back(absl::StrCat(Count(diff.differing_elements, ""), " of ",
                                     Count(diff.a->num_elements(), "element")));
    changes.push_back(absl::StrCat("by up to ", *diff.max_abs_difference));
  }
  return absl::StrJoin(changes, ", ");
}

std::optional<double> LargestDifference(const DiffReport& report) {
  std::optional<double> largest;
  for (const TensorDiff& diff : report.tensors)
    largest = std::max(largest, diff.max_abs_difference);
  return largest;
}

std::string MetadataSummary(const MetadataDiff& metadata, bool is_shown) {
  if (metadata.size() > 0) {
    return absl::StrCat("; metadata differs in ", Count(metadata.size(), "key"),
                        is_shown ? "" : " (--metadata)");
  }
  if (!is_shown) return "";
  return metadata.is_complete() ? "; metadata equal"
                                : "; metadata too large to compare whole";
}

void PrintText(const DiffReport& report,
               const std::optional<MetadataDiff>& metadata, bool shows_metadata,
               int exit_code) {
  constexpr std::string_view kConclusions[] = {"Equal", "Different",
                                               "Not fully compared"};
  const Terminal& out = Terminal::Out();
  for (const TensorDiff& diff : report.tensors) {
    out.PrintWrapped(
        absl::StrCat(
            PadRight(out.Styled(diff.tolerated ? Style::kDim : Style::kRed,
                                Outcome(diff)),
                     11),
            Escape(diff.name), ": ", Details(diff)),
        11);
  }
  if (metadata && shows_metadata) metadata->PrintText();
  std::string summary = absl::StrCat(
      kConclusions[exit_code], ": ", Count(report.identical_count, ""), " of ",
      Count(report.identical_count + report.tensors.size(), "tensor"),
      " identical");
  if (const uint64_t close =
          std::ranges::count_if(report.tensors, &TensorDiff::tolerated);
      close > 0)
    absl::StrAppend(&summary, ", ", Count(close, ""), " within --atol");
  if (const std::optional<double> largest = LargestDifference(report))
    absl::StrAppend(&summary, "; largest absolute difference ", *largest);
  if (metadata) summary += MetadataSummary(*metadata, shows_metadata);
  out.PrintWrapped(summary, 2);
}

Value SideJson(const std::optional<Tensor>& tensor) {
  if (!tensor) return {};
  return Value::Map{
      {"dtype", Name(tensor->dtype())},
      {"shape", Value::List{{tensor->shape().begin(), tensor->shape().end()}}}};
}

Value TensorJson(const TensorDiff& diff) {
  Value::Map json;
  json.reserve(7);
  json.emplace_back("name", diff.name);
  json.emplace_back("a", SideJson(diff.a));
  json.emplace_back("b", SideJson(diff.b));
  json.emplace_back("tolerated", diff.tolerated);
  if (diff.max_abs_difference) {
    json.emplace_back("max_abs_difference", *diff.max_abs_difference);
    json.emplace_back("differing_elements", diff.differing_elements);
  }
  if (!diff.error.ok()) json.emplace_back("error", diff.error.message());
  return json;
}

void PrintReportJson(const DiffReport& report,
                     const std::optional<MetadataDiff>& metadata,
                     bool shows_metadata, int exit_code) {
  JsonPrinter json;
  json.OpenObject();
  json.Put({{"schema", int64_t{1}},
            {"equal", exit_code == kSuccess},
            {"identical_count", report.identical_count}});
  json.OpenList("tensors");
  for (const TensorDiff& diff : report.tensors) json.Append(TensorJson(diff));
  json.Close();
  if (metadata) {
    json.Put("metadata_equal",
             metadata->size() == 0 && metadata->is_complete());
    if (shows_metadata) metadata->PrintJson(json);
  }
  json.Close();
}

bool IsIncomplete(const Model& model) {
  return std::ranges::any_of(model.report().findings,
                             [](const Finding& finding) {
                               return finding.severity == Severity::kError &&
                                      MayHideTensors(*finding.rule);
                             });
}

int ExitCodeOf(const DiffReport& report, const Model& a, const Model& b) {
  const bool unreadable = std::ranges::any_of(
      report.tensors, [](const TensorDiff& diff) { return !diff.error.ok(); });
  if (unreadable || !report.uncompared.ok() || IsIncomplete(a) ||
      IsIncomplete(b))
    return kTrouble;
  return report.equal() ? kSuccess : kDifferent;
}

// Here 1 means "different", so a bad file must not exit with it.
int Trouble(const absl::Status& status) {
  Fail(status);
  return kTrouble;
}

OpenOptions WithKey(OpenOptions options,
                    const std::optional<std::string>& key) {
  options.key = key;
  return options;
}

}  // namespace

int Run(const DiffArguments& arguments, const Inputs& inputs) {
  const absl::StatusOr<Model> a = inputs.OpenAndReport(
      arguments.a, WithKey(arguments.open, arguments.key_a));
  if (!a.ok()) return Trouble(a.status());
  const absl::StatusOr<Model> b = inputs.OpenAndReport(
      arguments.b, WithKey(arguments.open, arguments.key_b));
  if (!b.ok()) return Trouble(b.status());
  ProgressBar bar;
  const absl::StatusOr<DiffReport> report =
      Diff(*a, *b,
           {.atol = arguments.atol,
            .threads = arguments.open.threads,
            .progress = arguments.quiet ? nullptr : bar.AsCallback()});
  bar.Clear();
  if (!report.ok()) return Trouble(report.status());
  int exit_code = ExitCodeOf(*report, *a, *b);
  // "Equal" alone would hide a swapped chat template.
  std::optional<MetadataDiff> metadata;
  if (arguments.metadata ||
      (exit_code == kSuccess && (arguments.json || !arguments.quiet)))
    metadata.emplace(*a, *b);
  if (arguments.metadata && metadata && exit_code == kSuccess) {
    if (!metadata->is_complete()) exit_code = kTrouble;
    if (metadata->size() > 0) exit_code = kDifferent;
  }
  if (arguments.json) {
    PrintReportJson(*report, metadata, arguments.metadata, exit_code);
  } else if (!arguments.quiet || exit_code == kTrouble) {
    PrintText(*report, metadata, arguments.metadata, exit_code);
  }
  return exit_code;
}

}  // namespace tensorgate::cli
