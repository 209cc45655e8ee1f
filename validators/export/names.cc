#include "validators/export/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/slice.h"
#include "validators/name_list.h"

namespace tensorgate::torch_export {
namespace {

#include "validators/export/torch_names.inc"

// _SYM_OPS in torch/_export/serde/serialize.py.
constexpr std::string_view kSizeOperators =
    "_operator.eq _operator.ne _operator.le _operator.ge _operator.lt "
    "_operator.gt _operator.neg _operator.pos _operator.and_ _operator.or_ "
    "_operator.mul _operator.add _operator.sub _operator.floordiv "
    "_operator.mod _operator.pow _operator.truediv math.trunc torch.sym_not "
    "torch.sym_int torch.sym_float torch.sym_ite torch.sym_max torch.sym_min "
    "torch.sym_sqrt torch._sym_sqrt";

// torch follows such a name with getattr(), and never calls the result. A long
// chain still has effects: torch.ctypes.cdll.NAME loads a library.
bool IsPlainSource(std::string_view name) {
  if (name.starts_with('#')) return false;
  // torch tests only how the name starts, so torchvision counts as torch.
  if (!name.starts_with("torch") && !name.starts_with("math") &&
      !name.starts_with("_operator"))
    return true;
  const std::string_view steps = DropPrefix(name, Before(name, '.').size() + 1);
  // torch has none of these, so the chain ends at once.
  if (IsOneOf(Before(steps, '.'), "models modules transforms")) return true;
  constexpr std::string_view kPackages[] = {
      "",    "nn.",  "nn.modules.", "nn.utils.", "nn.attention.",
      "_C.", "amp.", "autograd.",   "ops.",      "ops.aten."};
  return std::ranges::any_of(kPackages, [&](std::string_view package) {
    return steps.starts_with(package) &&
           std::ranges::count(DropPrefix(steps, package.size()), '.') < 2;
  });
}

}  // namespace

bool IsOneOf(std::string_view word, std::string_view words) {
  const auto all = absl::StrSplit(words, ' ');
  return std::find(all.begin(), all.end(), word) != all.end();
}

bool IsIdentifier(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text.front()) &&
         std::ranges::all_of(
             text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

bool IsVariable(std::string_view text) {
  return IsIdentifier(text) &&
         !IsOneOf(text, "self torch pytree fx_pytree getattr");
}

// torch.fx drops each line of its code that has this mark. The variable that
// the line would have set then means a builtin, such as eval.
bool IsLiteral(std::string_view text) {
  return !absl::StrContains(text, "# COUNTER");
}

bool IsLabel(std::string_view text) {
  return IsLiteral(text) && std::ranges::none_of(text, [](char c) {
           return absl::ascii_iscntrl(c) || c == '"' || c == '\\';
         });
}

bool IsPlainText(std::string_view text) {
  return IsLabel(text) && !absl::StrContains(text, '\'');
}

bool IsModulePath(std::string_view path) {
  return IsPlainText(path) && std::ranges::all_of(path, absl::ascii_isascii) &&
         !path.starts_with("__") && !absl::StrContains(path, ".__");
}

// .module() fetches whatever lies at the path, so "graph.owning_module.
// to_folder" would hand the program a method that writes files.
bool IsAttributePath(std::string_view path) {
  if (path.empty() || !IsModulePath(path)) return false;
  const size_t last_dot = path.rfind('.');
  if (last_dot == std::string_view::npos) return true;
  const auto modules = absl::StrSplit(Prefix(path, last_dot), '.');
  return !IsListed<kRootAttributes>(Before(path, '.')) &&
         std::none_of(modules.begin(), modules.end(),
                      IsListed<kModuleAttributes>);
}

// The program fetches a subgraph from its module by name, and calls it.
bool IsSubgraphName(std::string_view name) {
  return IsVariable(name) && IsModulePath(name) &&
         !IsListed<kModuleAttributes>(name) && !IsListed<kRootAttributes>(name);
}

bool IsInnerTensorName(std::string_view name) {
  return IsIdentifier(name) && IsModulePath(name);
}

bool IsPlainOperator(std::string_view target) {
  if (!absl::ConsumePrefix(&target, "torch.ops.aten."))
    return IsListed<kSizeOperators>(target);
  const std::string_view name = Before(target, '.');
  const std::string_view overload = DropPrefix(target, name.size() + 1);
  // The object that holds an operator's overloads has other attributes too.
  return IsListed<kAtenOperators>(name) && IsIdentifier(overload) &&
         !overload.starts_with('_') && !IsOneOf(overload, "op overloads");
}

bool IsPlainSourceStack(std::string_view stack) {
  const auto frames = absl::StrSplit(stack, ';');
  return std::all_of(frames.begin(), frames.end(), [](std::string_view frame) {
    return IsPlainSource(DropPrefix(frame, Before(frame, ',').size() + 1));
  });
}

}  // namespace tensorgate::torch_export
