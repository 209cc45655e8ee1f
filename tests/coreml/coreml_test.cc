// The corpus test holds each seed to its verdict. These hold the tensors to
// their names and values, and the files of a package to each other.
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tests/onnx/proto_builder.h"
#include "tests/support/support.h"

namespace tensorgate::proto {
namespace {

using test::Must;
using test::Pack;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;
using std::string_literals::operator""s;

std::string SeedBytes(std::string_view prefix) {
  return test::Seeds(prefix).front().bytes;
}

std::map<std::string, std::string> ContentsOf(const std::string& bytes) {
  return test::Contents(Must(test::OpenString(bytes, {}, "a.mlmodel")));
}

std::string Entry(int field, const std::string& key, const std::string& value) {
  return Len(field, Len(1, key) + Len(2, value));
}

std::string VectorType(int code, size_t size) {
  const std::string dimension = Len(3, Len(1, Int(1, size)));
  return Len(2, Len(1, Int(1, code) + Int(2, 1) + dimension));
}

// An ML program with the one constant "w".
std::string Program(const std::string& value) {
  const std::string operation =
      Len(1, "const") + Len(3, Len(1, "w")) + Entry(5, "val", value);
  return Int(1, 7) +
         Len(502, Entry(2, "main", Entry(3, "CoreML6", Len(3, operation))));
}

std::string Immediate(int field, const std::string& values) {
  return Len(3, Len(1, Len(field, values)));
}

std::string Blob(const std::string& path) {
  return Len(5, Len(1, path) + Int(2, 64));
}

// One record of one U8, under a header that claims `count`.
std::string WeightFile(uint32_t count) {
  return Pack<uint32_t>({count, 2}) + std::string(56, '\0') +
         Pack<uint32_t>({0xDEADBEEF, 3}) + Pack<uint64_t>({1, 128, 0}) +
         std::string(32, '\0') + "\7";
}

void WritePackage(const test::TempFolder& folder, uint32_t count = 1) {
  folder.Write("a.mlpackage/Manifest.json", R"({
      "fileFormatVersion": "1.0.0", "rootModelIdentifier": "m",
      "itemInfoEntries": {"m": {"path": "a.mlmodel", "name": "", "author": "",
                                "description": ""}}})");
  folder.Write("a.mlpackage/Data/a.mlmodel",
               Program(VectorType(31, 1) + Blob("@model_path/weight.bin")));
  folder.Write("a.mlpackage/Data/weight.bin", WeightFile(count));
}

TEST(CoreMlTest, ReadsValues) {
  const struct {
    std::string seed;
    std::string name;
    std::string want;
  } cases[] = {
      {"ok.immediates", "one", "F32 [] " + Pack<float>({0})},
      {"ok.immediates", "ints", "I32 [2] " + Pack<int32_t>({1, -1})},
      {"ok.immediates", "shorts", "I16 [2] " + Pack<int16_t>({1, -2})},
      {"ok.immediates", "flags", "BOOL [3] \0\1\1"s},
      {"ok.immediates", "halves", "F16 [2] \0\x3c\0\x40"s},
      {"ok.immediates", "nibbles", "I8 [3] " + Pack<int8_t>({-1, -8, 7})},
      {"ok.immediates", "empty", "F32 [0] "},
      {"ok.immediates", "inner", "I32 [2] " + Pack<int32_t>({1, -1})},
      {"ok.blobs", "a", "F16 [2] \0\x3c\0\x40"s},
      {"ok.blobs", "b", "U8 [3] \1\2\7"},
      {"ok.network", "conv/weights",
       "F32 [3, 2, 1, 1] " + Pack<float>({0, 1, 2, 3, 4, 5})},
      {"ok.network", "if/ifBranch/constant_out",
       "F32 [1, 2] " + Pack<float>({0, 1})},
      {"coreml-compressed.table", "dense/weights", "U8 [2, 3] \0\1\2\3\3\2"s},
  };
  for (const auto& c : cases)
    EXPECT_EQ(ContentsOf(SeedBytes(c.seed))[c.name], c.want) << c.name;
}

TEST(CoreMlTest, NamesTensorsByTheirPlace) {
  EXPECT_THAT(ContentsOf(SeedBytes("ok.functions")),
              ElementsAre(Key("a/one"), Key("b/one")));
  EXPECT_THAT(ContentsOf(SeedBytes("ok.pipeline")),
              ElementsAre(Key("models.1/offset"), Key("models.1/weights.0"),
                          Key("scale/scaleValue"), Key("scale/shiftValue")));
  EXPECT_THAT(ContentsOf(SeedBytes("ok.listed_float")),
              ElementsAre(Key("list/list/values.1")));
  EXPECT_THAT(ContentsOf(SeedBytes("protobuf-limit.deep")),
              ElementsAre(Key("one")));
  EXPECT_THAT(ContentsOf(SeedBytes("coreml-compressed.palette")),
              ElementsAre(Key("v/val"), Key("w/lut"), Key("w/shape")));
}

TEST(CoreMlTest, TakesTheLastMemberOfAOneof) {
  const std::string type = VectorType(31, 1);
  const std::string inside = Immediate(7, Len(1, "a"));
  const std::string outside = Blob("/w.bin");
  EXPECT_THAT(ContentsOf(Program(type + outside + inside)),
              ElementsAre(Pair("w", "U8 [1] a")));
  EXPECT_THAT(
      test::RuleIds(test::CheckString(Program(type + inside + outside))),
      ElementsAre("unsafe-path"));
}

TEST(CoreMlTest, ListsWhatItCannotRead) {
  const Model model = Must(test::OpenString(SeedBytes("coreml-unread.trees")));
  EXPECT_EQ(test::RuleId(Must(model.Find("treeEnsemble")).readable()),
            "coreml-unread");
}

TEST(CoreMlTest, AdmitsAClassOrAnOperatorByName) {
  const OpenOptions options = {
      .allow_globals = {"coreml.Mine", "mil.placeholder"}};
  for (const char* seed :
       {"coreml-custom-class.layer", "coreml-custom-class.operation",
        "coreml-operator"}) {
    EXPECT_THAT(test::RuleIds(test::CheckString(SeedBytes(seed), options)),
                ElementsAre("pickle-admitted"))
        << seed;
  }
}

TEST(CoreMlTest, DescribesTheModel) {
  EXPECT_THAT(
      ToJson(Must(test::OpenString(SeedBytes("ok.immediates"))).metadata()),
      HasSubstr(R"({"name":"x","type":"multiArray","dtype":"F32",)"
                R"("shape":[1,4]})"));
}

TEST(CoreMlTest, LeavesOnnxWithTheNumberOfAKindToOnnx) {
  const std::string graph = Len(7, Len(2, "g"));
  for (const std::string& rest : {Len(500, "") + graph, graph + Len(500, "")})
    EXPECT_EQ(test::CheckString(Int(1, 7) + Len(2, "p") + rest).format, "onnx");
}

TEST(CoreMlPackageTest, OpensByItsFolder) {
  const test::TempFolder folder;
  WritePackage(folder);
  EXPECT_THAT(test::Contents(Must(Open(folder / "a.mlpackage"))),
              ElementsAre(Pair("w", "U8 [1] \7")));
}

// 640 starts like a pickle of protocol 2, 376 like zlib, and 93 like LZMA.
TEST(CoreMlPackageTest, CoversItsWeightsWhateverTheirCount) {
  for (const uint32_t count : {1, 93, 376, 640, 65536 + 93}) {
    const test::TempFolder folder;
    WritePackage(folder, count);
    folder.Write("Manifest.json", R"({"name": "an application"})");
    const Report report = Check(folder / "");
    EXPECT_EQ(report.files.size(), 2) << count;
    for (const FileReport& file : report.files)
      EXPECT_THAT(test::RuleIds(file), ElementsAre()) << count;
  }
}

Verdict VerdictWithWeights(const std::string& weights,
                           const std::string& name = "weight.bin") {
  const test::TempFolder folder;
  folder.Write("a.mlmodel",
               Program(VectorType(31, 1) + Blob("@model_path/" + name)));
  folder.Write(name, weights);
  return Check(folder / "").verdict();
}

TEST(CoreMlPackageTest, PassesLzmaOnlyIfEveryStreamIsEmpty) {
  const struct {
    std::string_view name;
    size_t offset;
    char byte;
  } cases[] = {
      {"a size in the first stream", 8, 1},
      {"a second stream of xz", 18, '\xFD'},
      {"a second stream of lzip", 18, 'L'},
      {"a size in the second stream", 23, 1},
      {"a size in the third stream", 41, 1},
  };
  for (const auto& c : cases) {
    std::string weights = WeightFile(93);
    weights[c.offset] = c.byte;
    EXPECT_NE(VerdictWithWeights(weights), Verdict::kOk) << c.name;
  }
}

// Sets two spare bytes of the record so that the first block has a TAR checksum
// of zero, in a field that is blank.
std::string WithTarChecksum(std::string weights) {
  int sum = 8 * ' ';
  for (size_t i = 0; i < 512; ++i) sum += static_cast<int8_t>(weights[i]);
  weights[100] = static_cast<char>(-sum / 2);
  weights[101] = static_cast<char>(sum / 2 - sum);
  return weights;
}

TEST(CoreMlPackageTest, PassesATarChecksumOnlyIfTheArchiveHoldsNothing) {
  for (const uint32_t count : {1, 93}) {
    const std::string zeros = WeightFile(count) + std::string(1024, '\0');
    const std::string empty = WithTarChecksum(zeros);
    EXPECT_EQ(VerdictWithWeights(empty), Verdict::kOk) << count;
    EXPECT_NE(VerdictWithWeights(empty, "weight.tar"), Verdict::kOk);
    const std::string block = empty.substr(0, 512);
    EXPECT_NE(VerdictWithWeights(block + block), Verdict::kOk);
    // These are the size, the type and the prefix of the name.
    for (const size_t field : {124, 156, 345}) {
      std::string weights = zeros;
      weights[field] = '2';
      EXPECT_NE(VerdictWithWeights(WithTarChecksum(weights)), Verdict::kOk)
          << field;
    }
  }
}

TEST(CoreMlPackageTest, DoesNotCoverAnotherFormatBehindItsWeights) {
  const test::TempFolder folder;
  WritePackage(folder);
  std::string weights = WeightFile(1);
  weights.resize(512);
  folder.Write("a.mlpackage/Data/weight.bin", weights + "\x89HDF\r\n\x1A\n");
  EXPECT_THAT(Check(folder / "").files,
              testing::Contains(testing::Field(&FileReport::format, "hdf5")));
}

RC_GTEST_PROP(CoreMlTest, UnpacksWhatWasPacked, ()) {
  const auto [code, bits] = *rc::gen::element(
      std::pair(37, 1), std::pair(36, 2), std::pair(39, 3), std::pair(38, 6));
  // Enough elements for several batches.
  std::string values(*rc::gen::inRange<size_t>(1, 100) * 101, '\0');
  uint32_t state = *rc::gen::arbitrary<uint32_t>();
  std::string packed((values.size() * bits + 7) / 8, '\0');
  for (size_t bit = 0; bit < values.size() * bits; ++bit) {
    state = state * 1664525 + 1013904223;
    values[bit / bits] |= static_cast<char>(state >> 31 << (bit % bits));
    packed[bit / 8] |= static_cast<char>(state >> 31 << (bit % 8));
  }
  const std::string value =
      VectorType(code, values.size()) + Immediate(7, Len(1, packed));
  RC_ASSERT(ContentsOf(Program(value))["w"] ==
            absl::StrCat("U8 [", values.size(), "] ", values));
}

RC_GTEST_PROP(CoreMlTest, JoinsTheRepeatsOfAMessage,
              (const std::vector<std::vector<int64_t>>& stretches)) {
  std::vector<int64_t> all;
  std::string value = Immediate(5, "");
  for (const std::vector<int64_t>& stretch : stretches) {
    value += Immediate(5, Packed(1, stretch));
    all.insert(all.end(), stretch.begin(), stretch.end());
  }
  RC_PRE(!all.empty());
  RC_ASSERT(ContentsOf(Program(VectorType(24, all.size()) + value))["w"] ==
            absl::StrCat("I64 [", all.size(), "] ", Pack(all)));
}

}  // namespace
}  // namespace tensorgate::proto
