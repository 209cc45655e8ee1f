// One page for a reviewer: verdicts, findings, globals, chat templates, each
// model's structure, and last the files and the policy. It has no scripts and
// fetches nothing, and its security policy would block both.
#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/cache_names.h"
#include "cli/html.h"
#include "cli/review.h"
#include "cli/structure.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::cli {
namespace {

constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tensorgate report</title>
<style>
:root { color-scheme: light dark; --line: #8884 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; border-bottom: 2px solid var(--line) }
h3 { font-size: 1em; margin: 1.2em 0 .4em }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .25em .8em .25em 0; border-bottom: 1px solid var(--line) }
td, h3, p, pre { overflow: hidden }
code, pre, .words { overflow-wrap: anywhere }
code, pre { font: 13px/1.45 ui-monospace, monospace; unicode-bidi: isolate-override; direction: ltr }
pre { white-space: pre-wrap; background: #8881; padding: .8em }
.short { white-space: nowrap; width: 1% }
.number { white-space: nowrap; width: 1%; text-align: right }
.tag { font-weight: 600; color: #fff; background: #666; border-radius: .3em; padding: .05em .5em; white-space: nowrap }
.ok, .passed { background: #1a7f37 }
.unchecked, .warning, .waived { background: #9a6700 }
.unsafe, .invalid, .error, .failed { background: #cf222e }
.dim { opacity: .7 }
</style></head><body>
)";

constexpr size_t kMostGroups = 1000;
constexpr size_t kLongestName = 1000;

// `word` is one of ours, and also names the colour.
Html Tag(std::string_view word) {
  return Html::Join({"<span class=\"tag ", Html::Text(word), "\">",
                     Html::Text(word), "</span>"});
}

Html Cell(const Html& content) {
  return Html::Join({"<td class=words>", content, "</td>"});
}
Html ShortCell(const Html& content) {
  return Html::Join({"<td class=short>", content, "</td>"});
}
Html NumberCell(std::string_view text) {
  return Html::Join({"<td class=number>", Html::Text(text), "</td>"});
}
Html Row(std::initializer_list<Html> cells) {
  return Html::Join({"<tr>", Html::Join(cells), "</tr>\n"});
}

class Page {
 public:
  Page(const Review& review, Sink& sink) : review_(review), sink_(sink) {
    for (const FileReport& file : review.report.files) files_.push_back(&file);
    std::ranges::stable_sort(files_, std::greater(), &FileReport::verdict);
  }

  absl::Status Write() && {
    Add({kHead});
    AddVerdicts();
    AddSection("Findings", &Page::FindingsOf);
    AddSection("Globals", &Page::GlobalsOf);
    AddSection("Chat templates", &Page::TemplatesOf);
    AddSection("Structure", &Page::StructureOf);
    AddFiles();
    Add({"<h2>Policy</h2>", Html::Listing(ToJson(review_.PolicyInForce(), 2)),
         "<p class=dim>Written by tensorgate ", Html::Text(kVersion),
         "</p></body></html>\n"});
    return status_;
  }

 private:
  void Add(std::initializer_list<Html> pieces) {
    if (status_.ok())
      status_ = sink_.Write(AsBytes(Html::Join(pieces).markup()));
  }

  Html NameOf(const std::string& path) const {
    return Html::Name(ShortPath(path, review_.paths));
  }

  void AddVerdicts() {
    const auto name = [](Verdict verdict) {
      return std::string(Name(verdict));
    };
    Add({"<h1>tensorgate ",
         Tag(review_.exit_code() == kSuccess ? "passed" : "failed"), "</h1>"});
    for (const std::string& path : review_.paths)
      Add({"<p>", Html::Name(path), "</p>"});
    for (const RemoteReport& remote : review_.report.remotes)
      Add({"<p>", Html::Text(Summary(remote)), "</p>"});
    Add({"<p>", Html::Text(Summary(review_.report, name)), "<br>",
         Html::Text(review_.conclusion), "</p>\n<h2>Verdicts</h2><table>",
         "<tr><th>Verdict<th>File<th>Format<th class=number>Tensors",
         "<th class=number>Size</tr>\n"});
    for (const FileReport* file : files_) {
      Add({Row(
          {ShortCell(Tag(Name(file->verdict))), Cell(NameOf(file->path)),
           ShortCell(Html::Text(file->format)),
           NumberCell(file->tensor_count > 0 ? Count(file->tensor_count, "")
                                             : ""),
           NumberCell(file->size ? HumanBytes(*file->size) : "")})});
    }
    Add({"</table>\n"});
  }

  // `describe` gives what the section says of one file, which may be nothing.
  void AddSection(const Html& title,
                  Html (Page::*describe)(const FileReport&)) {
    Add({"<h2>", title, "</h2>\n"});
    bool is_empty = true;
    for (const FileReport* file : files_) {
      if (!status_.ok()) return;
      const Html body = (this->*describe)(*file);
      if (body.markup().empty()) continue;
      Add({"<h3>", NameOf(file->path), "</h3>\n", body, "\n"});
      is_empty = false;
    }
    if (is_empty) Add({"<p class=dim>None.</p>\n"});
  }

  static Html Table(const Html& rows) {
    return rows.markup().empty() ? rows
                                 : Html::Join({"<table>", rows, "</table>"});
  }

  Html FindingsOf(const FileReport& file) {
    Html rows;
    for (const Finding& finding : file.findings) {
      Html text = Html::Text(Describe(finding));
      if (!finding.waiver.empty())
        text +=
            Html::Join({"<br>Reason: ", Html::Text(Escape(finding.waiver))});
      if (finding.severity != Severity::kNote &&
          explained_.insert(finding.rule).second)
        text += Html::Join({"<br><span class=dim>",
                            Html::Text(finding.rule->explanation), "</span>"});
      rows += Row({ShortCell(Tag(finding.waiver.empty() ? Name(finding.severity)
                                                        : "waived")),
                   Cell(text)});
    }
    return Table(rows);
  }

  Html GlobalsOf(const FileReport& file) {
    std::map<std::string_view, std::set<std::string_view>> rules_of;
    for (const Finding& finding : file.findings) {
      for (const std::string& global : finding.globals)
        rules_of[global].insert(finding.rule->id);
    }
    Html rows;
    for (const auto& [global, rules] : rules_of)
      rows += Row({Cell(Html::Name(global)),
                   ShortCell(Html::Text(absl::StrJoin(rules, ", ")))});
    return Table(rows);
  }

  Html TemplatesOf(const FileReport& file) {
    Html body;
    std::set<std::string_view> shown;
    for (const Finding& finding : file.findings) {
      const std::string_view rule = finding.rule->id;
      const std::string& text = finding.chat_template;
      if ((rule != "chat-template" && rule != "unsafe-template") ||
          (!text.empty() && !shown.insert(text).second))
        continue;
      body += Html::Join(
          {"<p class=\"dim words\">", Html::Text(Describe(finding)), "</p>",
           text.empty() ? "<p>Not shown: it is empty, or too much to keep.</p>"
                        : Html::Listing(text)});
    }
    return body;
  }

  // A check keeps no tensors, so the model is opened once more.
  Html StructureOf(const FileReport& file) {
    if (file.tensor_count == 0) return {};
    if (struct stat facts;
        file.parts.empty() && stat(file.path.c_str(), &facts) == 0) {
      const auto [first, is_new] =
          first_names_.try_emplace({facts.st_dev, facts.st_ino}, &file.path);
      if (!is_new)
        return Html::Join(
            {"<p>The same file as ", NameOf(*first->second), "</p>"});
    }
    const absl::StatusOr<Model> model = Open(file.path, review_.policy.open);
    if (!model.ok()) {
      return Html::Join({"<p class=\"dim words\">Cannot be opened: ",
                         Html::Text(model.status().message()), "</p>"});
    }
    const std::vector<TensorGroup> groups =
        FoldRepeatedLayers(model->tensors());
    Html rows =
        "<tr><th>Tensor<th>Type<th>Shape<th class=number>Count"
        "<th class=number>Size</tr>\n";
    for (const TensorGroup& group :
         std::span(groups).first(std::min(groups.size(), kMostGroups))) {
      Html name =
          Html::Name(std::string_view(group.name).substr(0, kLongestName));
      if (group.name.size() > kLongestName) name += "&hellip;";
      rows +=
          Row({Cell(name), ShortCell(Html::Text(group.DTypes())),
               Cell(Html::Text(ShapeText(group.first->shape()))),
               NumberCell(Count(group.count, "")),
               NumberCell(group.is_tied ? "tied" : HumanBytes(group.bytes()))});
    }
    if (groups.size() <= kMostGroups) return Table(rows);
    return Html::Join(
        {Table(rows), "<p>And ",
         Html::Text(Count(groups.size() - kMostGroups, "row")),
         " more, which <code>tensorgate inspect</code> lists.</p>"});
  }

  void AddFiles() {
    Add({"<h2>Digests</h2><table>\n"});
    const auto add = [this](const std::string& path,
                            const FileDigests& digests) {
      for (const auto& [kind, digest] : digests) {
        Add({Row({Cell(NameOf(path)), ShortCell(Html::Text(kind)),
                  Cell(Html::Name(digest))})});
      }
    };
    for (const FileReport& file : review_.report.files)
      add(file.path, file.digests);
    for (const OtherFile& file : review_.report.other_files)
      add(file.path, file.digests);
    Add({"</table>\n<h2>Skipped as no models</h2>\n"});
    for (const std::string& path : review_.report.skipped)
      Add({NameOf(path), "<br>\n"});
  }

  const Review& review_;
  Sink& sink_;
  absl::Status status_;
  // The worst first.
  std::vector<const FileReport*> files_;
  std::set<const Rule*> explained_;
  std::map<std::pair<uint64_t, uint64_t>, const std::string*> first_names_;
};

}  // namespace

absl::Status WriteHtml(const Review& review, Sink& sink) {
  return Page(review, sink).Write();
}

}  // namespace tensorgate::cli
