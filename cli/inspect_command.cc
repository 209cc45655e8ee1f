#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/cache_names.h"
#include "cli/commands.h"
#include "cli/inspection.h"
#include "cli/json_printer.h"
#include "cli/output.h"
#include "cli/value_text.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr size_t kShortList = 16;

void WarnOfShortenedLists(const Model& model, const Value::Map& metadata) {
  const auto cut = std::ranges::find_if(metadata, IsShortened,
                                        &Value::Map::value_type::second);
  if (cut == metadata.end()) return;
  PrintFinding(
      Terminal::Err(), Escape(model.path()) + ": ",
      {.rule = FindRule("metadata-shortened"),
       .severity = Severity::kWarning,
       .message = absl::StrCat("the metadata ", Quote(cut->first),
                               " has a list that is too large to show whole")});
}

// A plain word that is no tensor's whole name matches anywhere in a name.
auto MatcherFor(const std::string& glob, const Model& model) {
  const bool is_word =
      glob.find_first_of("*?[") == std::string::npos && !model.Find(glob).ok();
  return [&glob, is_word](std::string_view name) {
    return is_word ? absl::StrContains(name, glob)
                   : name == glob || fnmatch(glob.c_str(),
                                             std::string(name).c_str(), 0) == 0;
  };
}

bool ShowsOverview(const InspectArguments& arguments) {
  return Terminal::Out().interactive() && !arguments.flat && !arguments.json;
}

// `path` is as the user, or the walk of a folder, names the model.
void Show(const Model& model, const FileReport& report, const std::string& path,
          const InspectArguments& arguments) {
  Inspection inspection{
      model, report, model.tensors(),
      model.metadata(arguments.full ? Model::kWholeLists : kShortList),
      arguments.full};
  std::vector<Tensor> matching;
  if (arguments.match) {
    const auto matches = MatcherFor(*arguments.match, model);
    std::ranges::copy_if(model.tensors(), std::back_inserter(matching), matches,
                         &Tensor::name);
    inspection.tensors = matching;
    std::erase_if(inspection.metadata,
                  [&](const auto& entry) { return !matches(entry.first); });
  }
  if (!ShowsOverview(arguments)) PrintFindings(Escape(path) + ": ", report);
  if (arguments.full) WarnOfShortenedLists(model, inspection.metadata);
  if (ShowsOverview(arguments)) {
    PrintOverview(inspection, ShortPath(path, {&arguments.path, 1}),
                  path != arguments.path);
  } else if (arguments.json) {
    PrintModelJson(std::move(inspection));
  } else {
    PrintListing(inspection);
  }
}

// A failure to open has one cause. A check has all the findings.
FileReport ReportOfFailure(const InspectArguments& arguments,
                           const Inputs& inputs, const absl::Status& failure) {
  const CheckOptions options{.open = arguments.open, .quick = true};
  const Remote* remote = inputs.Find(arguments.path);
  const Report report = remote != nullptr ? Check(*remote, options)
                                          : Check(arguments.path, options);
  const Rule* rule = RuleOf(failure);
  for (const FileReport& file : report.files) {
    if (std::ranges::count(file.findings, rule, &Finding::rule) > 0 &&
        failure.message().starts_with(Escape(file.path)))
      return file;
  }
  FileReport alone{.path = arguments.path, .verdict = Verdict::kUnchecked};
  if (rule != nullptr) {
    alone.verdict = std::max(alone.verdict, rule->verdict);
    alone.findings.push_back(
        {.rule = rule, .message = std::string(failure.message())});
  }
  return alone;
}

// A check also reports configurations and code.
bool IsModel(const FileReport& file) {
  constexpr std::string_view kOthers[] = {"config", "tokenizer", "template",
                                          "python", "native",    "script"};
  return std::ranges::count(kOthers, file.format) == 0 &&
         (file.format != "unknown" || file.verdict != Verdict::kOk);
}

// Open() follows any link that it is given, so the check's refusal comes first.
absl::StatusOr<Model> OpenChecked(const FileReport& file,
                                  const OpenOptions& options, int& exit_code) {
  for (const Finding& finding : file.findings) {
    if (finding.severity != Severity::kError ||
        (!finding.rule->refuses_model && file.format != "unknown"))
      continue;
    exit_code = ExitCode(file.verdict);
    return absl::FailedPreconditionError(
        absl::StrCat(Escape(file.path), ": ", Describe(finding)));
  }
  absl::StatusOr<Model> model = Open(file.path, options);
  exit_code = model.ok() ? kSuccess : ExitCode(model.status());
  return model;
}

// What has no entry among the models.
FileReport OtherFindings(const Report& report) {
  FileReport others;
  for (const FileReport& file : report.files) {
    if (IsModel(file)) continue;
    for (Finding finding : file.findings) {
      finding.file = file.path;
      others.findings.push_back(std::move(finding));
    }
  }
  return others;
}

int InspectFolder(const InspectArguments& arguments) {
  const Terminal& out = Terminal::Out();
  const Report report =
      Check(arguments.path, {.open = arguments.open, .quick = true});
  const FileReport others = OtherFindings(report);
  if (arguments.json) {
    Value::Map head = {{"schema", int64_t{1}}};
    AddPath("path", arguments.path, head);
    head.emplace_back("verdict", Name(report.verdict()));
    head.emplace_back("findings", FindingsJson(others));
    out.Print(absl::StrCat(absl::StripSuffix(ToJson(head), "}"),
                           ",\n\"models\":[\n"));
  }
  int worst = kSuccess;
  std::string_view separator;
  for (const FileReport& file : report.files) {
    if (!IsModel(file)) continue;
    out.Print(std::exchange(separator, arguments.json ? ",\n" : "\n"));
    int exit_code = kSuccess;
    const absl::StatusOr<Model> model =
        OpenChecked(file, arguments.open, exit_code);
    if (worst != kBadFile && exit_code != kSuccess) worst = exit_code;
    if (model.ok()) {
      Show(*model, model->report(), file.path, arguments);
      continue;
    }
    Fail(model.status());
    if (arguments.json) PrintFailureJson(file, model.status());
  }
  if (arguments.json) out.PrintLine("\n]}");
  for (const Finding& finding : others.findings) {
    if (finding.severity != Severity::kNote)
      PrintFinding(Terminal::Err(), Escape(finding.file) + ": ", finding,
                   ErrorLabel::kVerdict);
  }
  if (!separator.empty()) return worst;
  return Fail(absl::NotFoundError(Escape(arguments.path) +
                                  ": no model was found in this folder"));
}

// A SavedModel's folder, or the like, opens as that one model. Its verdict must
// still speak for all that the folder holds.
FileReport WithOtherFiles(const Model& model,
                          const InspectArguments& arguments) {
  FileReport whole = model.report();
  const Report report =
      Check(arguments.path, {.open = arguments.open, .quick = true});
  whole.verdict = std::max(whole.verdict, report.verdict());
  for (const FileReport& file : report.files) {
    if (file.path == model.path()) continue;
    for (Finding finding : file.findings) {
      if (finding.severity == Severity::kNote) continue;
      finding.file =
          absl::StripPrefix(absl::StripPrefix(file.path, arguments.path), "/");
      finding.message =
          absl::StrCat("file ", Quote(finding.file), ": ", finding.message);
      whole.findings.push_back(std::move(finding));
    }
  }
  return whole;
}

}  // namespace

int Run(const InspectArguments& arguments, const Inputs& inputs) {
  // Never freed: taking a large model apart would only delay the exit.
  static const auto& model =
      *new auto(inputs.Open(arguments.path, arguments.open));
  if (arguments.get) {
    if (!model.ok())
      return Fail(WithFolderHint(model.status(), "name one model in it"));
    FileReport report = model->report();
    std::erase_if(report.findings, [](const Finding& finding) {
      return finding.severity == Severity::kNote;
    });
    PrintFindings(Escape(arguments.path) + ": ", report);
    const absl::Status printed =
        PrintValue(*model, *arguments.get, arguments.json);
    return printed.ok() ? kSuccess : Fail(printed);
  }
  std::error_code ignored;
  const bool is_folder = inputs.Find(arguments.path) == nullptr &&
                         std::filesystem::is_directory(arguments.path, ignored);
  if (is_folder && RuleOf(model.status()) == FindRule("not-regular-file"))
    return InspectFolder(arguments);
  if (model.ok()) {
    Show(*model,
         is_folder ? WithOtherFiles(*model, arguments) : model->report(),
         arguments.path, arguments);
  } else if (arguments.json) {
    PrintFailureJson(ReportOfFailure(arguments, inputs, model.status()),
                     model.status());
  }
  if (arguments.json) Terminal::Out().PrintLine();
  return model.ok() ? kSuccess : Fail(model.status());
}

}  // namespace tensorgate::cli
