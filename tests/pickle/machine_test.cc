#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/fault.h"
#include "base/utf8.h"
#include "gtest/gtest.h"
#include "parsers/pickle/instruction.h"
#include "parsers/pickle/literals.h"
#include "parsers/pickle/reader.h"
#include "parsers/pickle/tables.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/text.h"
#include "tests/pickle/opcodes.h"

namespace tensorgate::pickle {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
namespace op = opcodes;

struct Parsed {
  explicit Parsed(std::string input, bool skim = false,
                  const Limits& limits = {})
      : bytes(std::move(input)), source(AsBytes(bytes)), budget(limits) {
    Reader reader(source, 0, bytes.size(), graph, arena, budget);
    reader.set_skim(skim);
    root = reader.Next();
    ambiguous = !reader.ambiguity().ok();
    end = reader.records().offset();
  }

  // The value much as Python prints it, to a depth, or else the rule that
  // failed.
  std::string Show() const {
    return root.ok() ? Show(*root, 4)
                     : std::string(ToFinding(root.status()).rule->id);
  }

  std::string Show(Ref ref, int depth) const {
    if (depth == 0) return "...";
    const std::string items = absl::StrJoin(
        graph.Items(ref), " ",
        [&](std::string* out, Ref item) { *out += Show(item, depth - 1); });
    switch (ref.kind()) {
      case Kind::kNone:
        return "None";
      case Kind::kBool:
        return ref.index() != 0 ? "True" : "False";
      case Kind::kSmallInt:
      case Kind::kInt:
        return absl::StrCat(*graph.Int(ref));
      case Kind::kBigInt:
        return *BinaryToDecimal(graph.blobs[ref.index()].held) + "L";
      case Kind::kFloat:
        return absl::StrCat(graph.Float(ref), "f");
      case Kind::kText:
        return "u" + Quote(graph.Text(ref));
      case Kind::kString:
        return Quote(graph.Text(ref));
      case Kind::kBytes:
        return "b" + Quote(graph.blobs[ref.index()].held);
      case Kind::kByteArray:
        return "ba" + Quote(graph.blobs[ref.index()].held);
      case Kind::kTuple:
        return "(" + items + ")";
      case Kind::kList:
        return "[" + items + "]";
      case Kind::kDict:
        return "{" + items + "}";
      case Kind::kSet:
        return "set{" + items + "}";
      case Kind::kFrozenSet:
        return "frozen{" + items + "}";
      case Kind::kGlobal:
        return absl::StrCat(graph.globals[ref.index()].module, ":",
                            graph.globals[ref.index()].name);
      case Kind::kPersistent:
        return "id " + Show(graph.persistent_ids[ref.index()].id, depth);
      case Kind::kUnknown:
        return "?";
      case Kind::kCall:
        break;
    }
    const Call& call = graph.calls[ref.index()];
    std::string text =
        Show(call.callee, depth - 1) + Show(call.args, depth - 1);
    for (const Ref part :
         {call.kwargs, call.list_items, call.dict_items, call.state}) {
      if (!part.is(Kind::kNone)) text += "+" + Show(part, depth - 1);
    }
    return text;
  }

  std::string bytes;
  MemorySource source;
  Budget budget;
  Arena arena;
  Graph graph;
  absl::StatusOr<Ref> root;
  bool ambiguous;
  uint64_t end;
};

std::string Frame(const std::string& body, uint64_t length) {
  return "\x95" + op::Raw(length) + body;
}

// A pickle that fills a table takes gigabytes, so the check is tested alone.
TEST(TablesTest, StopAtTheLargestIndex) {
  EXPECT_TRUE(CheckTableSize(Ref::kMaxIndex, Ref::kMaxIndex, 7).ok());
  EXPECT_EQ(Describe(ToFinding(
                CheckTableSize(Ref::kMaxIndex + 1, Ref::kMaxIndex, 7))),
            "byte 7: the pickle has more values than can be held [over-limit]");
}

TEST(MachineTest, KnowsAllOfPythonsOpcodes) {
  EXPECT_EQ(
      std::ranges::count_if(
          kOpcodes, [](const OpcodeInfo& info) { return !info.name.empty(); }),
      68);
}

TEST(MachineTest, RunsEveryOpcode) {
  const std::pair<std::string, std::string> cases[] = {
      {"(NI01\nI00\n\x88\x89t.", "(None True False True False)"},
      {"(I-5\nL7L\nK\xffM\x01\x01J\xff\xff\xff\xffJ\xff\xff\xff\x7fl.",
       "[-5 7 255 257 -1 2147483647]"},
      {"(\x8a\x00\x8a\x01\x80\x8b\x02\x00\x00\x00\xff\x00l."s, "[0 -128 255]"},
      {"\x8a\x09\xff\xff\xff\xff\xff\xff\xff\xff\x00."s,
       "18446744073709551615L"},
      {"L-9223372036854775809L\n.", "-9223372036854775809L"},
      {"L-9223372036854775808L\n.", "-9223372036854775808"},
      {"(F1.5\nG\xc0\x04\0\0\0\0\0\0F-inf\nt."s, "(1.5f -2.5f -inff)"},
      {"(S'a\\x41\\101\\q\\''\nU\x01zT\x01\0\0\0yt."s,
       R"(("aAA\\q'" "z" "y"))"},
      {"V\xe9\\u00e8\\U0001f600\\\\u\n.", "u\"éè😀\\\\\\\\u\""},
      {"(\x8c\x01xX\x01\0\0\0y\x8d\x01\0\0\0\0\0\0\0zt."s,
       R"((u"x" u"y" u"z"))"},
      {"(C\x01xB\x01\0\0\0y\x8e\x01\0\0\0\0\0\0\0z\x96\x01\0\0\0\0\0\0\0w\x98t."s,
       R"((b"x" b"y" b"z" ba"w"))"},
      {"()N\x85NN\x86NNN\x87l.", "[() (None) (None None) (None None None)]"},
      {"]K\1a(K\2K\3e(e.", "[1 2 3]"},
      {"(K\1K\2dK\3K\4s(K\5K\6u.", "{1 2 3 4 5 6}"},
      {"\x8f(K\1\x90(K\2\x91\x86.", "(set{1} frozen{2})"},
      {"K\1K\0020.", "1"},
      {"K\1(0.", "1"},
      {"K\1(K\2K\0031.", "1"},
      {"]2K\1a\x86.", "([1] [1])"},
      {"]p7\nq\x08r\xff\xff\xff\xff"
       "0(g7\nh\x08j\xff\xff\xff\xffK\1at.",
       "([1] [1] [1])"},
      {"Nq\5K\1\x94h\1.", "1"},
      {"K\1q\1K\2q\1K\3\x94h\1.", "3"},
      {"]q\0h\0a."s, "[[[[...]]]]"},
      {"cm\nf\n)R.", "m:f()"},
      {"\x8c\1m\x8c\1f\x93)\x81.", "m:f()"},
      {"U\1mU\1f\x93)}K\1K\2s\x92.", "m:f()+{1 2}"},
      {"(K\1im\nf\n.", "m:f(1)"},
      {"(cm\nf\nK\1o.", "m:f(1)"},
      {"cm\nf\n)RK\1aK\2K\3s.", "m:f()+[1]+{2 3}"},
      {"cm\nf\n)Rq\0000h\0K\1b0h\0."s, "m:f()+1"},
      {"cm\nf\n)R}K\1K\2sb}K\3K\4sb.", "m:f()+{1 2 3 4}"},
      {"(Pkey\nK\1Qt.", "(id u\"key\" id 1)"},
      {"(\x82\1\x83\1\1\x84\1\1\1\1t.", "(: : :)"},
      {"\x80\x05" + Frame("N.", 2), "None"},
  };
  for (const auto& [bytes, want] : cases)
    EXPECT_EQ(Parsed(bytes).Show(), want) << Escape(bytes);
}

TEST(MachineTest, RefusesWhatPythonRefuses) {
  const std::pair<std::string, std::string> cases[] = {
      {".", "pickle-syntax"},
      {"N(.", "pickle-syntax"},
      {"\xff", "pickle-syntax"},
      {"0", "pickle-syntax"},
      {"Nt.", "pickle-syntax"},
      {"N(\x85.", "pickle-syntax"},
      {"h\1.", "pickle-syntax"},
      {"Nq\1h\0."s, "pickle-syntax"},
      {"(Nd.", "pickle-syntax"},
      {"}(Nu.", "pickle-syntax"},
      {"]((Ne.", "pickle-syntax"},
      {"Np-1\n.", "pickle-syntax"},
      {"p" + std::string(30, '9') + "\nN.", "pickle-syntax"},
      {"NR.", "pickle-syntax"},
      {"Nb.", "pickle-syntax"},
      {"(o.", "pickle-syntax"},
      {"Sabc\n.", "pickle-syntax"},
      {"V\\u12\n.", "pickle-syntax"},
      {"\x97.", "pickle-syntax"},
      {"\x80\x06N.", "unsupported-version"},
      {"N", "truncated"},
      {"cos\nsys", "truncated"},
      {"X\xff\xff\xff\xff.", "truncated"},
      {"\x8e\xff\xff\xff\xff\xff\xff\xff\xff.", "truncated"},
      {Frame("N.", 3), "truncated"},
      {"c" + std::string(kMaxInlineBytes, 'a') + "\nb\n.", "pickle-syntax"},
  };
  for (const auto& [bytes, want] : cases)
    EXPECT_EQ(Parsed(bytes).Show(), want) << Quote(bytes);
}

TEST(MachineTest, RecordsImportsWhereverPythonWouldReachThem) {
  const std::string long_line(3 * kMaxInlineBytes, 'x');
  for (const std::string& before :
       {""s, "I\0junk\n"s, "I 0x1_0\n"s, "Np1\0junk\ng +1 \n"s, "]K\0K\1s"s,
        "\x97"s, "V" + long_line + "\n", "I1\0"s + long_line + "\n",
        op::Text(long_line), op::Bytes(long_line), Frame("", 1 << 30)}) {
    for (const bool skim : {false, true}) {
      const Parsed parsed(before + "cos\ngetcwd\n)R0\xff", skim);
      ASSERT_EQ(parsed.graph.globals.size(), 1) << Quote(before);
      EXPECT_EQ(parsed.graph.globals[0].offset, before.size());
      EXPECT_EQ(parsed.graph.calls.size(), 1);
    }
  }
  EXPECT_EQ(Parsed("ios\ngetcwd\n").graph.globals.size(), 1);
}

TEST(MachineTest, NoticesFramesThatUnpicklersReadDifferently) {
  EXPECT_FALSE(Parsed(Frame("K\1", 2) + "K\2" + Frame("\x86.", 2)).ambiguous);
  EXPECT_TRUE(Parsed(Frame("K\1.", 1)).ambiguous);
  EXPECT_TRUE(Parsed(Frame("N.N.", 4)).ambiguous);
  EXPECT_TRUE(Parsed(Frame(Frame("N.", 2), 11)).ambiguous);
  EXPECT_TRUE(
      Parsed(Frame(op::Bytes(std::string(2 * kMaxInlineBytes, 'x')) + ".", 9))
          .ambiguous);
}

TEST(MachineTest, LeavesLongBytesInTheSource) {
  const Parsed parsed(op::Pickle(op::Bytes(std::string(1 << 20, 'x'))), false,
                      {.max_memory_bytes = 100'000});
  ASSERT_EQ(parsed.Show(), "b\"\"");
  EXPECT_EQ(parsed.graph.blobs[0].offset, 7);
  EXPECT_EQ(parsed.graph.blobs[0].length, 1 << 20);
}

TEST(MachineTest, NestsWithoutRecursionAndWithinTheBudget) {
  const std::string deep = "N" + std::string(300'000, '\x85') + ".";
  EXPECT_EQ(Parsed(deep).Show(), "((((...))))");
  EXPECT_EQ(Parsed(deep, false, {.max_memory_bytes = 1 << 20}).Show(),
            "over-limit");
}

RC_GTEST_PROP(MachineTest, EveryPrefixIsTruncated,
              (const std::vector<std::string>& texts)) {
  op::Values items;
  for (const std::string& text : texts)
    items.push_back(op::Call("m.f", {op::Text(text)}));
  const std::string bytes = op::Pickle(op::List(items));
  const Parsed whole(bytes + "junk");
  RC_ASSERT(whole.end == bytes.size());
  RC_ASSERT(std::ranges::equal(whole.graph.texts, texts));
  RC_ASSERT(Parsed(bytes.substr(0, *rc::gen::inRange<size_t>(0, bytes.size())))
                .Show() == "truncated");
}

RC_GTEST_PROP(LiteralsTest, IntegersRoundTrip, (int64_t small, uint64_t tail)) {
  RC_ASSERT(BinaryToInt(*DecimalToBinary(absl::StrCat(small))) == small);
  const std::string big = absl::StrCat(small == 0 ? 1 : small, tail, tail);
  RC_ASSERT(*BinaryToDecimal(*DecimalToBinary(big)) == big);
}

TEST(LiteralsTest, DecimalsAreAsLongAsPythonAllows) {
  EXPECT_TRUE(DecimalToBinary(std::string(4300, '9')));
  EXPECT_FALSE(DecimalToBinary(std::string(4301, '9')));
  // A byte is worth less than two and a half digits.
  EXPECT_TRUE(BinaryToDecimal(std::string(1720, '\x7f')));
  EXPECT_FALSE(BinaryToDecimal(std::string(1721, '\x7f')));
}

TEST(LiteralsTest, OnlyZeroStartsWithAZero) {
  EXPECT_TRUE(DecimalToBinary("0"));
  EXPECT_FALSE(DecimalToBinary("07"));
}

TEST(LiteralsTest, OneQuoteDoesNotBothOpenAndClose) {
  EXPECT_EQ(DecodeStringLiteral("''"), "");
  EXPECT_FALSE(DecodeStringLiteral("'"));
}

TEST(LiteralsTest, EscapesEndWithUnicode) {
  EXPECT_EQ(DecodeRawUnicodeEscape(R"(\U0010ffff)"), "\U0010ffff");
  EXPECT_FALSE(DecodeRawUnicodeEscape(R"(\U00110000)"));
}

RC_GTEST_PROP(LiteralsTest, Latin1RoundTrips,
              (const std::vector<uint8_t>& bytes)) {
  std::string text;
  for (const uint8_t byte : bytes) AppendUtf8(byte, text);
  RC_ASSERT(Latin1Length(text) == bytes.size());
  std::vector<uint8_t> again(bytes.size());
  EncodeLatin1(text, again);
  RC_ASSERT(again == bytes);
  for (const char* bad : {"\xc4\x80", "\xc3", "\x80", "\xc3\xc3\x80"})
    RC_ASSERT(!Latin1Length(text + bad));
}

}  // namespace

}  // namespace tensorgate::pickle
