// Which rules a file breaks, on both sides of each boundary.
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/gguf/writer.h"
#include "tests/support/support.h"

namespace tensorgate::gguf_test {
namespace {

using enum GgufType;
using std::string_literals::operator""s;
using testing::HasSubstr;

struct Case {
  std::string_view name;
  std::string bytes;
  std::string_view rules;
  std::string_view mentions;
};

void ExpectCases(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    const FileReport report = test::CheckString(c.bytes, {}, "m.gguf");
    std::string said;
    for (const Finding& finding : report.findings)
      said += Describe(finding) + "\n";
    EXPECT_EQ(absl::StrJoin(test::RuleIds(report), " "), c.rules)
        << c.name << "\n"
        << said;
    EXPECT_THAT(said, HasSubstr(std::string(c.mentions))) << c.name;
  }
}

std::string Keys(TestMetadata metadata) { return Write({std::move(metadata)}); }
std::string Tensors(std::vector<TestTensor> tensors) {
  return Write({.tensors = std::move(tensors)});
}
std::string Cut(const std::string& bytes, size_t lost) {
  return bytes.substr(0, bytes.size() - lost);
}

std::string Patched(std::string bytes, size_t offset, uint64_t value) {
  return bytes.replace(offset, 8, test::Pack<uint64_t>({value}));
}

TestValue Claiming(uint64_t count, TestValue array) {
  array.bits = count;
  return array;
}

TEST(GgufValidateTest, CountsAndLengths) {
  const std::string one_key = Keys({{"k", Text("v")}});
  ExpectCases({
      {"version 0", Write({.version = 0}), "unsupported-version", "version 0"},
      {"version 2", Write({.version = 2}), ""},
      {"big-endian version 4", Write({.version = 4, .big_endian = true}),
       "unsupported-version", "version 4"},
      {"version 1", Write({.version = 1}), "ggml-limit"},
      {"tensor count", Patched(one_key, 8, -1), "truncated", "tensor count"},
      {"metadata count", Patched(one_key, 16, 1ULL << 61), "truncated",
       "metadata count"},
      {"key length", Patched(one_key, 24, -8), "truncated", "a metadata key"},
      {"string length", Patched(one_key, 37, 2), "truncated", "key \"k\""},
      {"array one too long",
       Keys({{"k", Claiming(2, Array(kUint32, {U32(1)}))}}), "truncated",
       "key \"k\""},
      {"array bytes wrap",
       Keys({{"k", Claiming(1ULL << 62, Array(kUint32, {}))}}), "truncated"},
      {"too many strings", Keys({{"k", Claiming(1ULL << 61, Texts({"a"}))}}),
       "truncated", "the array's length is 2305843009213693952"},
      {"too many arrays",
       Keys({{"k", Claiming(2, Array(kArray, {Texts({"abcdefgh"})}))}}),
       "truncated"},
      {"value type", Keys({{"k", Number(GgufType{13}, 0)}, {"l", U32(0)}}),
       "gguf-value-type", "found 13"},
      {"element type", Keys({{"k", Array(GgufType{13}, {})}}),
       "gguf-value-type"},
  });
}

TEST(GgufValidateTest, EveryCutIsTruncated) {
  const std::string bytes =
      Write({{{"k", Array(kArray, {Texts({"a", "b"})})}, {"n", U32(1)}},
             {Zeros("a", 1), Zeros("b", 8)}});
  for (size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_EQ(
        test::RuleId(
            test::OpenString(bytes.substr(0, size), {}, "m.gguf").status()),
        "truncated")
        << size;
  }
}

TEST(GgufValidateTest, KeysAndValues) {
  const TestValue two = Number(kBool, 2);
  ExpectCases({
      {"duplicate", Keys({{"k", U32(1)}, {"k", U32(1)}}), "duplicate-name",
       "byte 41: key \"k\""},
      {"duplicate before a NUL", Keys({{"k", U32(1)}, {"k\0x"s, U32(1)}}),
       "gguf-text duplicate-name"},
      {"empty key", Keys({{"", U32(1)}}), "ggml-limit"},
      {"key not UTF-8", Keys({{"\xFF", U32(1)}}), "gguf-text"},
      {"bools",
       Keys({{"k", Array(kBool, {Number(kBool, 0), Number(kBool, 1)})}}), ""},
      {"bool 2", Keys({{"k", two}}), "gguf-bool"},
      {"nested bool 2",
       Keys({{"k", Array(kArray,
                         {Texts({}), Array(kArray, {Array(kBool, {two})})})}}),
       "gguf-bool ggml-limit"},
      {"only the guilty key",
       Keys({{"a", Texts({})}, {"b", Array(kBool, {two})}}), "gguf-bool",
       "\"b\""},
      {"string not UTF-8", Keys({{"k", Text("\xC3")}}), "gguf-text"},
      {"string ends in NUL", Keys({{"k", Text("v\0"s)}}), "gguf-text", "NUL"},
      {"a NUL token", Keys({{"k", Texts({"\0"s, "é", std::string(200, 'x')})}}),
       ""},
      {"tokens not UTF-8",
       Keys({{"k", Texts({"\xC3", "ordinary", "token", "\xA9"})}}), "gguf-text",
       "2 strings"},
      {"a length completes a token",
       Keys({{"k", Texts({"\xC3", std::string(0xA9, 'x')})}}), "gguf-text"},
  });
}

TEST(GgufValidateTest, Alignment) {
  const auto aligned = [](const TestValue& value) {
    return Keys({{"general.alignment", value}});
  };
  ExpectCases({
      {"one", aligned(U32(1)), ""},
      {"largest", aligned(U32(1 << 30)), ""},
      {"too large", aligned(U32(1U << 31)), "gguf-alignment"},
      {"zero", aligned(U32(0)), "gguf-alignment"},
      {"no power of two", aligned(U32(24)), "gguf-alignment", "is 24"},
      {"uint64", aligned(Number(kUint64, 32)), "gguf-alignment",
       "has type uint64"},
      {"array", aligned(Array(kUint32, {U32(32)})), "gguf-alignment",
       "array of uint32"},
      {"behind a NUL, as ggml finds it",
       Keys({{"general.alignment\0"s, U32(0)}}), "gguf-text gguf-alignment"},
      {"offset", Tensors({Zeros("w", 1, 4)}),
       "gguf-alignment unaccounted-bytes ggml-limit"},
  });
}

TEST(GgufValidateTest, WellKnownKeys) {
  const auto with = [](const std::string& key, const TestValue& value) {
    return Keys({{"general.architecture", Text("llama")},
                 {"tokenizer.ggml.tokens", Texts({"a", "b"})},
                 {key, value}});
  };
  const TestValue one = Number(kInt32, 1);
  ExpectCases({
      {"last token", with("tokenizer.ggml.eos_token_id", U32(1)), ""},
      {"past the last", with("tokenizer.ggml.bos_token_id", U32(2)),
       "gguf-token-id", "bos_token_id"},
      {"negative", with("tokenizer.ggml.eot_token_id", Number(kInt32, -1)),
       "gguf-key-type gguf-token-id"},
      {"id as text", with("tokenizer.ggml.eos_token_id", Text("1")),
       "gguf-key-type"},
      {"no vocabulary", Keys({{"tokenizer.ggml.eos_token_id", U32(9)}}), ""},
      {"as many types",
       with("tokenizer.ggml.token_type", Array(kInt32, {one, one})), ""},
      {"more types",
       with("tokenizer.ggml.token_type", Array(kInt32, {one, one, one})),
       "gguf-token-arrays"},
      {"fewer scores", with("tokenizer.ggml.scores", Array(kFloat32, {})),
       "gguf-token-arrays"},
      {"unsigned types",
       with("tokenizer.ggml.token_type", Array(kUint32, {U32(1), U32(1)})),
       "gguf-key-type"},
      {"tokens as a number", Keys({{"tokenizer.ggml.tokens", U32(2)}}),
       "gguf-key-type"},
      {"architecture as a number", Keys({{"general.architecture", U32(2)}}),
       "gguf-key-type"},
      {"heads per layer",
       with("llama.attention.head_count", Array(kInt32, {one})), ""},
      {"blocks as text", with("llama.block_count", Text("2")), "gguf-key-type"},
      {"another architecture's key", with("other.block_count", Text("2")), ""},
  });
}

TEST(GgufValidateTest, ChatTemplates) {
  const TestValue unsafe = Text("{{ x.__class__ }}");
  ExpectCases({
      {"hashed", Keys({{"tokenizer.chat_template", Text("abc")}}),
       "chat-template",
       "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
      {"unsafe", Keys({{"tokenizer.chat_template", unsafe}}),
       "chat-template unsafe-template", "__class__"},
      {"named", Keys({{"tokenizer.chat_template.tool_use", unsafe}}),
       "chat-template unsafe-template"},
      {"in an array",
       Keys({{"tokenizer.chat_template", Array(kString, {unsafe})}}),
       "unsafe-template gguf-key-type"},
      {"before damage",
       Cut(Keys({{"tokenizer.chat_template", unsafe}, {"k", U32(0)}}), 1),
       "chat-template unsafe-template truncated"},
      {"not a template", Keys({{"general.description", unsafe}}), ""},
  });
}

TEST(GgufValidateTest, NamesAndShapes) {
  const std::string four(4, '\0');
  ExpectCases({
      {"63 bytes", Tensors({Zeros(std::string(63, 'n'), 1)}), ""},
      {"64 bytes", Tensors({Zeros(std::string(64, 'n'), 1)}), "ggml-limit",
       "64 bytes"},
      {"duplicate", Tensors({Zeros("w", 1), Zeros("w", 1)}), "duplicate-name"},
      {"duplicate before a NUL", Tensors({Zeros("w", 1), Zeros("w\0"s, 1)}),
       "gguf-text duplicate-name"},
      {"not UTF-8", Tensors({Zeros("\xFF", 1)}), "gguf-text"},
      {"scalar", Tensors({{"w", {}, kF32, four}}), ""},
      {"rank 4", Tensors({{"w", {1, 1, 1, 1}, kF32, four}}), ""},
      {"rank 5", Tensors({{"w", {1, 1, 1, 1, 1}, kF32, four}}), "ggml-limit",
       "5 dimensions"},
      {"rank 65", Tensors({{"w", std::vector<uint64_t>(65, 1), kF32, four}}),
       "over-limit"},
      {"empty",
       Tensors({{"e", {0, INT64_MAX}, kQ4_K}, Zeros("w", 1), Zeros("last", 0)}),
       ""},
      {"negative beside a zero", Tensors({{"e", {0, 1ULL << 63}}}),
       "shape-overflow"},
      {"elements wrap", Tensors({{"w", {1ULL << 32, 1ULL << 32}}}),
       "shape-overflow"},
      {"bytes wrap", Tensors({{"w", {1ULL << 62}}}), "shape-overflow"},
      {"half rows", Tensors({{"q", {16, 2}, kQ4_0, std::string(18, '\0')}}),
       "gguf-partial-block"},
      {"quantized scalar", Tensors({{"q", {}, kQ4_0, std::string(18, '\0')}}),
       "gguf-partial-block"},
      {"retired type", Tensors({{"q", {32}, 4, four}}), "unsupported-dtype",
       "Q4_2"},
      {"next type",
       Tensors({{"q", {32}, 43, std::string(99, '\0')}, Zeros("w", 1)}),
       "unsupported-dtype", "43"},
      {"big-endian blocks",
       Write({.tensors = {{"q", {32}, kQ8_0, std::string(34, '\0')}},
              .big_endian = true}),
       "ggml-limit gguf-big-endian-blocks"},
  });
}

TEST(GgufValidateTest, Ranges) {
  ExpectCases({
      {"no last padding", Cut(Tensors({Zeros("w", 1)}), 28), ""},
      {"one byte short", Cut(Tensors({Zeros("w", 1)}), 29), "truncated",
       "1 byte"},
      {"many cut off",
       Cut(Tensors(
               {Zeros("a", 8), Zeros("b", 8), Zeros("c", 8), Zeros("d", 8)}),
           70),
       "truncated",
       "\"b\": truncated: the data of this and 2 later tensors runs 70 bytes"},
      {"one byte more", Tensors({Zeros("w", 1)}) + "x", "unaccounted-bytes",
       "byte 96"},
      {"bytes behind metadata alone", Keys({}) + std::string(9, 'x'),
       "unaccounted-bytes"},
      {"a gap", Tensors({Zeros("w", 1, 32)}) + std::string(32, 'x'),
       "unaccounted-bytes ggml-limit"},
      {"out of order", Tensors({Zeros("a", 8, 32), Zeros("b", 8, 0)}),
       "ggml-limit", "contiguous"},
      {"overlap", Tensors({Zeros("a", 9), Zeros("b", 16, 32)}),
       "overlap unaccounted-bytes ggml-limit", "overlaps that of \"a\""},
      {"two inside one",
       Tensors({Zeros("a", 24),
                {"b", {1}, kF32, "", 32},
                {"c", {1}, kF32, "", 64}}),
       "overlap overlap ggml-limit"},
      {"unknown type inside another",
       Tensors({Zeros("a", 16), {"q", {1}, 99, "", 32}}),
       "overlap ggml-limit unsupported-dtype"},
      {"unknown type past the end", Tensors({{"q", {1}, 99, ""}}),
       "truncated unsupported-dtype"},
      {"empty past the end", Tensors({Zeros("e", 0, 64)}), "truncated"},
      {"offset wraps", Tensors({Zeros("w", 8, -32)}), "shape-overflow"},
  });
}

}  // namespace
}  // namespace tensorgate::gguf_test
