#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

std::string Outcome(const Rule& rule) {
  return rule.severity == Severity::kError
             ? StyledVerdict(Terminal::Out(), rule.verdict)
             : std::string(Name(rule.severity));
}

}  // namespace

int Run(const ExplainArguments& arguments, const Inputs& /*inputs*/) {
  const Terminal& out = Terminal::Out();
  if (arguments.rule.empty()) {
    for (const Rule* rule : AllRules())
      out.PrintLine(PadRight(Outcome(*rule), 11).append(rule->id));
    return kSuccess;
  }
  const Rule* rule = FindRule(arguments.rule);
  if (rule == nullptr) {
    return Fail(absl::InvalidArgumentError(
        absl::StrCat("there is no rule ", Quote(arguments.rule),
                     "; `tensorgate explain` lists them")));
  }
  out.PrintLine(absl::StrCat(out.Styled(Style::kBold, rule->id), ": ",
                             Outcome(*rule), "\n\n",
                             Wrap(rule->explanation, out.width(), 0)));
  return kSuccess;
}

}  // namespace tensorgate::cli
