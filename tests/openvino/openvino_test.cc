#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/source.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/openvino/element_type.h"
#include "parsers/openvino/network.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Const(std::string_view type, std::string_view shape,
                  uint64_t offset, uint64_t size, int id = 0) {
  return absl::StrFormat(
      R"(<layer id="%d" name="w" type="Const" version="opset1">)"
      R"(<data element_type="%s" shape="%s" offset="%d" size="%d"/></layer>)",
      id, type, shape, offset, size);
}

std::string Net(std::string_view layers, std::string_view rest = "") {
  return absl::StrCat(R"(<net name="m" version="11"><layers>)", layers,
                      "</layers>", rest, "</net>");
}

std::string Bundle(std::string_view xml, std::string_view weights) {
  return absl::StrCat(xml, "\n@@file model.bin@@\n", weights);
}

Model OpenIr(std::string_view xml, std::string_view weights) {
  return Must(OpenString(Bundle(xml, weights), {}, "model.xml"));
}

// The packed bytes are those that OpenVINO 2026.5 writes for the values.
TEST(OpenVinoTest, ReadsEachPacking) {
  const struct {
    std::string_view type;
    std::string_view bytes;
    DType dtype;
    std::vector<float> values;
  } cases[] = {
      {"u1", "\xB1\x80", DType::kU8, {1, 0, 1, 1, 0, 0, 0, 1, 1}},
      {"u2", "\x39\x01", DType::kU2, {1, 2, 3, 0, 1}},
      {"u3", "\xD1\x10\x69\x01", DType::kU8, {1, 2, 3, 0, 1, 2, 2, 3, 1}},
      {"u4", "\x21\xF3\x01", DType::kU4, {1, 2, 3, 15, 1}},
      {"i4", "\x21\xF3", DType::kI4, {1, 2, 3, -1}},
      {"u6", "\x81\x30\x04", DType::kU8, {1, 2, 3, 1}},
      {"f4e2m1", "\x42\x05", DType::kF4, {1, 2, 3, 0}},
      {"nf4", "\x70\x0F", DType::kF32, {-1, 0, 1}},
      {"FP16", "\x80\x3F", DType::kF16, {1.875}},
  };
  for (const auto& c : cases) {
    const Model model = OpenIr(
        Net(Const(c.type, absl::StrCat(c.values.size()), 2, c.bytes.size())),
        absl::StrCat("..", c.bytes));
    const Tensor tensor = Must(model.Find("w"));
    EXPECT_EQ(tensor.dtype(), c.dtype) << c.type;
    EXPECT_EQ(ReadValues<float>(tensor, DType::kF32), c.values) << c.type;
  }
}

TEST(OpenVinoTest, HoldsRangesAgainstShapeAndFile) {
  const struct {
    std::string_view name;
    std::string layer;
    size_t file_size;
    std::vector<std::string> want;
  } cases[] = {
      {"exact", Const("f32", "2, 2", 4, 16), 20, {}},
      {"file too short", Const("f32", "2, 2", 4, 16), 19, {"truncated"}},
      {"size too small", Const("f32", "2,2", 0, 15), 16, {"byte-length"}},
      {"size too large", Const("f32", "2,2", 0, 17), 17, {"byte-length"}},
      {"empty", Const("f32", "0", 0, 1), 1, {}},
      {"padding", Const("u8", "", 63, 1), 64, {}},
      {"gap", Const("u8", "", 64, 1), 65, {"unaccounted-bytes"}},
      {"tail", Const("u8", "", 0, 1), 65, {"unaccounted-bytes"}},
      {"last offset", Const("u8", "", INT64_MAX, 1), 1, {"truncated"}},
      {"wraps", Const("u8", "", UINT64_MAX, 1), 1, {"openvino-structure"}},
  };
  for (const auto& c : cases) {
    const std::string files =
        Bundle(Net(c.layer), std::string(c.file_size, 'x'));
    EXPECT_EQ(RuleIds(CheckString(files, {}, "model.xml")), c.want) << c.name;
  }
}

TEST(OpenVinoTest, ListsACopyOnceAndRenamesAnotherArray) {
  const Model model =
      OpenIr(Net(Const("u8", "1", 0, 1) + Const("u8", "1", 0, 1, 1) +
                 Const("u8", "1", 1, 1, 2)),
             "ab");
  ASSERT_EQ(model.tensors().size(), 2);
  EXPECT_EQ(ReadBytes(Must(model.Find("w"))), "a");
  EXPECT_EQ(ReadBytes(Must(model.Find("w#2"))), "b");
}

TEST(OpenVinoTest, GivesMeanImagesAndMetadata) {
  const Model model =
      OpenIr(Net(R"(<layer id="0" name="x" type="Parameter" version="opset1">)"
                 R"(<data shape="1,1,1,2" element_type="u8"/></layer>)",
                 R"(<pre-process><channel><mean offset="0" size="2"/>)"
                 R"(</channel></pre-process><rt_info><a><b value="1&#10;"/>)"
                 R"(<info name="c d" value="2"/></a></rt_info>)"),
             "ab");
  const Tensor mean = Must(model.Find("pre-process/mean/0"));
  EXPECT_THAT(mean.shape(), ElementsAre(1, 1, 2));
  EXPECT_EQ(ReadBytes(mean), "ab");
  EXPECT_EQ(ToJson(model.metadata()),
            R"({"name":"m","ir_version":11,)"
            R"("inputs":[{"name":"x","type":"u8","shape":"1,1,1,2"}],)"
            R"("opsets":{"opset1":1},"layers":{"Parameter":1},)"
            R"("rt_info":{"a/b":"1\n","a/c d":"2"}})");
}

TEST(OpenVinoTest, AnErrorNamesItsPlace) {
  const std::string xml = "\n" + Net(Const("f32", "2", 0, 4));
  EXPECT_THAT(
      OpenString(Bundle(xml, "abcd"), {}, "model.xml").status().message(),
      HasSubstr(
          absl::StrCat("byte ", xml.find("<layer "),
                       R"(: tensor "w": expected 8 data bytes for f32 [2])")));
}

TEST(OpenVinoTest, ChargesExpatsMemoryAndGivesItBack) {
  const std::string xml = Net("", "<!--" + std::string(1 << 20, 'x') + "-->");
  const MemorySource source(AsBytes(xml));
  Arena arena;
  Budget tight({.max_memory_bytes = 1 << 19});
  EXPECT_EQ(RuleId(openvino::ParseNetwork(source, arena, tight).status()),
            "over-limit");
  Budget ample({});
  Must(openvino::ParseNetwork(source, arena, ample));
  EXPECT_LT(ample.used(), 32 << 10);
}

TEST(OpenVinoTest, AFolderSkipsOtherXmlAndNoIr) {
  const std::string good = Net(Const("u8", "5000", 0, 5000));
  const struct {
    std::string_view name;
    std::string xml;
    Verdict want;
  } cases[] = {
      {"ordinary", good, Verdict::kOk},
      {"like a web page", Net(Const("u8", "5000", 0, 5000), "<body/>"),
       Verdict::kOk},
      {"long comment", "<!--" + std::string(9000, ' ') + "-->" + good,
       Verdict::kOk},
      {"cut", good.substr(0, 50), Verdict::kInvalid},
      {"behind text", std::string(9000, '#') + good, Verdict::kInvalid},
  };
  for (const auto& c : cases) {
    const TempFolder folder;
    folder.Write("openvino_model.xml", c.xml);
    folder.Write("openvino_model.bin", std::string(5000, '\0'));
    folder.Write("roads.xml", R"(<net version="1.9"/>)");
    folder.Write("README.md", "Starts with " + good);
    std::map<std::string, Verdict> verdicts;
    for (const FileReport& file : Check(folder / "").files)
      verdicts[std::filesystem::path(file.path).filename()] = file.verdict;
    EXPECT_EQ(verdicts.at("openvino_model.xml"), c.want) << c.name;
    EXPECT_EQ(verdicts.size(), c.want == Verdict::kOk ? 1 : 2) << c.name;
  }
}

TEST(OpenVinoTest, NeedsAnExtensionToBeSureOfItsWeights) {
  const std::string files = Bundle(Net(Const("f32", "2", 0, 8)), "abcdefgh");
  EXPECT_EQ(CheckString(files, {}, "model.ir").verdict, Verdict::kOk);
  EXPECT_EQ(CheckString(files, {}, "model").verdict, Verdict::kUnchecked);
}

RC_GTEST_PROP(OpenVinoProperty, UnpackingInvertsPackingInAnyPieces, ()) {
  const openvino::ElementType& type =
      *openvino::FindElementType(*rc::gen::element("u1", "u3", "u6"));
  const size_t count = *rc::gen::resize(100, rc::gen::inRange(1, 40'000));
  const size_t piece = *rc::gen::resize(100, rc::gen::inRange(1, 20'000));
  std::vector<uint8_t> values(count);
  std::vector<uint8_t> packed(type.StoredBytes(count).Saturated());
  for (size_t i = 0; i < count; ++i) {
    values[i] = (i * piece + i / 7) % (1 << type.bits);
    for (size_t bit = 0; bit < type.bits; ++bit) {
      const size_t at = i * type.bits + bit;
      packed[at / 8] |= (values[i] >> bit & 1)
                        << (type.bits == 1 ? 7 - at % 8 : at % 8);
    }
  }
  const MemorySource source(packed);
  const auto stream = openvino::Unpack(type, source, 0, count);
  std::vector<uint8_t> read(count);
  for (size_t at = 0; at < count; at += piece)
    Must(stream->Read({&read[at], std::min(piece, count - at)}));
  RC_ASSERT(read == values);
  RC_ASSERT(!stream->Read({read.data(), 1}).ok());
}

RC_GTEST_PROP(OpenVinoProperty, NoPrefixOfEitherFileIsOk, ()) {
  std::string files[] = {Net(Const("f32", "2", 0, 8)), "abcdefgh"};
  std::string& cut = files[*rc::gen::element(0, 1)];
  cut.resize(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, cut.size())));
  RC_ASSERT(CheckString(Bundle(files[0], files[1]), {}, "model.xml").verdict !=
            Verdict::kOk);
}

}  // namespace
}  // namespace tensorgate::test
