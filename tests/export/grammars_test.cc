#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/json/json_tree.h"
#include "parsers/torchscript/declarations.h"
#include "rapidcheck/gtest.h"
#include "tests/support/support.h"
#include "validators/export/expressions.h"
#include "validators/export/names.h"

namespace tensorgate::torch_export {
namespace {

using Kind = JsonNode::Kind;
using ::testing::ElementsAre;

struct Case {
  bool (*accepts)(std::string_view);
  std::vector<std::string_view> good;
  std::vector<std::string_view> bad;
};

TEST(GrammarsTest, AcceptWhatTorchWritesAndNothingThatRuns) {
  const Case cases[] = {
      {IsVariable,
       {"x", "_0", "input", "getattr_1"},
       {"", "0", "a b", "a=1", "*a", "self", "torch", "\xef\xbd\x87"}},
      {IsPlainText, {"", "a b", "gr\xc3\xbcn"}, {"'", "\"", "\\", "\n", "\r"}},
      {IsLiteral, {"'\"\n"}, {"a # COUNTER: 1"}},
      {IsAttributePath,
       {"w", "0.weight", "_orig_mod.a-b.w", "a.graph.w", "a.type"},
       {"", "__class__", "a.__dict__", "graph.a", "a.forward.b", "a\"b"}},
      {IsPlainOperator,
       {"torch.ops.aten.linear.default", "torch.ops.aten.sym_size.int",
        "_operator.add"},
       {"torch.ops.aten.from_file.default", "torch.ops.aten.save.default",
        "torch.ops.aten._print.default", "torch.ops.aten.add",
        "torch.ops.aten.add.op", "torch.ops.aten.add.Tensor.op", "torch.load",
        "_operator.call", ""}},
      {IsPlainSourceStack,
       {"", "a,torch._C._nn.linear;b,mine.a.b.c.d"},
       {"a,torch.ctypes.cdll.b", "a,b;c,torchx.ctypes.cdll.b", "a,#b:c"}},
      {IsSizeExpression,
       {"oo", "Integer(-1)", "Max(Integer(1), Symbol('u0', integer=True))"},
       {"", "s0", "Add()", "Add(oo))", "Add('oo')", "Symbol('a b')",
        "Symbol('s0').func", "sympify(oo)", "Integer(1)\n"}},
      {IsGuard,
       {"min(5, L['x'].size()[0]) <= 2", "L['a'][0].stride()[1] != 1e-05"},
       {"L['x'].numpy()", "torch.load", "math", "'a'", "L[\"x\"]", "L\n",
        "[L for L in L]", "(L := 1)"}},
  };
  for (const auto& [accepts, good, bad] : cases) {
    for (const std::string_view text : good) EXPECT_TRUE(accepts(text)) << text;
    for (const std::string_view text : bad) EXPECT_FALSE(accepts(text)) << text;
  }
}

std::string AnySize(int depth) {
  if (depth == 0 || *rc::gen::arbitrary<bool>()) {
    return *rc::gen::element<std::string>("Integer(-3)", "Symbol('s1')", "oo",
                                          "Float('1.5', precision=53)");
  }
  std::string text = *rc::gen::element<std::string>("Add(", "Max(");
  for (int more = *rc::gen::inRange(0, 3); more > 0; --more)
    text += AnySize(depth - 1) + ", ";
  return text + AnySize(depth - 1) + ")";
}

RC_GTEST_PROP(GrammarsTest, ASizeIsRefusedOnceCodeIsInserted, ()) {
  std::string text = AnySize(4);
  RC_ASSERT(IsSizeExpression(text));
  text.insert(*rc::gen::inRange<size_t>(0, text.size() + 1),
              *rc::gen::element<std::string>("'", ")", "(", "_", "id(1), "));
  RC_ASSERT(!IsSizeExpression(text));
}

RC_GTEST_PROP(GrammarsTest, AGuardNeverLeavesItsQuotesOrItsLine, ()) {
  std::string text = "L['x']['k'].size()[0] % 2 == 0";
  text.insert(*rc::gen::inRange<size_t>(0, text.size() + 1), 1,
              *rc::gen::element('"', '\'', '\\', '\n', '\r', '\0'));
  RC_ASSERT(!IsGuard(text));
}

TEST(DeclarationsTest, NamesTheClassesAndThoseOfSubmodules) {
  std::vector<std::string_view> declared, annotated, mentioned;
  const auto annotate = [&](std::string_view s) { annotated.push_back(s); };
  const auto declare = [&](std::string_view s) { declared.push_back(s); };
  const auto mention = [&](std::string_view s) { mentioned.push_back(s); };
  EXPECT_TRUE(torchscript::ParseDeclarations(
      "class A(Module):\n  b : List[__torch__.B]\nclass B(Module):\n",
      {declare, annotate, mention}));
  EXPECT_THAT(declared, ElementsAre("A", "B"));
  EXPECT_THAT(annotated, ElementsAre("b"));
  EXPECT_THAT(mentioned, ElementsAre("__torch__.B"));
}

absl::StatusOr<JsonNode> Parse(std::string_view text, Limits limits = {}) {
  static Arena arena;
  Budget budget(limits);
  return ParseJsonTree(Cursor(AsBytes(text), 100), arena, budget);
}

TEST(JsonTreeTest, TellsNumbersApartAsPythonDoes) {
  const std::pair<std::string_view, Kind> cases[] = {
      {"-9223372036854775808", Kind::kInteger},
      {"9223372036854775808", Kind::kBigInteger},
      {"1.0", Kind::kFloat},
      {"1E2", Kind::kFloat},
      {"NaN", Kind::kFloat},
      {"-Infinity", Kind::kFloat},
      {"false", Kind::kBool},
      {"null", Kind::kNull},
  };
  for (const auto& [text, kind] : cases)
    EXPECT_EQ(test::Must(Parse(text)).kind, kind) << text;
}

TEST(JsonTreeTest, FindsMembersAndTheirOffsets) {
  const JsonNode tree = test::Must(Parse(R"({"a": {"\u0062": 7}})"));
  EXPECT_EQ(tree.At("a").At("b").integer, 7);
  EXPECT_EQ(tree.At("a").offset, 106);
  EXPECT_EQ(tree.At("b").At("a").kind, Kind::kNull);
}

TEST(JsonTreeTest, RefusesWhatReadersDifferOnOrCannotHold) {
  EXPECT_EQ(test::RuleId(Parse(R"({"a":1,"\u0061":2})").status()),
            "json-schema");
  EXPECT_EQ(test::RuleId(Parse(std::string(200, '[')).status()), "json-schema");
  EXPECT_EQ(test::RuleId(Parse("-NaN").status()), "json-syntax");
  EXPECT_EQ(test::RuleId(Parse("[1,2,3]", {.max_memory_bytes = 100}).status()),
            "over-limit");
}

RC_GTEST_PROP(JsonTreeTest, KeepsEveryInteger, (int64_t number)) {
  RC_ASSERT(test::Must(Parse(absl::StrCat(number))).integer == number);
}

}  // namespace
}  // namespace tensorgate::torch_export
