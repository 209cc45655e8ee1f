#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/flax/msgpack.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using Kind = flax::Token::Kind;
using testing::ElementsAre;

Model OpenSeed(const std::string& name) {
  return Must(OpenString(ReadFile("corpus/flax/" + name), {}, name));
}

std::vector<std::string> Listed(const Model& model) {
  std::vector<std::string> tensors;
  for (const Tensor& tensor : model.tensors())
    tensors.push_back(
        absl::StrCat(tensor, " ", absl::BytesToHexString(ReadBytes(tensor))));
  return tensors;
}

std::string Head(char tag, uint32_t number) {
  const std::string little = Pack<uint32_t>({number});
  return tag + std::string(little.rbegin(), little.rend());
}

std::string Text(const std::string& text) {
  return Head('\xDB', static_cast<uint32_t>(text.size())) + text;
}

std::string Flat(const std::string& bytes) {
  const auto size = static_cast<uint32_t>(bytes.size());
  const std::string body = "\x93\x91" + Head('\xCE', size) + Text("uint8") +
                           Head('\xC6', size) + bytes;
  return Head('\xC9', static_cast<uint32_t>(body.size())) + "\1" + body;
}

TEST(MsgpackTest, ReadsEveryFormOfHead) {
  const struct {
    std::string_view hex;
    Kind kind;
    int64_t number;
  } cases[] = {
      {"7f", Kind::kUnsigned, 127},
      {"cd0102", Kind::kUnsigned, 258},
      {"cfffffffffffffffff", Kind::kUnsigned, -1},
      {"d07f", Kind::kUnsigned, 127},
      {"d080", Kind::kNegative, -128},
      {"d2fffffffe", Kind::kNegative, -2},
      {"d38000000000000000", Kind::kNegative, INT64_MIN},
      {"e0", Kind::kNegative, -32},
      {"c2", Kind::kBool, 0},
      {"ca3f800000", Kind::kFloat, 0x3FF0000000000000},
      {"8f", Kind::kMap, 15},
      {"df00010000", Kind::kMap, 65536},
      {"dc0100", Kind::kList, 256},
      {"bf", Kind::kString, 31},
      {"da0100", Kind::kString, 256},
      {"c600000001", Kind::kBytes, 1},
      {"d401", Kind::kExtension, 1},
      {"d801", Kind::kExtension, 16},
      {"c8010001", Kind::kExtension, 256},
  };
  for (const auto& c : cases) {
    std::string bytes;
    ASSERT_TRUE(absl::HexStringToBytes(c.hex, &bytes));
    Cursor in(AsBytes(bytes));
    const flax::Token token = Must(flax::ReadToken(in));
    EXPECT_TRUE(in.at_end()) << c.hex;
    EXPECT_EQ(token.kind, c.kind) << c.hex;
    EXPECT_EQ(static_cast<int64_t>(token.number), c.number) << c.hex;
  }
}

TEST(FlaxTest, NamesArraysByTheirPaths) {
  EXPECT_THAT(Listed(OpenSeed("ok.parameters.msgpack")),
              ElementsAre("\"dense.kernel\" U8 [2, 2] 01020304",
                          "\"dense.bias\" BF16 [2] 01020304"));
  EXPECT_THAT(
      Listed(OpenSeed("ok.integer_keys.msgpack")),
      ElementsAre("\"1\" U8 [2, 2] 01020304", "\"-1\" U8 [2, 2] 01020304"));
  EXPECT_THAT(Listed(OpenSeed("ok.bare.msgpack")),
              ElementsAre("\"tensor\" U8 [5] 0102030405"));
  EXPECT_THAT(Listed(OpenSeed("ok.shards.index.json")),
              ElementsAre("\"a.w\" U8 [2, 2] 01020304",
                          "\"b/c.w\" U8 [2, 2] 01020304"));
}

TEST(FlaxTest, JoinsChunksOnlyWhereFlaxDoes) {
  EXPECT_THAT(Listed(OpenSeed("ok.chunked.msgpack")),
              ElementsAre("\"big\" U8 [2, 3] 010203040102"));
  EXPECT_THAT(Listed(OpenSeed("ok.lists.msgpack")),
              testing::Contains("\"2.chunks.2\" U8 [2] 0102"));
}

TEST(FlaxTest, PlainValuesAreMetadata) {
  const Model model = OpenSeed("ok.values.msgpack");
  EXPECT_THAT(Listed(model), ElementsAre("\"step\" I32 [] 01020304"));
  const Value::Map metadata = model.metadata(11);
  ASSERT_EQ(metadata.size(), 2);
  EXPECT_EQ(ToJson(metadata[1].second),
            R"({"length":12,"first":[null,true,-1,256,-128,1,1.0,1.0,)"
            R"("<bytes>",[],[1.0,1.0]]})");
}

// Some first bytes are pickle opcodes, and a long value can hide the arrays
// from the first bytes.
TEST(FlaxTest, IsFoundUnderAnyName) {
  for (int count = 1; count <= 14; ++count) {
    std::string bytes = static_cast<char>(0x81 + count) +
                        std::string(
                            "\xA6"
                            "config") +
                        Text(std::string(9000, ' '));
    for (int i = 0; i < count; ++i) bytes += Text(absl::StrCat(i)) + Flat("ab");
    const FileReport report = CheckString(bytes, {}, "checkpoint_100");
    EXPECT_EQ(report.format, "flax") << count;
    EXPECT_THAT(RuleIds(report), testing::IsEmpty()) << count;
  }
}

TEST(FlaxTest, IsNotSkippedWhereFlaxWouldReadOn) {
  const std::string losses = Head('\xDD', 200'000) + std::string(200'000, '\1');
  const struct {
    std::string bytes;
    std::string_view format;
    Verdict verdict;
  } cases[] = {
      {"\x81\xA1w" + Text("//GDAPlaceholder:../w"), "flax",
       Verdict::kUnchecked},
      {"\x81\xA1w\xC7\3\1\x93\x91\xFF", "flax", Verdict::kInvalid},
      {"\x82\xA1l" + losses + "\xA1w" + Flat("ab"), "flax", Verdict::kOk},
      {losses, "unknown", Verdict::kUnchecked},
  };
  for (const auto& c : cases) {
    const FileReport report = CheckString(c.bytes, {}, "checkpoint_1");
    EXPECT_EQ(report.format, c.format);
    EXPECT_EQ(report.verdict, c.verdict);
  }
}

RC_GTEST_PROP(FlaxProperty, ChunksReadAsTheirBytesEndToEnd,
              (const std::vector<std::string>& later,
               const std::string& first)) {
  std::string whole = first;
  std::string chunks = Head('\xDF', static_cast<uint32_t>(later.size() + 1)) +
                       Text("0") + Flat(first);
  for (size_t i = 0; i < later.size(); ++i) {
    whole += later[i];
    chunks += Text(absl::StrCat(i + 1)) + Flat(later[i]);
  }
  const std::string file = "\x83" + Text("__msgpack_chunked_array__") + "\xC3" +
                           Text("shape") + "\x81" + Text("0") +
                           Head('\xCE', static_cast<uint32_t>(whole.size())) +
                           Text("chunks") + chunks;
  RC_ASSERT(ReadBytes(Must(OpenString(file)).tensors()[0]) == whole);
  const size_t cut = *rc::gen::inRange<size_t>(1, file.size());
  RC_ASSERT(CheckString(file.substr(0, cut), {}, "a.msgpack").verdict ==
            Verdict::kInvalid);
}

}  // namespace
}  // namespace tensorgate::test
