#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/findings.h"
#include "base/parallel.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/utf8.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/text.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::HasSubstr;

RC_GTEST_PROP(CheckedU64Test, AgreesWithWideArithmetic,
              (uint64_t a, uint64_t b, uint8_t shift)) {
  b >>= shift % 64;
  const auto narrow = [](__uint128_t wide) {
    return wide > UINT64_MAX ? std::nullopt
                             : std::optional(static_cast<uint64_t>(wide));
  };
  RC_ASSERT((CheckedU64(a) + b).ToOptional() == narrow(__uint128_t{a} + b));
  RC_ASSERT((CheckedU64(a) - b).ToOptional() == narrow(__uint128_t{a} - b));
  RC_ASSERT((CheckedU64(a) * b).ToOptional() == narrow(__uint128_t{a} * b));
  RC_ASSERT(CheckedU64(a).RoundUp(b).ToOptional() ==
            (b == 0 ? std::nullopt : narrow((__uint128_t{a} + b - 1) / b * b)));
}

TEST(CheckedU64Test, RemembersAWrap) {
  const CheckedU64 wrapped = CheckedU64(UINT64_MAX) + 1;
  EXPECT_FALSE((wrapped * 0).AtMost(UINT64_MAX));
  EXPECT_FALSE((CheckedU64(0) * wrapped).ToOptional());
  EXPECT_FALSE((CheckedU64(5) - wrapped).ToOptional());
  EXPECT_FALSE((CheckedU64(5) + wrapped).ToOptional());
  EXPECT_EQ(wrapped.Saturated(), UINT64_MAX);
  EXPECT_TRUE(CheckedU64(7).AtMost(7));
  EXPECT_FALSE(CheckedU64(8).AtMost(7));
}

TEST(CursorTest, ReadsEitherByteOrderAndKnowsItsOffset) {
  Cursor in(AsBytes("\x01\x02\x03\x04line\nrest"), 100);
  EXPECT_EQ(Must(in.Read<uint16_t>("a")), 0x0201);
  EXPECT_EQ(Must(in.Read<uint16_t>("b", std::endian::big)), 0x0304);
  EXPECT_EQ(Must(in.ReadUntil('\n', "c")), "line");
  EXPECT_EQ(Must(in.ReadCursor(4, "d")).offset(), 109);
  EXPECT_TRUE(in.at_end());
  EXPECT_EQ(in.Peek(), -1);
}

TEST(CursorTest, TellsTruncatedFromNeedMoreAndMovesNothing) {
  Cursor in(AsBytes("abc"), 10, 20);
  EXPECT_EQ(NeededOffset(in.ReadBytes(10, "x").status()), 20);
  EXPECT_EQ(NeededOffset(in.ReadUntil('\n', "x").status()), 14);
  const absl::Status past = in.ReadBytes(11, "the name").status();
  EXPECT_EQ(
      Describe(ToFinding(past)),
      "byte 10: truncated: the name runs 1 byte past the end [truncated]");
  EXPECT_TRUE(absl::IsOutOfRange(past));
  EXPECT_EQ(RuleId(in.Skip(UINT64_MAX, "x")), "truncated");
  EXPECT_EQ(RuleId(in.CheckCount(5, 2, "x")), "ok");
  EXPECT_EQ(RuleId(in.CheckCount(6, 2, "x")), "truncated");
  EXPECT_EQ(RuleId(in.CheckCount(uint64_t{1} << 63, 2, "x")), "truncated");
  EXPECT_EQ(in.offset(), 10);
}

RC_GTEST_PROP(RecordReaderTest, GivesEveryRecordWhereverWindowsEnd,
              (const std::vector<uint16_t>& lengths, bool keep)) {
  std::string file;
  for (size_t i = 0; i < lengths.size(); ++i)
    file.append(lengths[i] % 3000, static_cast<char>('a' + i % 26)) += '\n';
  const MemorySource source(AsBytes(file));
  Budget budget({});
  Arena arena;
  RecordReader reader(source, 0, file.size(), budget, keep ? &arena : nullptr);
  for (size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] % 5 == 0) {
      Must(reader.Skip(lengths[i] % 3000 + 1, "a payload"));
      continue;
    }
    const std::string_view line = Must(
        reader.Next([](Cursor& in) { return in.ReadUntil('\n', "a line"); }));
    RC_ASSERT(line ==
              std::string(lengths[i] % 3000, static_cast<char>('a' + i % 26)));
  }
  RC_ASSERT(RuleId(reader.Skip(1, "more")) == "truncated");
}

TEST(BudgetTest, RefusesTheFirstByteOverAndNamesTheFlag) {
  Budget budget({.max_memory_bytes = 100, .max_expanded_bytes = 7});
  EXPECT_EQ(RuleId(budget.Charge(100, "a")), "ok");
  const absl::Status over = budget.Charge(1, "the table");
  EXPECT_TRUE(absl::IsResourceExhausted(over));
  EXPECT_EQ(over.message(),
            "the table exceeds the limit max_memory_bytes of 100; raise it "
            "with --max-memory");
  budget.AddInput(2);
  EXPECT_EQ(RuleId(budget.CheckExpansion(2 * kFreeExpansion + 7, "a")), "ok");
  EXPECT_EQ(RuleId(budget.CheckExpansion(2 * kFreeExpansion + 8, "a")),
            "over-limit");
}

TEST(FindingsTest, MergesRepeatsAndCapsEachRuleOnItsOwn) {
  Findings findings;
  for (int i = 0; i < 3; ++i) findings.Add(rules::kUnaccountedBytes, "same");
  for (int i = 0; i < 1000; ++i) findings.Add(rules::kGap, absl::StrCat(i));
  findings.Add(rules::kUnsafePath, "last");
  ASSERT_EQ(findings.list().size(), Findings::kMaxPerRule + 3);
  EXPECT_EQ(findings.list()[0].count, 3);
  EXPECT_EQ(findings.list()[Findings::kMaxPerRule + 1].count,
            1000 - Findings::kMaxPerRule);
  EXPECT_EQ(findings.verdict(), Verdict::kUnsafe);
  EXPECT_EQ(findings.refusal()->message, "last");
}

TEST(RuleTableTest, IdsAreDistinctAndErrorsAreExactlyTheBadVerdicts) {
  std::set<std::string_view> ids;
  for (const Rule* rule : AllRules()) {
    EXPECT_TRUE(ids.insert(rule->id).second) << rule->id;
    EXPECT_THAT(std::string(rule->id),
                testing::MatchesRegex("[a-z0-9]+(-[a-z0-9]+)*"));
    EXPECT_EQ(rule->severity == Severity::kError, rule->verdict != Verdict::kOk)
        << rule->id;
    EXPECT_EQ(FindRule(rule->id), rule);
  }
  EXPECT_EQ(FindRule("no-such-rule"), nullptr);
}

TEST(DTypeTest, MeasuresPartialBytesAndBlocks) {
  EXPECT_EQ(ByteLength(DType::kF4, 3), 2);
  EXPECT_EQ(ByteLength(DType::kF6E2M3, 5), 4);
  EXPECT_EQ(ByteLength(DType::kU2, 4), 1);
  EXPECT_EQ(ByteLength(DType::kQ4_0, 33), 36);
  EXPECT_EQ(ByteLength(DType::kF32, (uint64_t{1} << 62) - 1), UINT64_MAX - 3);
  EXPECT_EQ(ByteLength(DType::kF32, uint64_t{1} << 62), std::nullopt);
  EXPECT_EQ(ByteLength(DType::kString, 1), std::nullopt);
  EXPECT_EQ(
      std::ranges::count_if(AllDTypes(), IsSafetensorsDType, &DTypeInfo::dtype),
      22);
}

TEST(TextTest, EscapesWhatCouldActOnATerminal) {
  EXPECT_EQ(Escape("a\x1b[31m\n\xff\xc2\x9b\xe2\x80\x8b\\ \xc3\xa9"),
            "a\\x1b[31m\\n\\xff\\u{9b}\\u{200b}\\\\ \xc3\xa9");
  EXPECT_EQ(Quote("ab\"\xc3\xa9", 4), "\"ab\\\"\"...");
  EXPECT_EQ(HumanBytes(1023) + HumanBytes(1536) + HumanBytes((1 << 20) - 1) +
                HumanBytes(UINT64_MAX),
            "1023 B1.5 KiB1.0 MiB16.0 EiB");
  EXPECT_EQ(Count(1234567, "byte"), "1,234,567 bytes");
}

TEST(Utf8Test, AcceptsEveryScalarValueAndNoOtherForm) {
  for (char32_t c = 0; c <= 0x10FFFF; c += c < 0x11000 ? 1 : 255) {
    std::string text;
    AppendUtf8(c, text);
    ASSERT_EQ(IsUtf8(text) && DecodeUtf8(text).value == c,
              c < 0xD800 || c > 0xDFFF)
        << uint32_t{c};
  }
  for (const char* bad :
       {"\x80", "\xc0\xaf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf",
        "\xf4\x90\x80\x80", "\xe2\x82", "\xc3("}) {
    EXPECT_EQ(ValidUtf8Prefix(absl::StrCat("123456789", bad)), 9)
        << Escape(bad);
  }
}

TEST(ValueTest, IsAlwaysValidJson) {
  const Value value = Value::Map{{"bytes", "\xff\x7f"},
                                 {"nan", std::nan("")},
                                 {"one", 1.0},
                                 {"none", {}},
                                 {"long", Value::List{{int64_t{-1}, true}, 5}}};
  EXPECT_EQ(ToJson(value),
            "{\"bytes\":\"\xef\xbf\xbd\\u007f\",\"nan\":\"NaN\",\"one\":1.0,"
            "\"none\":null,"
            "\"long\":{\"length\":7,\"first\":[-1,true]}}");
}

TEST(ParallelForTest, RunsEachTaskOnceAndReportsTheFirstFailure) {
  std::vector<int> runs(1000);
  Must(ParallelFor(runs.size(), 4,
                   [&](size_t i) { return ++runs[i], absl::OkStatus(); }));
  EXPECT_THAT(runs, testing::Each(1));
  const absl::Status failed = ParallelFor(1000, 4, [](size_t i) {
    return i < 500 ? absl::OkStatus() : absl::AbortedError(absl::StrCat(i));
  });
  EXPECT_THAT(failed.message(), HasSubstr("500"));
}

}  // namespace

}  // namespace tensorgate::test
