// The values and messages that TensorFlow's files give. The verdict of each
// seed is tested by //tests:corpus_test.
#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/scan_context.h"
#include "fuzz/bundle.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/protobuf/wire.h"
#include "parsers/tensorflow/bundle.h"
#include "parsers/tensorflow/crc.h"
#include "rapidcheck/gtest.h"
#include "tests/support/support.h"
#include "validators/tensorflow/operators.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Len(uint32_t number, std::string_view body) {
  std::string field;
  protobuf::AppendFieldHead({number, protobuf::WireType::kLength, body.size()},
                            field);
  return field.append(body);
}

std::string Int(uint32_t number, uint64_t value) {
  std::string field;
  protobuf::AppendFieldHead({number, protobuf::WireType::kVarint, value},
                            field);
  return field;
}

std::string Node(std::string_view op, std::string_view key = "",
                 std::string_view value = "") {
  return Len(1, "n") + Len(2, op) +
         (key.empty() ? "" : Len(5, Len(1, key) + Len(2, value)));
}

Seed SeedNamed(std::string_view prefix) { return Seeds(prefix).front(); }

Model OpenSeed(std::string_view prefix) {
  const Seed seed = SeedNamed(prefix);
  return Must(OpenString(seed.bytes, {}, seed.name));
}

// Writes a seed's files into `folder`, the first as `name`.
void Unpack(std::string_view prefix, const TempFolder& folder,
            std::string_view name) {
  const Seed seed = SeedNamed(prefix);
  for (const auto& [sibling, bytes] : fuzz::FilesOfBundle(seed.bytes))
    folder.Write(sibling.empty() ? name : sibling, bytes);
}

std::vector<std::string> RulesOf(const Report& report) {
  std::vector<std::string> rules;
  for (const FileReport& file : report.files)
    std::ranges::copy(RuleIds(file), std::back_inserter(rules));
  return rules;
}

TEST(TensorFlowTest, ReadsValues) {
  const std::string four = Pack<float>({1, 2, 3, 4});
  const struct {
    std::string_view seed;
    std::string_view tensor;
    DType dtype;
    std::string bytes;
  } cases[] = {
      {"ok.constants", "raw", DType::kF32, four},
      {"ok.constants", "f/raw", DType::kF32, four},
      {"ok.constants", "packed", DType::kF32, four},
      {"ok.constants", "tagged", DType::kF32, Pack<float>({1})},
      {"ok.constants", "filled", DType::kF32, Pack<float>({1, 2, 2, 2})},
      {"ok.constants", "zeros", DType::kF32, std::string(6000, '\0')},
      {"ok.constants", "empty", DType::kF32, ""},
      {"ok.constants", "ints", DType::kI32, Pack<int32_t>({-1, 300, 7})},
      {"ok.constants", "bools", DType::kBool, Pack<uint8_t>({0, 1, 1})},
      {"ok.constants", "halves", DType::kF16, Pack<uint16_t>({0x3C00, 0x3C00})},
      {"ok.constants", "complex", DType::kC64, Pack<float>({1, 2, 1, 2})},
      {"ok.constants", "eighths", DType::kF8E4M3, "\1\2\2"},
      {"ok.constants", "other/t", DType::kF32, Pack<float>({0})},
      {"ok.saved_model", "w", DType::kF32, four},
      {"ok.saved_model", "meta_graphs/1/c", DType::kF32, four},
      {"ok.shards", "w", DType::kF32, four},
      {"ok.two_blocks", "b", DType::kF32, Pack<float>({3, 4})},
      {"ok.snappy", "kkkkkkkkkkkkkkkkkkkkkkkk", DType::kF32, four},
      {"ok.partitioned", "w\xFF", DType::kF32, Pack<float>({1, 3, 2, 4})},
      {"ok.big_endian", "w", DType::kF32,
       Pack<uint32_t>({0x803F, 0x40, 0x4040, 0x8040})},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(absl::StrCat(c.seed, " ", c.tensor));
    const Model model = OpenSeed(c.seed);
    const auto tensor =
        std::ranges::find(model.tensors(), c.tensor, &Tensor::name);
    ASSERT_NE(tensor, model.tensors().end());
    EXPECT_EQ(tensor->dtype(), c.dtype);
    EXPECT_EQ(ReadBytes(*tensor), c.bytes);
  }
}

RC_GTEST_PROP(MaskedCrcTest, EqualsAbseilsInAnyPieces,
              (const std::vector<std::string>& pieces)) {
  tensorflow::MaskedCrc crc;
  std::string whole;
  for (std::string piece : pieces) {
    // Only a long piece is cut into lanes.
    for (int twice = *rc::gen::inRange(0, 7); twice > 0; --twice)
      piece += std::string(piece.rbegin(), piece.rend()) + "x";
    crc.Add(AsBytes(piece));
    whole += piece;
  }
  RC_ASSERT(std::rotl(crc.value() - 0xA282EAD8U, 15) ==
            static_cast<uint32_t>(absl::ComputeCrc32c(whole)));
}

TEST(TensorFlowTest, AWholeReadVerifiesTheCrc) {
  EXPECT_EQ(RuleId(OpenSeed("bad-crc.data").tensors()[0].Read().status()),
            "bad-crc");
}

TEST(TensorFlowTest, DescribesTheModel) {
  EXPECT_THAT(ToJson(OpenSeed("ok.saved_model").metadata()),
              HasSubstr(R"("tags":["serve"],"signatures":{"serving_default":)"
                        R"({"inputs":{"in0":{"type":"F32","shape":[null,2]})"));
  EXPECT_EQ(ToJson(OpenSeed("tensorflow-strings.words").metadata()),
            R"({"shards":1,"string_tensors":[{"name":"words","shape":[3]}]})");
}

TEST(TensorFlowTest, SaysWhyAnOperatorIsRefused) {
  const struct {
    std::string_view seed;
    std::string_view op;
    std::string_view why;
  } cases[] = {
      {"python.", "PyFunc", "can reach beyond the graph"},
      {"custom", "Addons>Gelu", "not one of TensorFlow's own"},
      {"print_to_file", "PrintV2", "file://log"},
      {"second_caller", "SaveV2", "of the function \"save_all\" writes to"},
      {"result_saves", "SaveV2", "whenever another result is computed"},
      {"signature_restores", "RestoreV2", "not its caller's checkpoint"},
      {"asset_reassigned", "InitializeTableFromTextFileV2", "can overwrite"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.seed);
    const Seed seed = SeedNamed(absl::StrCat("tensorflow-operator.", c.seed));
    const FileReport report = CheckString(seed.bytes, {}, seed.name);
    ASSERT_FALSE(report.findings.empty());
    EXPECT_THAT(report.findings[0].message, HasSubstr(c.why));
    EXPECT_THAT(report.findings[0].globals,
                ElementsAre(absl::StrCat("tf.raw_ops.", c.op)));

    OpenOptions options;
    for (const Finding& finding : report.findings)
      options.allow_globals.push_back(finding.globals.at(0));
    EXPECT_EQ(CheckString(seed.bytes, options, seed.name).verdict,
              Verdict::kOk);
  }
}

TEST(TensorFlowTest, JudgesANodeThatStandsAlone) {
  const struct {
    std::string node;
    std::vector<std::string> rules;
  } cases[] = {
      {Node("AddV2"), {}},
      {Node("PrintV2", "output_stream", Len(2, "stderr")), {}},
      {Node("PrintV2", "output_stream", Len(2, "file://a")),
       {"tensorflow-operator"}},
      {Node("RestoreV2"), {"tensorflow-operator"}},
      {Node("If", "then_branch", Len(10, Len(1, "ReadFile"))),
       {"tensorflow-operator"}},
      {Node("AddV2", "T", "") + Node("AddV2", "T", ""), {"duplicate-name"}},
      {Node("AddV2") + "\x2A\x09", {"truncated"}},
  };
  for (const auto& c : cases) {
    const OpenOptions options;
    Budget budget(options.limits);
    Findings findings;
    CheckNodeDef(AsBytes(c.node), 100, {options, budget, findings});
    EXPECT_EQ(RuleIds({.findings = findings.list()}), c.rules)
        << absl::CHexEscape(c.node);
  }
}

TEST(TensorFlowTest, EncodesTheKeyOfASlice) {
  const struct {
    tensorflow::Extent extent;
    std::string_view hex;
  } cases[] = {
      {{0, -1}, "807f"},
      {{63, 64}, "bfc040"},
      {{8191, 8192}, "dfffe02000"},
      {{0, INT64_MAX}, "80ffc07fffffffffffffff"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(absl::BytesToHexString(tensorflow::SliceKey("w", {c.extent})),
              absl::StrCat("007700010101", c.hex));
  }
}

TEST(TensorFlowTest, SideFilesRaiseNoAlarm) {
  const TempFolder folder;
  Unpack("ok.asset_in_variable", folder, "saved_model.pb");
  folder.Write("fingerprint.pb", Int(1, UINT64_MAX) + Int(2, 7));
  folder.Write("tfhub_module.pb", Int(1, 3));
  folder.Write("checkpoint", "model_checkpoint_path: \"ckpt-1\"\n");
  EXPECT_THAT(RulesOf(Check(folder / "")), IsEmpty());
  EXPECT_EQ(Must(Open(folder / "")).tensors().size(), 1);
}

TEST(TensorFlowTest, AShardWithoutItsIndexIsReported) {
  for (const std::string& data :
       {std::string("\1\2\3\4"), std::string(4, '\0')}) {
    const TempFolder folder;
    Unpack("ok.constants", folder, "frozen.pb");
    folder.Write("ckpt.data-00000-of-00001", data);
    EXPECT_THAT(RulesOf(Check(folder / "")),
                ElementsAre(data[0] != 0 ? "tensorflow-shard" : "zero-filled"));
  }
}

TEST(TensorFlowTest, AnAssetCannotLinkOutOfTheFolder) {
  const TempFolder folder;
  const TempFolder outside;
  Unpack("ok.asset_in_constant", folder, "saved_model.pb");
  std::filesystem::remove(folder / "assets/vocab.txt");
  folder.Link("assets/vocab.txt", outside.Write("private.txt", "a\n"));
  EXPECT_THAT(RulesOf(Check(folder / "saved_model.pb")),
              ElementsAre("link-escapes"));
}

// The length of the safetensors header reads as a field of 0x50 bytes, which
// ends in the header's padding.
TEST(TensorFlowTest, AFileOfAnotherFormatIsReadAsAGraphToo) {
  const std::string graph = Len(1, Node("PyFunc"));
  std::string header =
      absl::StrCat(R"({"w":{"dtype":"U8","shape":[)", graph.size(),
                   R"(],"data_offsets":[0,)", graph.size(), "]}}");
  // In the padding, two spaces are a field with a number.
  header.resize(0x507A, ' ');
  const std::string file = SafetensorsFile(header, graph);
  EXPECT_EQ(CheckString(file, {}, "model.safetensors").verdict, Verdict::kOk);
  EXPECT_EQ(CheckString(file, {}, "model.pb").verdict, Verdict::kUnsafe);
}

RC_GTEST_PROP(TensorFlowTest, AShortListRepeatsItsLastValue,
              (const std::vector<int64_t>& listed, uint16_t missing)) {
  std::vector<int64_t> want = listed;
  want.resize(listed.size() + missing % 2000,
              listed.empty() ? 0 : listed.back());
  std::string tensor = Int(1, 9) + Len(2, Len(2, Int(1, want.size())));
  for (const int64_t value : listed) tensor += Int(10, value);
  const Model model =
      Must(OpenString(Len(1, Node("Const", "value", Len(8, tensor)))));
  RC_ASSERT(ReadValues<int64_t>(model.tensors()[0], DType::kI64) == want);
}

RC_GTEST_PROP(TensorFlowTest, NoDamageToACheckpointPasses, ()) {
  Seed seed = SeedNamed("ok.object_graph");
  const auto files = fuzz::FilesOfBundle(seed.bytes);
  const std::string_view file = files[*rc::gen::inRange(0, 2)].second;
  // TensorFlow ignores the zeros before the footer's magic, and so do we.
  const size_t size = file.size() - (file == files[0].second ? 44 : 0);
  seed.bytes[file.data() - seed.bytes.data() +
             *rc::gen::inRange<size_t>(0, size)] ^=
      static_cast<char>(1 << *rc::gen::inRange(0, 8));
  RC_ASSERT(CheckString(seed.bytes, {}, seed.name).verdict != Verdict::kOk);
}

}  // namespace
}  // namespace tensorgate::test
