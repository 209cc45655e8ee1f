// The validators of GGUF metadata, tensors and split sets
// (docs/formats/gguf.md).
#include "parsers/gguf/gguf.h"

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/validators/table.h"
#include "validators/gguf/block_size.h"
#include "validators/gguf/chat_template.h"
#include "validators/gguf/known_keys.h"
#include "validators/gguf/metadata.h"
#include "validators/gguf/split.h"
#include "validators/gguf/tensors.h"

namespace tensorgate {
namespace {

using enum GgufType;
using std::string_view_literals::operator""sv;

constexpr char kGgml[] = "ggml-limit";

// A metadata value and its bytes in a little-endian file of version 3.
struct Encoded {
  GgufType type;
  std::string bytes;
};

std::string Little(uint64_t bits, size_t width) {
  return {reinterpret_cast<const char*>(&bits), width};
}
std::string Code(GgufType type) {
  return Little(static_cast<uint8_t>(type), 4);
}
Encoded Bool(uint8_t byte) { return {kBool, Little(byte, 1)}; }
Encoded U16(uint16_t value) { return {kUint16, Little(value, 2)}; }
Encoded U32(uint32_t value) { return {kUint32, Little(value, 4)}; }
Encoded I32(int32_t value) { return {kInt32, Little(value, 4)}; }
Encoded U64(uint64_t value) { return {kUint64, Little(value, 8)}; }
Encoded Real() { return {kFloat32, Little(0, 4)}; }
Encoded Text(std::string_view text) {
  return {kString, absl::StrCat(Little(text.size(), 8), text)};
}
Encoded Array(std::initializer_list<Encoded> items) {
  std::string bytes = Code(items.begin()->type) + Little(items.size(), 8);
  for (const Encoded& item : items) bytes += item.bytes;
  return {kArray, bytes};
}

using Keys = std::initializer_list<std::pair<std::string_view, Encoded>>;

// What the parser makes of a file that has only these keys.
struct Parsed {
  Parsed(Keys keys) {
    bytes = "GGUF" + Little(3, 4) + Little(0, 8) + Little(keys.size(), 8);
    for (const auto& [key, value] : keys)
      absl::StrAppend(&bytes, Text(key).bytes, Code(value.type), value.bytes);
    EXPECT_EQ(
        Fired(ParseGguf(MemorySource(AsBytes(bytes)), arena, budget, file)),
        "");
  }

  std::string bytes;
  Arena arena;
  Budget budget{Limits{}};
  GgufFile file;
  Findings findings;
};

std::string Metadata(Keys keys, const GgufHeader& header = {.version = 3}) {
  Parsed parsed(keys);
  parsed.file.header = header;
  const absl::Status status =
      CheckGgufMetadata(parsed.file, parsed.budget, parsed.findings);
  return Fired(parsed.findings, status);
}

TEST(CheckGgufMetadataTest, JudgesTheHeaderKeysAndValues) {
  constexpr char kText[] = "gguf-text";
  const auto value = [](const Encoded& encoded) {
    return Metadata({{"a", encoded}});
  };
  ExpectRows({
      {"version 2", Metadata({}, {.version = 2}), ""},
      {"version 1", Metadata({}, {.version = 1}), kGgml},
      {"big-endian", Metadata({}, {.version = 3, .big_endian = true}), kGgml},
      {"an empty key", Metadata({{"", U32(0)}}), kGgml},
      {"a key that is not UTF-8", Metadata({{"\xFF", U32(0)}}), kText},
      {"a NUL in a key", Metadata({{"a\0"sv, U32(0)}}), kText},
      {"two keys", Metadata({{"a", U32(0)}, {"ab", U32(0)}}), ""},
      {"a key twice", Metadata({{"a", U32(0)}, {"a", U32(1)}}),
       "duplicate-name"},
      {"a key twice for ggml", Metadata({{"a", U32(0)}, {"a\0b"sv, U32(1)}}),
       "duplicate-name gguf-text"},
      {"true", value(Bool(1)), ""},
      {"a bool of 2", value(Bool(2)), "gguf-bool"},
      {"bools", value(Array({Bool(0), Bool(1)})), ""},
      {"a bool of 2 in an array", value(Array({Bool(0), Bool(2)})),
       "gguf-bool"},
      {"a number of 2 in an array", value(Array({U32(2)})), ""},
      {"text", value(Text("é")), ""},
      {"text that is not UTF-8", value(Text("\xC3")), kText},
      {"a NUL in text", value(Text("a\0"sv)), kText},
      {"a NUL in a token", value(Array({Text("é"), Text("\0"sv)})), ""},
      {"a token that is not UTF-8", value(Array({Text("a"), Text("\xC3")})),
       kText},
      {"a length that completes a character",
       value(Array({Text("\xC3"), Text(std::string(0xA9, 'a'))})), kText},
      {"nested arrays", value(Array({Array({Bool(1)})})), kGgml},
      {"a bool of 2 in nested arrays", value(Array({Array({Bool(2)})})),
       "ggml-limit gguf-bool"},
      {"known keys are checked", Metadata({{"general.name", U32(0)}}),
       "gguf-key-type"},
      {"templates are checked",
       Metadata({{"tokenizer.chat_template", Text("a")}}), "chat-template"},
      {"the vocabulary is checked",
       Metadata({{"tokenizer.ggml.tokens", Array({Text("a")})},
                 {"tokenizer.ggml.bos_token_id", U32(1)}}),
       "gguf-token-id"},
  });
}

TEST(CheckGgufAlignmentTest, WantsAUint32PowerOfTwoUpTo1GiB) {
  const auto check = [](const Encoded& value,
                        std::string_view key = "general.alignment") {
    Parsed parsed({{key, value}});
    const std::optional<uint64_t> alignment =
        CheckGgufAlignment(parsed.file, parsed.findings);
    return (alignment ? absl::StrCat(*alignment) : "") + Fired(parsed.findings);
  };
  ExpectRows({
      {"the default", check(U32(3), "other"), "32"},
      {"zero", check(U32(0)), "gguf-alignment"},
      {"one", check(U32(1)), "1"},
      {"no power of two", check(U32(24)), "gguf-alignment"},
      {"1 GiB", check(U32(1U << 30)), "1073741824"},
      {"2 GiB", check(U32(1U << 31)), "gguf-alignment"},
      {"signed", check(I32(32)), "gguf-alignment"},
      {"wide", check(U64(32)), "gguf-alignment"},
  });
}

TEST(CheckKnownKeyTypesTest, WantsTheTypeThatLoadersRead) {
  const auto check = [](std::string_view key, const Encoded& value) {
    Parsed parsed({{"general.architecture", Text("llama")}, {key, value}});
    CheckKnownKeyTypes(parsed.file.metadata, parsed.findings);
    return Fired(parsed.findings);
  };
  constexpr char kWrong[] = "gguf-key-type";
  ExpectRows({
      {"text", check("general.name", Text("a")), ""},
      {"an array for text", check("general.name", Array({Text("a")})), kWrong},
      {"texts", check("general.tags", Array({Text("a")})), ""},
      {"text for an array", check("general.tags", Text("a")), kWrong},
      {"a key as ggml cuts it", check("general.name\0a"sv, U32(0)), kWrong},
      {"a flag", check("tokenizer.ggml.add_bos_token", Bool(1)), ""},
      {"a number for a flag", check("tokenizer.ggml.add_bos_token", U32(1)),
       kWrong},
      {"scores", check("tokenizer.ggml.scores", Array({Real()})), ""},
      {"integer scores", check("tokenizer.ggml.scores", Array({I32(0)})),
       kWrong},
      {"token types", check("tokenizer.ggml.token_type", Array({I32(0)})), ""},
      {"unsigned token types",
       check("tokenizer.ggml.token_type", Array({U32(0)})), kWrong},
      {"an id", check("tokenizer.ggml.any_token_id", U32(0)), ""},
      {"a signed id", check("tokenizer.ggml.any_token_id", I32(0)), kWrong},
      {"another tokenizer's id", check("other.any_token_id", I32(0)), ""},
      {"a narrow size", check("llama.block_count", U32(1)), ""},
      {"a wide size", check("llama.block_count", U64(1)), ""},
      {"a signed size", check("llama.block_count", I32(1)), kWrong},
      {"sizes where one belongs", check("llama.block_count", Array({U32(1)})),
       kWrong},
      {"a size for each layer",
       check("llama.feed_forward_length", Array({I32(1)})), ""},
      {"wide sizes for each layer",
       check("llama.feed_forward_length", Array({U64(1)})), kWrong},
      {"a real", check("llama.rope.freq_base", Real()), ""},
      {"an integer for a real", check("llama.rope.freq_base", U32(1)), kWrong},
      {"another architecture", check("gemma.block_count", I32(1)), ""},
      {"no architecture", check(".block_count", I32(1)), ""},
  });
}

TEST(CheckVocabularyTest, HoldsIdsAndArraysAgainstTheTokens) {
  const auto check = [](std::string_view key, const Encoded& value,
                        const Encoded& tokens = Array({Text("a"), Text("b")})) {
    Parsed parsed({{key, value}, {"tokenizer.ggml.tokens", tokens}});
    CheckVocabulary(parsed.file.metadata, parsed.findings);
    return Fired(parsed.findings);
  };
  constexpr char kId[] = "tokenizer.ggml.eos_token_id";
  constexpr char kScores[] = "tokenizer.ggml.scores";
  ExpectRows({
      {"the last token", check(kId, U32(1)), ""},
      {"one past it", check(kId, U32(2)), "gguf-token-id"},
      {"negative", check(kId, I32(-1)), "gguf-token-id"},
      {"no integer", check(kId, Text("2")), ""},
      {"no id", check("tokenizer.ggml.token_type_count", U32(2)), ""},
      {"no vocabulary", check(kId, U32(2), Text("a")), ""},
      {"a score each", check(kScores, Array({Real(), Real()})), ""},
      {"a score fewer", check(kScores, Array({Real()})), "gguf-token-arrays"},
      {"a score more", check(kScores, Array({Real(), Real(), Real()})),
       "gguf-token-arrays"},
      {"scores that are no array", check(kScores, Real()), ""},
      {"a type fewer", check("tokenizer.ggml.token_type", Array({I32(0)})),
       "gguf-token-arrays"},
      {"merges need not match",
       check("tokenizer.ggml.merges", Array({Text("a")})), ""},
  });
}

TEST(CheckChatTemplatesTest, LintsEveryStringUnderATemplateKey) {
  const auto check = [](std::string_view key, const Encoded& value) {
    Parsed parsed({{key, value}});
    CheckChatTemplates(*parsed.file.arrays, parsed.file.metadata[0],
                       parsed.findings);
    return Fired(parsed.findings);
  };
  const Encoded unsafe = Text("{{ x.__class__ }}");
  ExpectRows({
      {"harmless", check("tokenizer.chat_template", Text("a")),
       "chat-template"},
      {"a named one", check("tokenizer.chat_template.rag", unsafe),
       "chat-template unsafe-template"},
      {"a list of names",
       check("tokenizer.chat_templates", Array({Text("rag")})), ""},
      {"in nested arrays",
       check("tokenizer.chat_templates", Array({Array({Text("a"), unsafe})})),
       "unsafe-template"},
      {"no text", check("tokenizer.chat_template", U32(0)), ""},
      {"another key", check("tokenizer.chat_templat", unsafe), ""},
  });
}

constexpr uint64_t kDataOffset = 64;
constexpr uint64_t kTwoTo63 = uint64_t{1} << 63;

using Infos = std::vector<GgufTensorInfo>;

GgufTensorInfo TensorAt(uint64_t offset,
                        std::initializer_list<uint64_t> dimensions,
                        std::string_view name = "a", DType dtype = DType::kI8) {
  return {
      .name = name, .dimensions = dimensions, .dtype = dtype, .offset = offset};
}

// The alignment is the default, 32.
GgufFile FileOf(const Infos& tensors, uint64_t data_bytes) {
  return {.header = {.data_offset = kDataOffset},
          .tensors = tensors,
          .size = kDataOffset + data_bytes};
}

std::string Tensors(const Infos& tensors, uint64_t data_bytes,
                    const Limits& limits = {}) {
  Budget budget(limits);
  Findings findings;
  const absl::Status status =
      CheckGgufTensors(FileOf(tensors, data_bytes), budget, findings);
  return Fired(findings, status);
}

TEST(CheckGgufTensorsTest, JudgesNamesAsGgmlReadsThem) {
  const auto check = [](std::string_view name, std::string_view other = "z") {
    return Tensors({TensorAt(0, {32}, name), TensorAt(32, {32}, other)}, 64);
  };
  ExpectRows({
      {"63 bytes", check(std::string(63, 'a')), ""},
      {"64 bytes", check(std::string(64, 'a')), kGgml},
      {"not UTF-8", check("\xFF"), "gguf-text"},
      {"padded with NULs", check("a\0\0"sv), "gguf-text"},
      {"goes on after a NUL", check("a\0b"sv), "gguf-hidden-name"},
      {"cut to another's name", check("a", "a\0"sv),
       "duplicate-name gguf-text"},
      {"both cut to one name", check("a\0"sv, "a\0b"sv),
       "duplicate-name gguf-hidden-name gguf-text"},
  });
}

TEST(CheckGgufTensorsTest, JudgesShapes) {
  const auto check = [](DType dtype, std::initializer_list<uint64_t> dimensions,
                        uint64_t data_bytes) {
    return Tensors({TensorAt(0, dimensions, "a", dtype)}, data_bytes);
  };
  constexpr char kOverflow[] = "shape-overflow";
  constexpr char kPartial[] = "gguf-partial-block";
  ExpectRows({
      {"a scalar", check(DType::kF32, {}, 4), ""},
      {"four dimensions", check(DType::kI8, {1, 1, 1, 1}, 1), ""},
      {"five dimensions", check(DType::kI8, {1, 1, 1, 1, 1}, 1), kGgml},
      {"empty rows", check(DType::kI8, {0, 8}, 0), ""},
      {"no rows", check(DType::kI8, {8, 0}, 0), kGgml},
      {"no rows, and empty ones", check(DType::kI8, {0, 0}, 0), kGgml},
      {"whole blocks", check(DType::kQ4_0, {32, 2}, 36), ""},
      {"an element short", check(DType::kQ4_0, {31}, 18), kPartial},
      {"an element long", check(DType::kQ4_0, {33}, 36), kPartial},
      {"a block across rows", check(DType::kQ4_0, {16, 2}, 18), kPartial},
      {"a quantized scalar", check(DType::kQ4_0, {}, 18), kPartial},
      {"the largest count", check(DType::kI8, {kTwoTo63 - 1}, 32), "truncated"},
      {"one more", check(DType::kI8, {kTwoTo63}, 32), kOverflow},
      {"a zero excuses nothing", check(DType::kI8, {0, kTwoTo63}, 0),
       kOverflow},
      {"the bytes wrap", check(DType::kF32, {kTwoTo63 / 2}, 0), kOverflow},
      {"unknown, the largest count", check(DType::kUnknown, {kTwoTo63 - 1}, 1),
       ""},
      {"unknown, one more", check(DType::kUnknown, {kTwoTo63}, 1), kOverflow},
      {"unknown needs a byte", check(DType::kUnknown, {1}, 0), "truncated"},
      {"unknown and empty", check(DType::kUnknown, {0}, 0), ""},
  });
}

TEST(CheckGgufTensorsTest, JudgesRanges) {
  // A first tensor of `length` bytes, and a second of `next_length` at `next`.
  const auto two = [](uint64_t length, uint64_t next, uint64_t next_length,
                      uint64_t data_bytes) {
    return Tensors({TensorAt(0, {length}), TensorAt(next, {next_length}, "b")},
                   data_bytes);
  };
  ExpectRows({
      {"no tensors", Tensors({}, 0), ""},
      {"a byte and no tensors", Tensors({}, 1), "unaccounted-bytes"},
      {"back to back", two(32, 32, 32, 64), ""},
      {"padded", two(1, 32, 1, 64), ""},
      {"without the last padding", two(1, 32, 1, 33), ""},
      {"a byte missing", two(32, 32, 32, 63), "truncated"},
      {"one finding for two cut tensors", two(32, 32, 32, 8), "truncated"},
      {"a byte after the padding", two(1, 32, 1, 65), "unaccounted-bytes"},
      {"a hole", two(32, 64, 32, 96), "ggml-limit unaccounted-bytes"},
      {"a byte shared", two(33, 32, 32, 64), "ggml-limit overlap"},
      {"misaligned", two(1, 31, 1, 32), "ggml-limit gguf-alignment"},
      {"the last end that fits", two(32, UINT64_MAX - 95, 31, 32), "truncated"},
      {"the end wraps", two(32, UINT64_MAX - 95, 32, 32), "shape-overflow"},
      {"empty, behind missing padding", two(1, 32, 0, 1), ""},
      {"empty, a byte further", two(1, 33, 0, 1), "gguf-alignment truncated"},
      {"empty, inside another", two(64, 32, 0, 64), kGgml},
      {"out of order",
       Tensors({TensorAt(32, {32}), TensorAt(0, {32}, "b")}, 64), kGgml},
      {"two inside one",
       Tensors(
           {TensorAt(0, {96}), TensorAt(32, {1}, "b"), TensorAt(64, {1}, "c")},
           96),
       "ggml-limit overlap overlap"},
      {"inside the second",
       Tensors(
           {TensorAt(0, {32}), TensorAt(32, {1}, "b"), TensorAt(32, {1}, "c")},
           64),
       "ggml-limit overlap"},
      {"room after an unknown type",
       Tensors(
           {TensorAt(0, {1}, "a", DType::kUnknown), TensorAt(96, {32}, "b")},
           128),
       ""},
      {"no memory", Tensors({TensorAt(0, {32})}, 32, {.max_memory_bytes = 0}),
       "stops at over-limit"},
  });
}

TEST(GgufByteLengthTest, CountsWholeBlocks) {
  const auto length = [](DType dtype,
                         std::initializer_list<uint64_t> dimensions) {
    const std::optional<uint64_t> bytes =
        GgufByteLength(TensorAt(0, dimensions, "a", dtype));
    return bytes ? absl::StrCat(*bytes) : "none";
  };
  ExpectRows({
      {"F16", length(DType::kF16, {3, 5}), "30"},
      {"Q8_0", length(DType::kQ8_0, {64, 3}), "204"},
      {"Q4_K", length(DType::kQ4_K, {256}), "144"},
      {"half a block", length(DType::kQ4_K, {128, 2}), "none"},
      {"beyond int64", length(DType::kI8, {kTwoTo63}), "none"},
      {"unknown", length(DType::kUnknown, {1}), "none"},
  });
}

TEST(GgufReadabilityTest, RefusesUnknownTypesAndSwappedBlocks) {
  const auto check = [](DType dtype, bool big_endian) {
    return Fired(GgufReadability({.big_endian = big_endian},
                                 TensorAt(0, {32}, "a", dtype)));
  };
  ExpectRows({
      {"blocks", check(DType::kQ4_0, false), ""},
      {"big-endian blocks", check(DType::kQ4_0, true),
       "gguf-big-endian-blocks"},
      {"big-endian floats", check(DType::kF32, true), ""},
      {"unknown", check(DType::kUnknown, false), "unsupported-dtype"},
  });
}

// The data is all zeros, but for the byte at `set`.
std::string HasLongBlocks(const Infos& tensors, uint64_t data_bytes,
                          std::optional<size_t> set = std::nullopt) {
  std::string bytes(kDataOffset + data_bytes, '\0');
  if (set) bytes[kDataOffset + *set] = 1;
  Budget budget(Limits{});
  const absl::StatusOr<bool> has = HasLongQ8_1Blocks(
      FileOf(tensors, data_bytes), MemorySource(AsBytes(bytes)), budget);
  return has.ok() ? YesNo(*has) : Fired(has.status());
}

TEST(HasLongQ8_1BlocksTest, GoesByTheRoomOrElseByThePadding) {
  const auto blocks = [](uint64_t count, uint64_t offset = 0) {
    return TensorAt(offset, {32 * count}, "q", DType::kQ8_1);
  };
  // Nine blocks take 324 bytes or 360, which are padded to 352 or 384.
  ExpectRows({
      {"room for short blocks", HasLongBlocks({blocks(9)}, 352), "no"},
      {"a byte too little", HasLongBlocks({blocks(9)}, 359), "no"},
      {"room for long blocks", HasLongBlocks({blocks(9)}, 360), "yes"},
      {"with their padding", HasLongBlocks({blocks(9)}, 384), "yes"},
      {"a byte too much", HasLongBlocks({blocks(9)}, 385), "no"},
      {"up to the next tensor",
       HasLongBlocks({TensorAt(384, {32}), blocks(9)}, 416), "yes"},
      {"only the second tells", HasLongBlocks({blocks(1), blocks(9, 64)}, 448),
       "yes"},
      {"the same room, and zeros", HasLongBlocks({blocks(1)}, 64, 35), "no"},
      {"the 37th byte is set", HasLongBlocks({blocks(1)}, 64, 36), "yes"},
      {"the 40th byte is set", HasLongBlocks({blocks(1)}, 64, 39), "yes"},
      {"the 41st byte is set", HasLongBlocks({blocks(1)}, 64, 40), "no"},
      {"empty, at the end", HasLongBlocks({blocks(0)}, 0), "no"},
      {"another type in that room",
       HasLongBlocks({TensorAt(0, {324}), blocks(0, 384)}, 384), "no"},
  });
}

constexpr char kSplit[] = "gguf-split";

TEST(CheckGgufSplitKeysTest, GivesThePartOrAFinding) {
  constexpr char kNo[] = "split.no";
  constexpr char kCount[] = "split.count";
  constexpr char kTotal[] = "split.tensors.count";
  const auto check = [](Keys keys) {
    Parsed parsed(keys);
    parsed.file.tensors.resize(3);
    const std::optional<GgufSplit> split =
        CheckGgufSplitKeys(parsed.file, parsed.findings);
    return (split ? absl::StrCat(split->index, " of ", split->count, " with ",
                                 split->tensor_count)
                  : "") +
           Fired(parsed.findings);
  };
  const auto all = [&](const Encoded& no, const Encoded& count,
                       const Encoded& total) {
    return check({{kNo, no}, {kCount, count}, {kTotal, total}});
  };
  ExpectRows({
      {"no keys", check({}), "0 of 1 with 3"},
      {"merged", all(U16(0), U16(0), I32(7)), "0 of 1 with 3"},
      {"one part", check({{kCount, U16(1)}}), "0 of 1 with 3"},
      {"the last of two", all(U16(1), U16(2), I32(7)), "1 of 2 with 7"},
      {"one past it", all(U16(2), U16(2), I32(7)), kSplit},
      {"no tensors", all(U16(0), U16(2), I32(0)), "0 of 2 with 0"},
      {"a negative total", all(U16(0), U16(2), I32(-1)), kSplit},
      {"a wide number", all(U32(0), U16(2), I32(7)), kSplit},
      {"a wide count", all(U16(0), U32(2), I32(7)), kSplit},
      {"an unsigned total", all(U16(0), U16(2), U32(7)), kSplit},
      {"no number", check({{kCount, U16(2)}, {kTotal, I32(7)}}), kSplit},
      {"no total", check({{kNo, U16(0)}, {kCount, U16(2)}}), kSplit},
  });
}

TEST(CheckGgufPartNameTest, GivesThePrefixIfNameAndKeysAgree) {
  const auto check = [](std::string_view name, uint64_t index, uint64_t count) {
    Findings findings;
    const std::optional<std::string_view> prefix =
        CheckGgufPartName(name, {index, count}, findings);
    return (prefix ? absl::StrCat(*prefix, "*") : "") + Fired(findings);
  };
  constexpr char kMissing[] = "missing-file";
  ExpectRows({
      {"whole", check("m.gguf", 0, 1), ""},
      {"the only part", check("m-00001-of-00001.gguf", 0, 1), ""},
      {"whole, named as a part", check("m-00001-of-00002.gguf", 0, 1),
       "gguf-split-name"},
      {"a part", check("m-00002-of-00003.gguf", 1, 3), "m*"},
      {"no prefix", check("-00002-of-00003.gguf", 1, 3), "*"},
      {"a byte shorter", check("00002-of-00003.gguf", 1, 3), kMissing},
      {"another number", check("m-00003-of-00003.gguf", 1, 3), kSplit},
      {"another count", check("m-00002-of-00004.gguf", 1, 3), kSplit},
      {"part zero", check("m-00000-of-00003.gguf", 0, 3), kMissing},
      {"a sign", check("m-+0002-of-00003.gguf", 1, 3), kMissing},
      {"a letter", check("m-00002-of-0000x.gguf", 1, 3), kMissing},
      {"another extension", check("m-00002-of-00003.ggml", 1, 3), kMissing},
      {"a name that we make", GgufPartName("m", 9, 12),
       "m-00010-of-00012.gguf"},
  });
}

TEST(GgufSetTest, WantsSiblingsAndTotalsOfOneSet) {
  static constexpr GgufSplit kExpected = {
      .index = 1, .count = 3, .tensor_count = 7};
  const auto sibling = [](const GgufSplit& found) {
    Findings findings;
    CheckGgufSibling(kExpected, found, findings);
    return Fired(findings);
  };
  const auto total = [](uint64_t found) {
    Findings findings;
    CheckGgufTensorTotal(kExpected, found, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"the promised part", sibling({1, 3, 7}), ""},
      {"another number", sibling({2, 3, 7}), kSplit},
      {"another count", sibling({1, 4, 7}), kSplit},
      {"another total", sibling({1, 3, 8}), kSplit},
      {"all tensors", total(7), ""},
      {"one fewer", total(6), kSplit},
      {"one more", total(8), kSplit},
  });
}

}  // namespace
}  // namespace tensorgate
