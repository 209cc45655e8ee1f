// The manual page, in man(7)'s macros, made from the parser's own flags.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::cli {
namespace {

// Many commands have the flags of these groups, which are listed once.
constexpr std::string_view kSharedGroups[] = {"Trust", "Limits"};

constexpr std::string_view kDescription = R"(.SH DESCRIPTION
.B tensorgate
gives one of four verdicts on each model, and reads its weights even if
unpickling the file would run code.
.TP
.B ok
Fully understood and consistent, for every loader that would be handed it.
.TP
.B unsafe
Another loader would run code, or reach outside the model's folder.
.TP
.B invalid
Damaged, self-contradictory, or a failed download.
.TP
.B unchecked
Of an unknown format, version or type, over a limit, or not readable.
)";

constexpr std::string_view kExamples = R"(.SH EXAMPLES
.nf
tensorgate check ~/.cache/huggingface/hub
tensorgate convert download clean
tensorgate convert a.gguf b.gguf \-\-remove tokenizer.chat_template
tensorgate diff a.gguf b.gguf \-\-metadata
.fi
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
)";

std::string Text(std::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\e"},
                                    {"-", "\\-"},
                                    {"`", "\\(ga"},
                                    {"'", "\\(aq"},
                                    {"\n", " "}});
}

std::string Bold(std::string_view text) {
  return absl::StrCat("\\fB", Text(text), "\\fR");
}

std::string Italic(std::string_view text) {
  return absl::StrCat("\\fI", Text(text), "\\fR");
}

std::string Item(const Parameter& parameter) {
  std::vector<std::string> words;
  words.reserve(parameter.spellings.size());
  for (const std::string& spelling : parameter.spellings)
    words.push_back(Bold(spelling));
  std::string term = absl::StrJoin(words, ", ");
  if (!parameter.value.empty())
    absl::StrAppend(&term, term.empty() ? "" : " ", Italic(parameter.value));
  const bool names_group =
      parameter.group == "GGUF" || parameter.group == "ONNX";
  return absl::StrCat(".TP\n", term, "\n\\&",
                      names_group ? parameter.group + ": " : "",
                      Text(parameter.help), ".\n");
}

std::string Synopsis(const Usage& command) {
  std::string line = absl::StrCat(Bold("tensorgate " + command.name), " [",
                                  Italic("FLAGS"), "]");
  for (const Parameter& operand : command.operands) {
    const std::string word =
        Italic(operand.value) + (operand.repeats ? "..." : "");
    absl::StrAppend(&line, " ", operand.is_required ? word : "[" + word + "]");
  }
  for (const Parameter& flag : command.flags) {
    if (flag.is_required)
      absl::StrAppend(&line, " ", Bold(flag.spellings[0]), " ",
                      Italic(flag.value));
  }
  return line + "\n";
}

bool HasFlag(const Usage& usage, const Parameter& flag) {
  return std::ranges::count(usage.flags, flag.spellings,
                            &Parameter::spellings) > 0;
}

std::string Section(const Usage& usage, const Usage& command) {
  std::string text =
      absl::StrCat(".SS ", command.name, "\n", Text(command.help), ".\n");
  if (command.footer != usage.footer)
    absl::StrAppend(&text, Text(command.footer), "\n");
  for (const Parameter& operand : command.operands) text += Item(operand);
  for (const Parameter& flag : command.flags) {
    if (std::ranges::count(kSharedGroups, flag.group) == 0 &&
        !HasFlag(usage, flag))
      text += Item(flag);
  }
  return text;
}

std::string SharedSection(const Usage& usage, std::string_view group) {
  std::vector<std::string_view> commands;
  std::string items;
  for (const Usage& command : usage.commands) {
    if (std::ranges::count(command.flags, group, &Parameter::group) == 0)
      continue;
    commands.push_back(command.name);
    for (const Parameter& flag : command.flags) {
      if (commands.size() == 1 && flag.group == group) items += Item(flag);
    }
  }
  return absl::StrCat(".SH ", absl::AsciiStrToUpper(group), "\nFor ",
                      absl::StrJoin(commands, ", "), ".\n", items);
}

}  // namespace

int Run(const ManArguments& arguments, const Inputs& /*inputs*/) {
  const Usage& usage = arguments.usage;
  std::string page = absl::StrCat(
      ".TH TENSORGATE 1 \"\" \"tensorgate ", kVersion,
      "\"\n.nh\n.ad l\n.SH NAME\ntensorgate \\- ",
      Text(absl::AsciiStrToLower(absl::StripSuffix(usage.help, "."))),
      "\n.SH SYNOPSIS\n.nf\n");
  for (const Usage& command : usage.commands) page += Synopsis(command);
  absl::StrAppend(&page, ".fi\n", kDescription, ".PP\n", Text(usage.footer),
                  "\n.SH OPTIONS\n");
  for (const Parameter& flag : usage.flags) page += Item(flag);
  page += ".SH COMMANDS\n";
  for (const Usage& command : usage.commands) page += Section(usage, command);
  for (const std::string_view group : kSharedGroups)
    page += SharedSection(usage, group);
  Terminal::Out().Print(absl::StrCat(page, kExamples));
  return kSuccess;
}

}  // namespace tensorgate::cli
