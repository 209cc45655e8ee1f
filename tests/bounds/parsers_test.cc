// Both sides of the bounds in the parsers and their helpers. Each is called
// directly, since in a whole file a later check often refuses the same input,
// and so would hide the loss of the first.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/source.h"
#include "check/shard_names.h"
#include "gtest/gtest.h"
#include "loaders/gguf/gguf_model.h"
#include "objects/checkpoint.h"
#include "objects/contents.h"
#include "parsers/gguf/gguf.h"
#include "parsers/json/json_reader.h"
#include "parsers/npy/header.h"
#include "parsers/npy/literal.h"
#include "parsers/onnx/detect.h"
#include "parsers/onnx/model.h"
#include "parsers/protobuf/parser.h"
#include "parsers/protobuf/wire.h"
#include "parsers/safetensors/compact_entry.h"
#include "parsers/safetensors/header.h"
#include "parsers/safetensors/index.h"
#include "parsers/tar/header.h"
#include "parsers/torch/records.h"
#include "parsers/torchlean/checkpoint.h"
#include "parsers/zip/directory.h"
#include "tests/archive/oracles.h"
#include "tests/support/support.h"
#include "validators/gguf/block_size.h"

namespace tensorgate::test {
namespace {

using std::string_literals::operator""s;

TEST(BudgetTest, RefusesAChargeThatWrapsEvenWithoutALimit) {
  Budget budget({.max_memory_bytes = UINT64_MAX});
  EXPECT_EQ(RuleId(budget.Charge(CheckedU64(UINT64_MAX) + 1, "a")),
            "over-limit");
  EXPECT_EQ(RuleId(budget.Charge(UINT64_MAX - 1, "a")), "ok");
}

// A sanitizer would abort if this request reached the allocator.
TEST(BufferTest, RefusesATebibyte) {
  const absl::Status refused = Buffer::Allocate(uint64_t{1} << 40).status();
  EXPECT_EQ(RuleId(refused), "out-of-memory");
  EXPECT_EQ(refused.message(), "1.0 TiB is too large to allocate");
}

TEST(CursorTest, KeepsANestedRecordInsideItsParent) {
  Cursor in(AsBytes("abc"));
  EXPECT_EQ(RuleId(in.ReadCursor(4, "a").status()), "truncated");
  EXPECT_EQ(RuleId(in.ReadCursor(3, "a").status()), "ok");
}

TEST(ParseShardNameTest, LooksOnlyAtTheFilesOwnName) {
  EXPECT_TRUE(ParseShardName("run/1-of-2.bin"));
  EXPECT_FALSE(ParseShardName("run-1-of-2/model.bin"));
}

TEST(JsonReaderTest, TakesOnlyAHighSurrogateAndThenALowOne) {
  const struct {
    std::string_view name;
    std::string_view json;
    std::string_view want;
  } cases[] = {
      {"the first pair", R"("\uD800\uDC00")", "\U00010000"},
      {"the last pair", R"("\uDBFF\uDFFF")", "\U0010FFFF"},
      {"two low ones", R"("\uDC00\uDC00")", "json-syntax"},
      {"two high ones", R"("\uD800\uDBFF")", "json-syntax"},
      {"a character after a high one", R"("\uD800\uE000")", "json-syntax"},
  };
  for (const auto& c : cases) {
    Arena arena;
    Budget budget({});
    const absl::StatusOr<std::string_view> text =
        JsonReader(Cursor(AsBytes(c.json)), arena, budget).ReadString("a");
    EXPECT_EQ(text.ok() ? std::string(*text) : RuleId(text.status()), c.want)
        << c.name;
  }
}

TEST(SafetensorsParserTest, TheShortCutTakesOnlyDigits) {
  const auto takes = [](std::string_view extent) {
    const std::string json = absl::StrCat(R"({"dtype":"U8","shape":[)", extent,
                                          R"(],"data_offsets":[0,90]})");
    Cursor in(AsBytes(json));
    safetensors::Entry entry;
    return safetensors::ReadCompactEntry(in, /*max_rank=*/1, entry);
  };
  EXPECT_TRUE(takes("90"));
  // These are the neighbours of the digits in ASCII.
  EXPECT_FALSE(takes("9/"));
  EXPECT_FALSE(takes("9:"));
}

TEST(SafetensorsParserTest, StopsAtTheLimits) {
  const auto header = [](const Limits& limits) {
    constexpr std::string_view kJson =
        R"({"a":{"dtype":"U8","shape":[0,0],"data_offsets":[0,0]},)"
        R"("b":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}})";
    Arena arena;
    Budget budget(limits);
    return RuleId(
        safetensors::ParseHeader(Cursor(AsBytes(kJson)), arena, budget)
            .status());
  };
  EXPECT_EQ(header({.max_tensors = 2, .max_rank = 2}), "ok");
  EXPECT_EQ(header({.max_tensors = 1}), "over-limit");
  EXPECT_EQ(header({.max_rank = 1}), "over-limit");

  const auto index = [](uint64_t max_tensors) {
    constexpr std::string_view kJson = R"({"weight_map":{"a":"s","b":"s"}})";
    Arena arena;
    Budget budget({.max_tensors = max_tensors});
    return RuleId(safetensors::ParseIndex(Cursor(AsBytes(kJson)), arena, budget)
                      .status());
  };
  EXPECT_EQ(index(2), "ok");
  EXPECT_EQ(index(1), "over-limit");
}

TEST(NpyParserTest, WantsAKnownVersionAndAWholeHeader) {
  const auto prefix = [](const std::string& after_magic) {
    const std::string bytes = absl::StrCat(kNpyMagic, after_magic);
    Cursor in(AsBytes(bytes));
    return RuleId(ParseNpyPrefix(in).status());
  };
  EXPECT_EQ(prefix("\1\0\2\0{}"s), "ok");
  EXPECT_EQ(prefix("\1\0\3\0{}"s), "truncated");
  EXPECT_EQ(prefix("\0\0\2\0\0\0{}"s), "unsupported-version");
}

TEST(NpyParserTest, StopsAtTheLimitOnRank) {
  const auto parse = [](uint64_t max_rank) {
    constexpr std::string_view kText =
        "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1)}";
    Budget budget({.max_rank = max_rank});
    return RuleId(ParseNpyDictionary(Cursor(AsBytes(kText)), budget).status());
  };
  EXPECT_EQ(parse(2), "ok");
  EXPECT_EQ(parse(1), "over-limit");
}

// Python's tokenizer allows 200 open brackets.
TEST(NpyParserTest, NestsAsDeepAsPython) {
  const auto parse = [](size_t depth) {
    const std::string text =
        std::string(depth, '[') + "1" + std::string(depth, ']');
    Budget budget({});
    return RuleId(ParsePyLiteral(Cursor(AsBytes(text)), budget).status());
  };
  EXPECT_EQ(parse(200), "ok");
  EXPECT_EQ(parse(201), "npy-header");
}

struct ParsedGguf {
  ParsedGguf(uint64_t tensors, uint64_t keys, const std::string& body,
             const Limits& limits = {})
      : bytes("GGUF" + Pack<uint32_t>({3}) + Pack<uint64_t>({tensors, keys}) +
              body),
        source(AsBytes(bytes)),
        budget(limits) {
    rule = RuleId(ParseGguf(source, arena, budget, file));
  }

  std::string bytes;
  MemorySource source;
  Budget budget;
  Arena arena;
  GgufFile file;
  std::string rule;
};

std::string GgufText(const std::string& text) {
  return Pack<uint64_t>({text.size()}) + text;
}

// Sixteen blocks of Q8_1. Only one dimension follows, whatever `rank` claims.
std::string GgufVector(uint64_t offset, uint32_t rank = 1) {
  constexpr uint32_t kTypeId = 9;
  return GgufText("t") + Pack<uint32_t>({rank}) + Pack<uint64_t>({512}) +
         Pack<uint32_t>({kTypeId}) + Pack<uint64_t>({offset});
}

TEST(GgufParserTest, StopsAtTheLimitOnTensors) {
  const std::string two = GgufVector(0) + GgufVector(576);
  EXPECT_EQ(ParsedGguf(2, 0, two, {.max_tensors = 2}).rule, "ok");
  EXPECT_EQ(ParsedGguf(2, 0, two, {.max_tensors = 1}).rule, "over-limit");
}

// Raising the limit would not help, so the user is not told to.
TEST(GgufParserTest, ARankThatTheFileCannotHoldIsNotOverALimit) {
  EXPECT_EQ(ParsedGguf(1, 0, GgufVector(0, UINT32_MAX)).rule, "truncated");
}

TEST(HasLongQ8BlocksTest, SaysNothingOfAFileThatEndsBeforeItsData) {
  // The first tensor has room for blocks of 40 bytes.
  ParsedGguf parsed(2, 0, GgufVector(0) + GgufVector(640));
  const auto is_long = [&](uint64_t file_size) {
    parsed.file.header.data_offset = 128;
    parsed.file.size = file_size;
    return Must(HasLongQ8_1Blocks(parsed.file, parsed.source, parsed.budget));
  };
  EXPECT_TRUE(is_long(128 + 1280));
  EXPECT_FALSE(is_long(127));
}

TEST(GgufMetadataTest, CutsAListAtTheFirstStringThatDoesNotFit) {
  const std::string text(1000, 'a');
  const ParsedGguf parsed(0, 1,
                          GgufText("k") + Pack<uint32_t>({9, 8}) +
                              Pack<uint64_t>({1}) + GgufText(text));
  GgufModel model;
  model.parts.emplace_back().metadata = parsed.file.metadata;
  const auto has_text = [&](uint64_t memory) {
    model.memory_for_lists = memory;
    return ToJson(Value(model.Metadata(1))).find(text) != std::string::npos;
  };
  // The list and the string are an allocation each.
  constexpr uint64_t kOverhead = 24;
  const uint64_t needed = sizeof(Value) + text.size() + 2 * kOverhead;
  EXPECT_TRUE(has_text(needed));
  EXPECT_FALSE(has_text(needed - 1));
}

std::string OnnxRule(const std::string& bytes, const Limits& limits) {
  Budget budget(limits);
  onnx::ModelClaims claims;
  const MemorySource source(AsBytes(bytes));
  return RuleId(onnx::ParseModel(source, budget, claims));
}

TEST(OnnxParserTest, StopsAtTheLimitOnTensors) {
  const std::string two_initializers = "\x3a\4\x2a\0\x2a\0"s;
  EXPECT_EQ(OnnxRule(two_initializers, {.max_tensors = 2}), "ok");
  EXPECT_EQ(OnnxRule(two_initializers, {.max_tensors = 1}), "over-limit");
}

TEST(OnnxParserTest, NoLimitAllowsMoreThanTheDeepestTree) {
  const auto groups = [](size_t depth) {
    return OnnxRule(std::string(depth, '\x4b') + std::string(depth, '\x4c'),
                    {.max_depth = UINT64_MAX});
  };
  EXPECT_EQ(groups(protobuf::kDeepestTree), "ok");
  EXPECT_EQ(groups(protobuf::kDeepestTree + 1), "over-limit");
}

TEST(OnnxParserTest, NoModelHasAWireTypeAboveFive) {
  EXPECT_TRUE(onnx::MayParseAsModel(MemorySource(AsBytes("\x0dwxyz"))));
  EXPECT_FALSE(onnx::MayParseAsModel(MemorySource(AsBytes("\x0e"))));
}

TEST(ProtobufWireTest, NoFurtherByteCouldEndANumberOfTenBytes) {
  const auto read = [](size_t length) {
    const std::string bytes(length, '\xff');
    Cursor in(AsBytes(bytes));
    return RuleId(protobuf::ReadVarint(in).status());
  };
  EXPECT_EQ(read(9), "truncated");
  EXPECT_EQ(read(10), "protobuf-syntax");
}

TEST(ProtobufWireTest, AWideTagIsNotTakenForItsLowBits) {
  Cursor in(AsBytes("\x80\x80\x80\x80\x10\x01"));
  EXPECT_EQ(protobuf::ReadFieldHead(in).status().message(),
            "a tag is wider than 32 bits");
}

TEST(TarParserTest, WantsASizeThatIsANumber) {
  const struct {
    std::string_view name;
    std::string field;
    std::string_view want;
  } cases[] = {
      {"the first and last digits", "107", "ok"},
      {"the character before them", "1/", "tar-structure"},
      {"minus 2 to the 88th", "\xff" + std::string(11, '\0'), "tar-structure"},
  };
  for (const auto& c : cases) {
    const std::string block = TarBlock("a", c.field);
    Cursor in(AsBytes(block));
    EXPECT_EQ(RuleId(ParseTarHeader(in).status()), c.want) << c.name;
  }
}

// So says _header_length_prefix_re in CPython's Lib/tarfile.py.
TEST(TarParserTest, APaxLengthHasAtMostTwentyDigits) {
  const auto parse = [](size_t digits) {
    const std::string record =
        absl::StrCat(std::string(digits - 2, '0'), digits + 5, " a=b\n");
    return RuleId(ParsePaxRecords(Cursor(AsBytes(record)), {}).status());
  };
  EXPECT_EQ(parse(20), "ok");
  EXPECT_EQ(parse(21), "tar-structure");
}

TEST(ZipParserTest, ADirectoryOfOneHoldsAWholeHeaderAndLiesInTheFile) {
  const auto is_one = [](size_t present, uint32_t declared) {
    const std::string bytes = "PK\1\2" + std::string(present - 4, '\0') +
                              "PK\5\6" + Pack<uint16_t>({0, 0, 1, 1}) +
                              Pack<uint32_t>({declared, 0}) +
                              Pack<uint16_t>({0});
    return MayEndInZipOfOne(MemorySource(AsBytes(bytes)));
  };
  EXPECT_TRUE(is_one(46, 46));
  EXPECT_FALSE(is_one(45, 45));
  EXPECT_FALSE(is_one(46, 47));
}

// A small pickle can repeat one long key many times.
TEST(ContentsOfTest, StopsComparingKeysOnceNoBudgetCouldPayForIt) {
  const auto entries = [](uint64_t max_steps) {
    const std::string key(80, 'k');
    objects::Checkpoint checkpoint(
        {.max_memory_bytes = max_steps * objects::kChargePerStep});
    pickle::Graph& graph = checkpoint.pickles.graph;
    graph.texts.push_back(key);
    graph.pool.assign(4, pickle::Ref(pickle::Kind::kText, 0));
    graph.containers.push_back({.size = 4, .capacity = 4});
    return objects::ContentsOf(checkpoint, pickle::Ref(pickle::Kind::kDict, 0))
        .entries.size();
  };
  // There are four items, and two keys of ten words.
  EXPECT_EQ(entries(24), 1);
  EXPECT_EQ(entries(23), 2);
}

TEST(TorchRecordsTest, RefusesANegativeCount) {
  const auto parse = [](int64_t count) {
    const std::string bytes = Pack<int64_t>({count});
    Cursor in(AsBytes(bytes));
    return RuleId(torch::ParseElementCount(in).status());
  };
  EXPECT_EQ(parse(0), "ok");
  EXPECT_EQ(parse(-1), "torch-structure");
}

TEST(TorchRecordsTest, StopsAtTheLimitOnRank) {
  const auto parse = [](uint64_t max_rank) {
    const std::string bytes = Pack<int64_t>({2, 1, 1, 1, 1, 0});
    Cursor in(AsBytes(bytes));
    return RuleId(
        torch::ParseGeometry(in, Budget({.max_rank = max_rank})).status());
  };
  EXPECT_EQ(parse(2), "ok");
  EXPECT_EQ(parse(1), "over-limit");
}

TEST(TorchLeanParserTest, StopsAtTheLimitOnRank) {
  const auto parse = [](uint64_t max_rank) {
    const std::string bytes = Pack<uint64_t>({2, 1, 1, 1});
    Cursor in(AsBytes(bytes));
    return RuleId(torchlean::ParseTensorHead(in, Budget({.max_rank = max_rank}))
                      .status());
  };
  EXPECT_EQ(parse(2), "ok");
  EXPECT_EQ(parse(1), "over-limit");
}

}  // namespace
}  // namespace tensorgate::test
