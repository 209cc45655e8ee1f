// Judges the values of an exported program, as schema.cc meets them.
//
// torch.export.load (torch/_export/serde/serialize.py) turns the program into
// Python source and runs that, and .module() (torch/export/_unlift.py) does so
// again. The checks keep two things true of that source. Nothing from the file
// leaves its place in a statement. And no value in it is anything but a tensor,
// a constant, a subgraph or a listed operator, so no call can reach further.

#include "validators/export/program.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "tensorgate/text.h"
#include "validators/export/expressions.h"
#include "validators/export/names.h"
#include "validators/export/schema.h"
#include "validators/name_list.h"

namespace tensorgate::torch_export {
namespace {

using Kind = JsonNode::Kind;

struct Grammar {
  std::string_view type;
  bool (*accepts)(std::string_view text);
  // Completes "..., and torch would".
  std::string_view effect;
};

constexpr std::string_view kPaste = "paste it into Python code";
constexpr std::string_view kFollow = "follow it as a chain of attributes";

constexpr Grammar kGrammars[] = {
    {"variable", IsVariable, kPaste},
    {"input", [](std::string_view s) { return s.empty() || IsVariable(s); },
     kPaste},
    {"keyword", [](std::string_view s) { return s.empty() || IsIdentifier(s); },
     kPaste},
    {"subgraph", IsSubgraphName, "fetch it from a module and call it"},
    {"literal", IsLiteral, kPaste},
    {"label", IsLabel, kPaste},
    {"plain", IsPlainText, kPaste},
    {"module", IsModulePath, kFollow},
    {"attribute", IsAttributePath, kFollow},
    {"sources", IsPlainSourceStack, kFollow},
    {"size", IsSizeExpression, "evaluate it as Python"},
    {"guard", IsGuard, "run it as Python"},
};

// An operator that calls some of its arguments.
struct HigherOrder {
  std::string_view name;
  size_t first_graph;
  size_t graphs;
};

constexpr HigherOrder kHigherOrder[] = {
    {"torch.ops.higher_order.wrap_with_set_grad_enabled", 1, 1},
    {"torch.ops.higher_order.wrap_with_autocast", 4, 1},
    {"torch.ops.higher_order.cond", 1, 2},
    {"torch.ops.higher_order.while_loop", 0, 2},
    {"torch.ops.higher_order.map_impl", 0, 1},
    {"torch.ops.higher_order.scan", 0, 1},
};

// This operator (torch/export/custom_ops.py) does one getattr() on a tensor of
// a subclass, and fails unless that gives a tensor. torch matches arguments by
// name, and the last of a name wins.
bool FetchesInnerTensor(const JsonNode& node) {
  const std::vector<JsonNode>& inputs = node.At("inputs").items;
  return node.At("target").text ==
             "torch.ops.export.access_subclass_inner_tensor.default" &&
         inputs.size() == 2 && inputs.back().At("name").text == "attr" &&
         IsInnerTensorName(inputs.back().At("arg").At("as_string").text);
}

// torch looks the type up among those that the process has registered, and
// imports nothing. These only hold their items.
bool IsPlainContainer(std::string_view type) {
  return IsOneOf(type,
                 "builtins.tuple builtins.list builtins.dict "
                 "collections.OrderedDict collections.deque torch.Size "
                 "torch.fx.immutable_collections.immutable_list "
                 "torch.fx.immutable_collections.immutable_dict") ||
         (type.starts_with("transformers.") &&
          absl::StrContains(DropPrefix(type, type.rfind('.')), "Output"));
}

// An object in a context names an enum, whose module torch imports.
bool IsPlainContext(const JsonNode& context, bool is_input) {
  return context.kind != Kind::kObject &&
         (!is_input || IsPlainText(context.text)) &&
         std::ranges::all_of(context.items, [&](const JsonNode& item) {
           return IsPlainContext(item, is_input);
         });
}

// Orders paths so that those beneath one follow it at once.
bool PathBefore(std::string_view a, std::string_view b) {
  const auto rank = [](char c) {
    return c == '.' ? -1 : static_cast<uint8_t>(c);
  };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

class ProgramChecker {
 public:
  explicit ProgramChecker(const ScanContext& scan) : scan_(scan) {}

  absl::Status Check(const JsonNode& program,
                     std::span<const std::string_view> stored) {
    for (const std::string_view name : stored)
      CheckText("attribute", "the tensor name", {.text = name});
    CheckSchema(program, "ExportedProgram", scan_.findings,
                [&](std::string_view type, std::string_view field,
                    const JsonNode& value) { Visit(type, field, value); });
    CheckNothingBeneathLeaves();
    return status_;
  }

 private:
  void Visit(std::string_view type, std::string_view field,
             const JsonNode& value) {
    if (type == "Node") {
      CheckNode(value);
    } else if (type == "Graph") {
      // .module() compares a string input with its value, between quotes.
      for (const JsonNode& input : value.At("inputs").items)
        CheckText("plain", "the input", input.At("as_string"));
    } else if (type == "Argument") {
      for (const JsonNode& item : value.At("as_string_to_argument").items)
        CheckText("literal", "the key",
                  {.offset = item.offset, .text = item.key});
    } else if (type == "CustomObject") {
      Refuse("the program uses an object of the native class " +
                 Quote(value.At("class_fqn").text),
             value.offset);
    } else if (type == "operator") {
      CheckOperator(value);
    } else if (type == "tree") {
      CheckTree(field, value);
    } else if (value.kind == Kind::kString) {
      CheckText(type, field, value);
    }
  }

  void CheckText(std::string_view type, std::string_view field,
                 const JsonNode& value) {
    const Grammar* grammar = std::ranges::find(kGrammars, type, &Grammar::type);
    if (grammar == std::end(kGrammars)) return;
    if (!grammar->accepts(value.text)) {
      Refuse(absl::StrCat(field, " ", Quote(value.text),
                          " is not plain, and torch would ", grammar->effect),
             value.offset);
    } else if (type == "attribute" || type == "subgraph") {
      status_.Update(scan_.budget.Append(leaves_, value.text, "tensor names"));
    }
  }

  // A path through a tensor or a subgraph would fetch one of its methods.
  void CheckNothingBeneathLeaves() {
    std::ranges::sort(leaves_, PathBefore);
    const auto leaf = std::ranges::adjacent_find(
        leaves_, [](std::string_view above, std::string_view path) {
          return absl::ConsumePrefix(&path, above) && path.starts_with('.');
        });
    if (leaf == leaves_.end()) return;
    Refuse(absl::StrCat("torch would fetch ", Quote(*std::next(leaf)), " from ",
                        Quote(*leaf), ", which is not a module"),
           0);
  }

  void CheckNode(const JsonNode& node) {
    if (FetchesInnerTensor(node)) return;
    const JsonNode& target = node.At("target");
    const HigherOrder* const higher =
        std::ranges::find(kHigherOrder, target.text, &HigherOrder::name);
    if (higher == std::end(kHigherOrder)) return CheckOperator(target);
    const std::vector<JsonNode>& inputs = node.At("inputs").items;
    const auto called = Slice(inputs, higher->first_graph, higher->graphs);
    const auto is_positional = [](const JsonNode& input) {
      return input.At("name").text.empty();
    };
    const auto is_graph = [](const JsonNode& input) {
      return input.At("arg").Find("as_graph") != nullptr;
    };
    if (called && std::ranges::all_of(*called, is_graph) &&
        std::ranges::all_of(inputs, is_positional))
      return;
    Refuse(absl::StrCat(higher->name, " would call something that is no graph"),
           target.offset);
  }

  void CheckOperator(const JsonNode& target) {
    if (!IsPlainOperator(target.text))
      RefuseUnlessAdmitted(rules::kProgramCode,
                           {"operator", target.text, {target.offset}}, scan_);
  }

  // A tree spec is JSON in a string, and each context is JSON in a string of
  // that. Findings about them are placed at the outer string.
  void CheckTree(std::string_view field, const JsonNode& text) {
    const Budget::Loan loan(scan_.budget);
    Arena arena;
    const JsonNode spec = Parse(text.text, arena);
    const bool is_input = field == "in_spec";
    const auto check_level = [&](std::string_view type, std::string_view,
                                 const JsonNode& level) {
      if (type == "TreeSpec") CheckLevel(level, is_input, text.offset, arena);
    };
    Findings differences;
    if (spec.kind != Kind::kArray || spec.items.size() != 2 ||
        spec.items[0].text != "1" ||
        !CheckSchema(spec.items[1], "TreeSpec", differences, check_level)) {
      // A defaultdict's context is an object that names a module.
      const bool imports = absl::StrContains(text.text, "default_factory");
      return scan_.findings.Add(
          imports ? rules::kProgramCode : rules::kProgramField,
          absl::StrCat(field, imports
                                  ? " names a module that torch would import"
                                  : " is not a tree spec of a known form"),
          {text.offset});
    }
    // The keys of the second child become the parameters of forward().
    const auto keywords = Slice(spec.items[1].At("children_spec").items, 1, 1);
    if (!is_input || !keywords) return;
    const JsonNode keys = Parse(keywords->front().At("context").text, arena);
    for (const JsonNode& key : keys.items)
      CheckText("variable", "the keyword",
                {.offset = text.offset, .text = key.text});
  }

  void CheckLevel(const JsonNode& level, bool is_input, uint64_t offset,
                  Arena& arena) {
    if (level.At("type").kind == Kind::kNull) return;
    const std::string_view type = level.At("type").text;
    const std::string_view context = level.At("context").text;
    // The context of a named tuple is the name of its class.
    const bool is_named = type == "collections.namedtuple";
    if (const std::string_view name = is_named ? context : type;
        !IsPlainContainer(name))
      RefuseUnlessAdmitted(rules::kProgramCode, {"container", name, {offset}},
                           scan_);
    if (is_named) return;
    const JsonNode parsed = Parse(context, arena);
    if (parsed.kind != Kind::kString && IsPlainContext(parsed, is_input))
      return;
    Refuse(absl::StrCat("the keys ", Quote(context),
                        " are not plain, and torch would import what they name "
                        "or paste them into Python code"),
           offset);
  }

  // Gives an empty object, which no check accepts, for what is not JSON.
  JsonNode Parse(std::string_view text, Arena& arena) {
    absl::StatusOr<JsonNode> tree =
        ParseJsonTree(Cursor(AsBytes(text)), arena, scan_.budget);
    if (tree.ok()) return *std::move(tree);
    if (absl::IsResourceExhausted(tree.status())) status_.Update(tree.status());
    return {.kind = Kind::kObject};
  }

  // No value lies at offset zero, so that stands for no place.
  void Refuse(std::string_view message, uint64_t offset) {
    // A spent budget makes sound text look as if it were not JSON.
    if (!status_.ok()) return;
    scan_.findings.Add(rules::kProgramCode, message,
                       offset == 0 ? Place{} : Place{offset});
  }

  const ScanContext& scan_;
  absl::Status status_;
  // The paths of the tensors and subgraphs.
  std::vector<std::string_view> leaves_;
};

}  // namespace

absl::Status CheckProgram(const JsonNode& program,
                          std::span<const std::string_view> stored,
                          const ScanContext& scan) {
  return ProgramChecker(scan).Check(program, stored);
}

}  // namespace tensorgate::torch_export
