// The values in the seeds of tools/corpus/tflite_seeds.py. Their verdicts are
// tested by //tests:corpus_test.
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/source.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/flatbuffers/reader.h"
#include "parsers/tflite/sparse.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/support/support.h"
#include "validators/tflite/sparse.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Bytes(std::string_view seed) {
  return Seeds(absl::StrCat(seed, ".tflite")).front().bytes;
}

Model OpenSeed(std::string_view seed) { return Must(OpenString(Bytes(seed))); }

std::string MetadataOf(const Model& model, std::string_view key,
                       size_t max_list_items = SIZE_MAX) {
  for (const auto& [name, value] : model.metadata(max_list_items)) {
    if (name == key) return ToJson(value);
  }
  return "none";
}

TEST(TfLiteTest, ReadsValuesWhereverTheyAre) {
  const struct {
    std::string_view seed;
    std::vector<float> want;
  } cases[] = {
      {"ok.plain", {1, 2}},
      {"ok.behind", {1, 2}},
      {"ok.padded_data", {1, 2}},
      {"ok.external", {3, 4}},
      {"ok.labels", {1, 2}},
      {"unscanned-bytes.labels", {1, 2}},
      {"ok.empty", {}},
      {"ok.sparse_rows", {0, 0, 1, 2, 0, 0}},
      {"ok.sparse_columns", {0, 0, 2, 1, 0, 0}},
      {"ok.sparse_blocks", {0, 0, 0, 0, 0, 0, 1, 2}},
      {"ok.sparse_tall_blocks", {0, 0, 0, 0, 0, 1, 0, 2}},
      {"ok.sparse_zeros", {0, 0, 0, 0, 0, 0}},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(ReadValues<float>(OpenSeed(c.seed).tensors()[0], DType::kF32),
              c.want)
        << c.seed;
  }
}

TEST(TfLiteTest, KeepsQuantizedTypesAsStored) {
  const Model model = OpenSeed("ok.int4");
  EXPECT_EQ(model.tensors()[0].dtype(), DType::kI4);
  EXPECT_EQ(ReadBytes(model.tensors()[0]), "\x21\x0f");
}

TEST(TfLiteTest, GivesEveryTensorItsOwnName) {
  const Model model = OpenSeed("ok.names");
  std::vector<std::string_view> names;
  for (const Tensor& tensor : model.tensors()) names.push_back(tensor.name());
  EXPECT_THAT(names,
              ElementsAre("w", "w#2", "w#3", "w#4", "subgraph0/tensor5"));
}

TEST(TfLiteTest, DescribesTheModel) {
  const struct {
    std::string_view seed, key, want;
  } cases[] = {
      {"ok.plain", "inputs", R"([{"name":"x","type":"F32","shape":[-1,2]}])"},
      {"ok.plain", "quantization", "none"},
      {"ok.while", "operators", R"({"ADD":1,"WHILE":2})"},
      {"ok.flex", "operators", R"({"FlexErf":1})"},
      {"ok.described", "signatures", R"(["serve"])"},
      {"ok.runtime_version", "metadata", R"({"min_runtime_version":"1.5.0"})"},
      {"ok.binary_metadata", "metadata",
       R"({"TFLITE_METADATA":{"bytes":300}})"},
      {"ok.labels", "associated_files", R"(["labels.txt"])"},
      {"ok.scale", "quantization", R"({"w":{"scale":[0.5],"zero_point":[3]}})"},
      {"ok.channel_scales", "quantization",
       R"({"w":{"scale":[0.5,0.25],"zero_point":[0],"axis":1}})"},
      {"ok.bias_scales", "quantization",
       R"({"w":{"scale":[0.5,0.25],"zero_point":[1,-1],"axis":0}})"},
      {"ok.blockwise", "quantization",
       R"({"w":{"scale_tensor":"scales","block_size":8,"axis":0}})"},
      {"unreadable-tensor.strings", "string_tensors", R"({"w":["a","bc"]})"},
  };
  for (const auto& c : cases)
    EXPECT_EQ(MetadataOf(OpenSeed(c.seed), c.key), c.want) << c.seed;
  EXPECT_THAT(MetadataOf(OpenSeed("ok.channel_scales"), "quantization", 1),
              HasSubstr(R"("scale":{"length":2,"first":[0.5]})"));
  EXPECT_THAT(MetadataOf(OpenSeed("ok.many_scales"), "quantization"),
              HasSubstr(R"("w#400":{"scale":{"length":900,"first":[]})"));
}

TEST(TfLiteTest, NamesTheCause) {
  const struct {
    std::string_view seed, want;
  } cases[] = {
      {"truncated.data", "Buffer.data"},
      {"truncated.options", "ReshapeOptions.new_shape"},
      {"unscanned-bytes.directory_size", "bytes were lost"},
      {"tflite-unknown.field", "field 9 of SubGraph"},
      {"tflite-index.input", "refers to tensor 2, out of 2 tensors"},
      {"tflite-index.while_without_options", "calls itself"},
      {"tflite-data.sparse_index", "an index outside its shape"},
      {"flatbuffer-structure.options_cycle", "nested too deeply"},
      {"tensorflow-operator.name_in_options", "ReadFile"},
      {"tensorflow-operator.node", "ReadFile"},
  };
  for (const auto& c : cases) {
    const FileReport report = CheckString(Bytes(c.seed));
    ASSERT_EQ(report.findings.size(), 1) << c.seed;
    EXPECT_THAT(report.findings[0].message, HasSubstr(c.want)) << c.seed;
  }
}

TEST(TfLiteTest, MetersSharedTables) {
  const FileReport report = CheckString(
      Bytes("raw.shared_tables"), {.limits = {.max_work_bytes = 1 << 20}});
  EXPECT_THAT(RuleIds(report), testing::Contains("over-limit"));
}

TEST(TfLiteTest, AdmitsAFlexOperatorByItsTensorFlowName) {
  EXPECT_EQ(CheckString(Bytes("tensorflow-operator.code"),
                        {.allow_globals = {"tf.raw_ops.ReadFile"}})
                .verdict,
            Verdict::kOk);
}

TEST(TfLiteTest, WarnsOfLabelsOnlyIfTorchHubWouldUnpickleThem) {
  const std::string bytes = Bytes("ok.labels_like_an_import");
  const auto warns = [&](std::string_view name) {
    return std::ranges::any_of(CheckString(bytes, {}, name).findings,
                               [](const Finding& finding) {
                                 return finding.rule->id == "resembles-pickle";
                               });
  };
  EXPECT_FALSE(warns("model.tflite"));
  EXPECT_TRUE(warns("model.pt"));
  EXPECT_TRUE(warns("model.bin"));
  EXPECT_EQ(CheckString(bytes, {}, "model.pt").verdict, Verdict::kUnchecked);
}

RC_GTEST_PROP(TfLiteTest, NoPartOfAModelIsOk, ()) {
  const std::string whole = Bytes(*rc::gen::element<std::string>(
      "ok.plain", "ok.described", "ok.behind", "ok.sparse_blocks", "ok.flex"));
  const size_t length = *rc::gen::inRange<size_t>(0, whole.size());
  RC_ASSERT(CheckString(whole.substr(0, length)).verdict != Verdict::kOk);
}

// A matrix is stored by rows or by columns, and read in pieces of any size.
RC_GTEST_PROP(TfLiteTest, ASparseMatrixReadsAsItsDenseForm, (bool by_rows)) {
  const int outer = *rc::gen::inRange(1, 12);
  const int inner = *rc::gen::inRange(1, 12);
  std::vector<uint16_t> dense(static_cast<size_t>(outer) * inner);
  std::vector<uint16_t> segments = {0};
  std::vector<uint16_t> indexes;
  std::vector<uint16_t> values;
  for (int i = 0; i < outer; ++i) {
    for (int j = 0; j < inner; ++j) {
      if (*rc::gen::arbitrary<bool>()) continue;
      indexes.push_back(j);
      values.push_back(*rc::gen::arbitrary<uint16_t>());
      dense[by_rows ? i * inner + j : j * outer + i] = values.back();
    }
    segments.push_back(indexes.size());
  }
  const std::string file = Pack(segments) + Pack(indexes) + Pack(values);
  const MemorySource source(AsBytes(file));
  const tflite::Sparsity sparsity = {
      .order = {by_rows ? 0 : 1, by_rows ? 1 : 0},
      .levels = {{.dense_size = outer},
                 {.format = tflite::SparseLevel::kCompressed,
                  .segments = {0, segments.size(), 2},
                  .indexes = {2 * segments.size(), indexes.size(), 2}}}};
  Shape shape = {static_cast<uint64_t>(outer), static_cast<uint64_t>(inner)};
  if (!by_rows) std::ranges::reverse(shape);
  flatbuffers::Reader reader(source);
  tflite::SparsePlan plan = Must(ValidateSparsity(sparsity, shape, 2, reader));
  RC_ASSERT(plan.values.count == values.size());
  plan.values.offset = file.size() - 2 * values.size();

  const auto stream =
      tflite::Densify(source, std::make_shared<tflite::SparsePlan>(plan));
  std::vector<uint8_t> read(2 * dense.size(), 0xFF);
  for (MutableByteSpan rest(read); !rest.empty();) {
    const size_t length = *rc::gen::inRange<size_t>(1, rest.size() + 1);
    Must(stream->Read(rest.first(length)));
    rest = rest.subspan(length);
  }
  RC_ASSERT(std::string(AsText(read)) == Pack(dense));
}

}  // namespace
}  // namespace tensorgate::test
