// Completion scripts for bash, zsh and fish, made from the parser's own flags.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

std::string Words(const std::vector<std::string>& words) {
  return absl::StrJoin(words, " ");
}

// All three shells read this form.
std::string Quoted(std::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

std::vector<std::string> Spellings(const Usage& usage) {
  std::vector<std::string> all;
  for (const Parameter& flag : usage.flags)
    all.insert(all.end(), flag.spellings.begin(), flag.spellings.end());
  return all;
}

// A command's operands are either paths or one of a few words.
std::vector<std::string> OperandChoices(const Usage& command) {
  return command.operands.empty() ? std::vector<std::string>()
                                  : command.operands.front().choices;
}

std::string BashCase(const Usage& command) {
  std::string values;
  for (const Parameter& flag : command.flags) {
    if (flag.value.empty()) continue;
    absl::StrAppend(&values, "        ", absl::StrJoin(flag.spellings, " | "),
                    ") flags= words=", Quoted(Words(flag.choices)), " ;;\n");
  }
  return absl::StrCat("    ", command.name,
                      ")\n      flags=", Quoted(Words(Spellings(command))),
                      "\n      words=", Quoted(Words(OperandChoices(command))),
                      "\n      case $previous in\n", values,
                      "      esac\n      ;;\n");
}

// When nothing is offered, bash completes a path.
std::string Bash(const Usage& usage) {
  std::vector<std::string> names;
  std::string cases;
  for (const Usage& command : usage.commands) {
    names.push_back(command.name);
    cases += BashCase(command);
  }
  return absl::Substitute(R"(_tensorgate() {
  local current=$$2 previous=$$3 command= word flags= words=
  # bash splits --flag=value into three words.
  [[ $$previous == = ]] && previous=$${COMP_WORDS[COMP_CWORD - 2]}
  for word in "$${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $$word == -* ]] || { command=$$word && break; }
  done
  case $$command in
    '')
      flags=$0
      words=$1
      ;;
$2  esac
  [[ $$current == -* ]] && words=$$flags
  COMPREPLY=($$(compgen -W "$$words" -- "$$current"))
}
complete -o default -F _tensorgate tensorgate
)",
                          Quoted(Words(Spellings(usage))), Quoted(Words(names)),
                          cases);
}

std::string ZshEscaped(std::string_view text) {
  return absl::StrReplaceAll(text, {{"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
}

// ":MESSAGE:ACTION".
std::string ZshValue(const Parameter& parameter) {
  std::string action = parameter.takes_path() ? "_files" : " ";
  if (!parameter.choices.empty())
    action = absl::StrCat("(", Words(parameter.choices), ")");
  if (parameter.value == "KEY=PATH") action = "{compset -P 1 '*=' && _files}";
  return absl::StrCat(":", ZshEscaped(parameter.value), ":", action);
}

std::string ZshSpecifications(const Usage& usage) {
  std::string all;
  const auto add = [&all](const std::string& specification) {
    absl::StrAppend(&all, " \\\n        ", Quoted(specification));
  };
  for (const Parameter& flag : usage.flags) {
    for (const std::string& spelling : flag.spellings) {
      add(absl::StrCat(flag.repeats ? "*" : "", spelling, "[",
                       ZshEscaped(flag.help), "]",
                       flag.value.empty() ? "" : ZshValue(flag)));
    }
  }
  for (const Parameter& operand : usage.operands)
    add(absl::StrCat(operand.repeats ? "*" : "", ZshValue(operand)));
  return all;
}

// It works both from a folder of $fpath and when it is sourced.
std::string Zsh(const Usage& usage) {
  std::string commands;
  std::string cases;
  for (const Usage& command : usage.commands) {
    absl::StrAppend(&commands, "    ",
                    Quoted(absl::StrCat(command.name, ":", command.help)),
                    "\n");
    absl::StrAppend(&cases, "    ", command.name, ")\n      _arguments",
                    ZshSpecifications(command), "\n      ;;\n");
  }
  return absl::Substitute(R"(#compdef tensorgate
_tensorgate() {
  local context state state_descr line
  local -A opt_args
  local -a choices=(
$0  )
  _arguments$1 \
        ': :{_describe command choices}' '*:: :->rest' && return
  [[ $$state == rest ]] || return
  case $$words[1] in
$2  esac
}
if [[ $$funcstack[1] == _tensorgate ]]; then
  _tensorgate "$$@"
else
  compdef _tensorgate tensorgate
fi
)",
                          commands, ZshSpecifications(usage), cases);
}

void AddFishFlags(const Usage& usage, std::string_view start,
                  std::string& script) {
  for (const Parameter& flag : usage.flags) {
    script += start;
    for (const std::string& spelling : flag.spellings) {
      const size_t dashes = spelling.find_first_not_of('-');
      absl::StrAppend(&script, dashes == 1 ? " -s " : " -l ",
                      spelling.substr(dashes));
    }
    if (!flag.value.empty())
      script += flag.takes_path() || flag.value == "KEY=PATH" ? " -r" : " -x";
    if (!flag.choices.empty())
      absl::StrAppend(&script, " -a ", Quoted(Words(flag.choices)));
    absl::StrAppend(&script, " -d ", Quoted(flag.help), "\n");
  }
}

std::string Fish(const Usage& usage) {
  constexpr std::string_view kFirst =
      "complete -c tensorgate -n __fish_use_subcommand";
  std::string script;
  AddFishFlags(usage, kFirst, script);
  for (const Usage& command : usage.commands) {
    absl::StrAppend(&script, kFirst, " -f -a ", command.name, " -d ",
                    Quoted(command.help), "\n");
    const std::string within =
        absl::StrCat("complete -c tensorgate -n '__fish_seen_subcommand_from ",
                     command.name, "'");
    AddFishFlags(command, within, script);
    if (const auto choices = OperandChoices(command); !choices.empty())
      absl::StrAppend(&script, within, " -f -a ", Quoted(Words(choices)), "\n");
  }
  return script;
}

}  // namespace

int Run(const CompletionArguments& arguments, const Inputs& /*inputs*/) {
  constexpr std::pair<std::string_view, std::string (*)(const Usage&)>
      kShells[] = {{"bash", Bash}, {"zsh", Zsh}, {"fish", Fish}};
  for (const auto& [name, script] : kShells) {
    if (name != arguments.shell) continue;
    Terminal::Out().Print(script(arguments.usage));
    return kSuccess;
  }
  return Fail(absl::InvalidArgumentError(absl::StrCat(
      "expected bash, zsh or fish, found ", Quote(arguments.shell))));
}

}  // namespace tensorgate::cli
