#include "cli/parser_usage.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/suggestion.h"
#include "cli/terminal.h"
#include "tensorgate/rule.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

std::vector<std::string> ChoicesFor(std::string_view value) {
  if (value == "TYPE") return {"F32", "F16", "BF16", "F64"};
  if (value == "once|all") return {"once", "all"};
  if (value == "SHELL") return {"bash", "zsh", "fish"};
  if (value == "FORMAT")
    return {"safetensors", "torchlean", "gguf",
            "protobuf",    "textproto", "json"};
  std::vector<std::string> rules;
  if (value == "RULE") {
    for (const Rule* rule : AllRules()) rules.emplace_back(rule->id);
  }
  return rules;
}

Parameter Describe(const CLI::Option& option) {
  Parameter parameter{.help = option.get_description(),
                      .group = option.get_group(),
                      .is_required = option.get_required(),
                      .repeats = option.get_items_expected_max() > 1 ||
                                 option.get_trigger_on_parse()};
  for (const std::string& letter : option.get_snames())
    parameter.spellings.push_back("-" + letter);
  for (const std::string& word : option.get_lnames())
    parameter.spellings.push_back("--" + word);
  if (option.get_positional()) {
    parameter.value = option.get_name();
  } else if (option.get_items_expected_max() > 0) {
    parameter.value = option.get_option_text().empty()
                          ? option.get_type_name()
                          : option.get_option_text();
  }
  parameter.choices = ChoicesFor(parameter.value);
  return parameter;
}

// What to say of the first argument that no command or flag took.
std::string DescribeUnknown(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& scope = chosen.empty() ? app : *chosen.front();
  const std::vector<std::string> left = scope.remaining();
  if (left.empty()) return "";
  const Usage usage = UsageOf(scope);
  const std::string typed = left.front().substr(0, left.front().find('='));
  std::vector<std::string> known;
  if (typed.starts_with("--") && typed != "--") {
    for (const Parameter& flag : usage.flags)
      known.push_back(flag.spellings.back());
    return absl::StrCat("There is no flag ", Quote(typed),
                        Suggestion(typed, known));
  }
  if (!chosen.empty() || typed.starts_with('-')) return "";
  for (const Usage& command : usage.commands) known.push_back(command.name);
  return absl::StrCat("There is no command ", Quote(typed),
                      Suggestion(typed, known));
}

}  // namespace

Usage UsageOf(const CLI::App& app) {
  Usage usage{app.get_name(), app.get_description(), app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    (option->get_positional() ? usage.operands : usage.flags)
        .push_back(Describe(*option));
  }
  for (const CLI::App* command : app.get_subcommands({}))
    usage.commands.push_back(UsageOf(*command));
  return usage;
}

// CLI11 repeats arguments as they are, and a glob takes them from a stranger's
// file names. Our own messages are escaped already.
std::string FailureMessage(const CLI::App* app, const CLI::Error& error) {
  std::string text = error.what();
  if (Escape(text) != absl::StrReplaceAll(text, {{"\\", "\\\\"}}))
    text = Escape(text);
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    if (std::string unknown = DescribeUnknown(*app); !unknown.empty())
      text = std::move(unknown);
  }
  const Terminal& err = Terminal::Err();
  return absl::StrCat(err.interactive() ? Wrap(text, err.width(), 2) : text,
                      "\nRun with --help for more information.\n");
}

}  // namespace tensorgate::cli
