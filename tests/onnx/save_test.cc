#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/convert.h"
#include "tensorgate/onnx.h"
#include "tensorgate/text.h"
#include "tests/onnx/proto_builder.h"
#include "tests/support/support.h"

namespace tensorgate::proto {
namespace {

using absl::StatusCode;
using test::Contents;
using test::Must;
using test::ReadFile;
using testing::ElementsAre;
using testing::HasSubstr;

std::string Weights(const std::string& name, size_t size) {
  return InlineBytes(name, std::string(size, name.back()));
}

std::vector<std::string> Keys(const std::string& path) {
  const Model data = Must(Open(path));
  std::vector<std::string> keys;
  for (const Tensor& tensor : data.tensors()) keys.emplace_back(tensor.name());
  return keys;
}

class OnnxSaveTest : public testing::Test {
 protected:
  Model Source(const std::string& graph, const std::string& more = "") {
    return Must(Open(in_.Write("in.onnx", ModelOf(graph, more))));
  }

  // Saves, and expects the same tensors back.
  static void Save(const Model& model, const std::string& path,
                   SaveSafetensorsOptions options = {}) {
    options.write.sync = false;
    const auto before = Contents(model);
    Must(SaveSafetensors(model, path, options));
    EXPECT_EQ(Contents(Must(Open(path))), before);
    EXPECT_EQ(Contents(model), before);
  }

  // Expects a failure that changes nothing in the destination.
  void ExpectRefusal(const Model& model, const std::string& name,
                     const SaveSafetensorsOptions& options, StatusCode code,
                     std::string_view rule) {
    const std::vector<std::string> before = out_.List();
    const absl::Status status = SaveSafetensors(model, out_ / name, options);
    EXPECT_EQ(status.code(), code) << status;
    EXPECT_EQ(test::RuleId(status), rule) << status;
    EXPECT_EQ(out_.List(), before);
  }

  const test::TempFolder in_;
  const test::TempFolder out_;
};

TEST_F(OnnxSaveTest, MovesInitializersFromTheThresholdOn) {
  const Model model = Source(Branch(Initializer(Weights("inner", 300))) +
                             Initializer(Weights("z", 256)) +
                             Initializer(Weights("small", 255)) +
                             Constant("k", Weights("c", 300)));
  Save(model, out_ / "m.fp16.onnx");
  EXPECT_THAT(out_.List(), ElementsAre("m.fp16.onnx", "m.fp16.safetensors"));
  EXPECT_THAT(Keys(out_ / "m.fp16.safetensors"), ElementsAre("z", "inner"));
  Save(model, out_ / "whole.onnx", {.size_threshold_bytes = 301});
  EXPECT_FALSE(std::filesystem::exists(out_ / "whole.safetensors"));
}

TEST_F(OnnxSaveTest, GeneratedKeysAvoidInitializerNames) {
  Save(Source(Initializer(Weights("__onnx_ir_attribute_1", 1)) +
              Constant("a", Weights("same", 256)) +
              Constant("b", Weights("same", 256)) +
              Constant("c", Weights("small", 1))),
       out_ / "m.onnx", {.convert_attributes = true});
  EXPECT_THAT(Keys(out_ / "m.safetensors"),
              ElementsAre("__onnx_ir_attribute_0", "__onnx_ir_attribute_2"));
}

TEST_F(OnnxSaveTest, ShardsInOrderAndReportsPhysicalOffsets) {
  const Model model =
      Source(Initializer(Weights("a", 300)) + Initializer(Weights("b", 300)) +
             Initializer(Weights("c", 900)));
  std::vector<std::tuple<std::string, uint64_t, std::string>> calls;
  const auto record = [&](const Progress& progress) {
    EXPECT_EQ(std::pair(progress.index, progress.total),
              std::pair(calls.size(), size_t{3}));
    calls.emplace_back(progress.file_name, progress.offset,
                       test::ReadBytes(progress.tensor));
    return true;
  };
  Save(model, out_ / "m.onnx",
       {.max_shard_size_bytes = 600, .callback = record});
  EXPECT_THAT(out_.List(), ElementsAre("m-00001-of-00002.safetensors",
                                       "m-00002-of-00002.safetensors", "m.onnx",
                                       "m.safetensors.index.json"));
  EXPECT_EQ(Contents(Must(Open(out_ / "m.safetensors.index.json"))),
            Contents(model));
  ASSERT_EQ(calls.size(), 3);
  for (const auto& [file, offset, bytes] : calls)
    EXPECT_EQ(ReadFile(out_ / file).substr(offset, bytes.size()), bytes);
  Save(model, out_ / "one.onnx", {.max_shard_size_bytes = 1500});
  EXPECT_THAT(Keys(out_ / "one.safetensors"), ElementsAre("a", "b", "c"));
}

TEST_F(OnnxSaveTest, DescribesPackedAndComplexTypesAsSafetensorsCan) {
  Save(Source(Initializer(TensorOf("f4", 23, {3}, Len(9, "ab"))) +
              Initializer(TensorOf("i2", 26, {1, 5}, Len(9, "ab"))) +
              Initializer(TensorOf("fnuz", 18, {1, 2}, Len(9, "ab"))) +
              Initializer(TensorOf("c", 15, {}, Len(10, "0123456789abcdef")))),
       out_ / "m.onnx", {.size_threshold_bytes = 0});
  const Model data = Must(Open(out_ / "m.safetensors"));
  std::string described;
  for (const Tensor& tensor : data.tensors())
    absl::StrAppend(&described, tensor.dtype(), ShapeText(tensor.shape()));
  EXPECT_EQ(described, "F4[4]U8[2]U8[1, 2]F64[2]");
}

TEST_F(OnnxSaveTest, KeepsEverythingElse) {
  const std::string unknown =
      Int(99, 1) + Tag(98, 3) + Len(1, "x") + Tag(98, 4);
  const auto graph = [&](const std::string& raw, const std::string& external) {
    return Node("Any", "y",
                Attribute("a", Int(8, 1) + Packed(8, {2})) + unknown) +
           Len(2, "g") +
           Initializer(TensorOf("w", kUint8, {1},
                                raw + Len(12, "doc") + external +
                                    EntriesOf(16, {{"k", "v"}}) + unknown)) +
           unknown;
  };
  Save(Source(graph(Len(9, "x"), ""), unknown), out_ / "m.onnx",
       {.size_threshold_bytes = 1});
  const std::string external = External(
      {{"location", "m.safetensors"}, {"offset", "64"}, {"length", "1"}});
  EXPECT_EQ(ReadFile(out_ / "m.onnx"), Int(1, 9) + Len(2, "test") +
                                           Len(7, graph("", external)) +
                                           Len(8, Int(2, 17)) + unknown);
}

TEST_F(OnnxSaveTest, EmbedsSmallExternalTensorsAndDropsStaleEntries) {
  in_.Write("w.bin", "0123");
  Save(Source(Initializer(ExternalBytes("w", "w.bin", 0, 2)) +
              Constant("k", ExternalBytes("c", "w.bin", 2, 2)) +
              Initializer(Weights("stale", 1) +
                          EntriesOf(13, {{"location", "w.bin"}}))),
       out_ / "m.onnx", {.convert_attributes = true});
  EXPECT_THAT(out_.List(), ElementsAre("m.onnx"));
  EXPECT_THAT(ReadFile(out_ / "m.onnx"), testing::Not(HasSubstr("w.bin")));
}

TEST_F(OnnxSaveTest, PreservesExternalAttributesOnlyWhereTheyStillHold) {
  in_.Write("w.bin", "0123");
  const std::string function = Len(
      25, Len(7, NodeBody("Constant", "f",
                          Attribute("value", Len(5, ExternalBytes("f", "w.bin",
                                                                  2, 2))))));
  const Model model =
      Source(Constant("k", ExternalBytes("c", "w.bin", 0, 2)), function);
  Save(model, in_ / "beside.onnx");
  EXPECT_THAT(in_.List(), ElementsAre("beside.onnx", "in.onnx", "w.bin"));

  out_.Write("other/w.bin", "abcd");
  out_.Link("linked/w.bin", in_ / "w.bin");
  for (const std::string folder : {"", "other/", "linked/"}) {
    Save(model, out_ / (folder + "m.onnx"));
    EXPECT_THAT(Keys(out_ / (folder + "m.safetensors")),
                ElementsAre("__onnx_ir_attribute_0", "__onnx_ir_attribute_1"))
        << folder;
  }
  Save(model, in_ / "w.bin");
}

TEST_F(OnnxSaveTest, SavesOverItsOwnDataFileAgainAndAgain) {
  in_.Write("in.safetensors", "0123456789");
  const Model model =
      Source(Constant("k", ExternalBytes("c", "in.safetensors", 0, 4)) +
             Initializer(ExternalBytes("w", "in.safetensors", 4, 6)));
  Save(model, in_ / "in.onnx");
  EXPECT_EQ(ReadFile(in_ / "in.safetensors"), "0123456789");
  Save(model, in_ / "in.onnx", {.size_threshold_bytes = 1});
  EXPECT_THAT(Keys(in_ / "in.safetensors"),
              ElementsAre("w", "__onnx_ir_attribute_0"));
  // The name now belongs to another file than the one that `model` reads.
  Save(model, in_ / "in.onnx");
  EXPECT_THAT(Keys(in_ / "in.safetensors"),
              ElementsAre("__onnx_ir_attribute_0"));
  EXPECT_THAT(in_.List(), ElementsAre("in.onnx", "in.safetensors"));
}

TEST_F(OnnxSaveTest, OnlyThePlainSaveMayBreakItsSourceAsOnnxIrDoes) {
  const std::string data = in_.Write("m.safetensors", std::string(300, 'x'));
  const Model model =
      Source(Initializer(ExternalBytes("w", "m.safetensors", 0, 300)));
  for (const absl::Status& status :
       {SaveSafetensors(model, in_ / "m.onnx", {.keep_source = true}),
        Convert(model, in_ / "m.onnx"), Convert(model, data),
        WriteSafetensors(model.tensors(), data)})
    EXPECT_EQ(test::RuleId(status), "destination-in-source");
  EXPECT_EQ(ReadFile(data), std::string(300, 'x'));
  Save(model, in_ / "m.onnx");
}

TEST_F(OnnxSaveTest, ReplacesAnUnrelatedDataFileUnlessToldNotTo) {
  const Model model = Source(Initializer(Weights("w", 256)));
  out_.Write("m.safetensors", "unrelated");
  ExpectRefusal(model, "m.onnx", {.replace_unrelated_data = false},
                StatusCode::kAlreadyExists, "no rule");
  Must(Convert(model, out_ / "m.onnx"));
  EXPECT_THAT(Keys(out_ / "m.safetensors"), ElementsAre("w"));
}

TEST_F(OnnxSaveTest, RefusesPathsThatBreakContainment) {
  const Model model = Source(Initializer(Weights("w", 256)));
  ExpectRefusal(model, ".hidden.onnx", {}, StatusCode::kPermissionDenied,
                "unsafe-path");
  ExpectRefusal(model, "#m.onnx", {}, StatusCode::kPermissionDenied,
                "onnx-memory-location");
  out_.Link("soft.safetensors", in_.Write("private", "secret"));
  ExpectRefusal(model, "soft.onnx", {}, StatusCode::kPermissionDenied,
                "link-escapes");
  std::filesystem::create_hard_link(in_ / "private", out_ / "hard.safetensors");
  ExpectRefusal(model, "hard.onnx", {}, StatusCode::kPermissionDenied,
                "hard-link");
  EXPECT_EQ(ReadFile(in_ / "private"), "secret");
}

TEST_F(OnnxSaveTest, RefusesNamesThatCannotBeKeys) {
  const std::string w = Initializer(Weights("w", 1));
  for (const std::string& graph :
       {Initializer(InlineBytes("", "x")), w + Branch(w),
        Initializer(Weights("__metadata__", 256)),
        Initializer(Weights("\xff", 256))}) {
    ExpectRefusal(Source(graph), "m.onnx", {}, StatusCode::kFailedPrecondition,
                  "onnx-initializer-name");
  }
  Save(Source(Initializer(Weights("__metadata__", 255))), out_ / "m.onnx");
}

TEST_F(OnnxSaveTest, RefusesAShardSizeOfZero) {
  ExpectRefusal(Source(""), "m.onnx", {.max_shard_size_bytes = 0},
                StatusCode::kInvalidArgument, "no rule");
}

TEST_F(OnnxSaveTest, RefusesAModelThatIsItsOwnDataFile) {
  out_.Link("m.onnx", out_.Write("m.safetensors", "old"));
  for (const char* name : {"x.safetensors", "m.onnx"})
    ExpectRefusal(Source(""), name, {}, StatusCode::kInvalidArgument,
                  "onnx-same-path");
}

TEST_F(OnnxSaveTest, AShardedSaveOverwritesNoData) {
  const Model model =
      Source(Initializer(Weights("a", 300)) + Initializer(Weights("b", 300)));
  const std::pair<std::string, uint64_t> cases[] = {
      {"m-00002-of-00002.safetensors", 300},
      {"m.safetensors.index.json", 300},
      {"m.safetensors", 600}};
  for (const auto& [name, shard_size] : cases) {
    const std::string path = out_.Write(name, "old");
    ExpectRefusal(model, "m.onnx", {.max_shard_size_bytes = shard_size},
                  StatusCode::kAlreadyExists, "no rule");
    EXPECT_EQ(ReadFile(path), "old");
    std::filesystem::remove(path);
  }
}

TEST_F(OnnxSaveTest, RefusesWhatItCannotCarry) {
  ExpectRefusal(Source(""), "m.onnxtxt", {}, StatusCode::kUnimplemented,
                "no rule");
  ExpectRefusal(Source(""), "m.onnx", {.format = "yaml"},
                StatusCode::kUnimplemented, "no rule");
  ExpectRefusal(Source(Int(99, 1)), "m.json", {}, StatusCode::kUnimplemented,
                "onnx-unknown-field");
  ExpectRefusal(Source(Len(10, "\xff")), "m.onnx", {.format = "textproto"},
                StatusCode::kUnimplemented, "onnx-irregular");
  in_.Write("w.bin", "0123");
  ExpectRefusal(Source(Initializer(
                    TensorOf("w", 99, {1}, External({{"location", "w.bin"}})))),
                "m.onnx", {}, StatusCode::kUnimplemented, "unsupported-dtype");
  const Model context =
      Source(Node("EPContext", "y",
                  Attribute("embed_mode", Int(3, 0)) +
                      Attribute("ep_cache_context", Len(4, "w.bin"))));
  ExpectRefusal(context, "m.onnx", {}, StatusCode::kFailedPrecondition,
                "no rule");
  Save(context, in_ / "beside.onnx");

  std::filesystem::resize_file(in_ / "w.bin", uint64_t{1} << 31);
  ExpectRefusal(
      Source(Initializer(ExternalBytes("w", "w.bin", 0, int64_t{1} << 31))),
      "m.onnx", {.size_threshold_bytes = UINT64_MAX},
      StatusCode::kResourceExhausted, "over-limit");
}

TEST_F(OnnxSaveTest, ACancelledOrClosedSaveLeavesNothing) {
  Model model =
      Source(Initializer(Weights("a", 300)) + Initializer(Weights("b", 300)));
  ExpectRefusal(
      model, "m.onnx",
      {.max_shard_size_bytes = 1,
       .callback =
           [](const Progress& progress) { return progress.index == 0; }},
      StatusCode::kCancelled, "no rule");
  model.Close();
  ExpectRefusal(model, "m.onnx", {}, StatusCode::kFailedPrecondition,
                "no rule");
}

TEST_F(OnnxSaveTest, WritesTextAndJson) {
  const Model model = Must(test::OpenString(
      Int(1, 2) +
      Len(7, Node("A", "\xc3\xa9",
                  Attribute("a", Tag(2, 5) + Raw({-0.0F}) + Int(8, -1) +
                                     Packed(8, {2}) + Int(20, 7))) +
                 Initializer(InlineBytes("w", "\xff\"")))));
  Must(SaveSafetensors(model, out_ / "m.pbtxt"));
  Must(SaveSafetensors(model, out_ / "m.json"));
  const auto squeezed = [&](const char* name) {
    return absl::StrJoin(
        absl::StrSplit(ReadFile(out_ / name), absl::ByAnyChar(" \n"),
                       absl::SkipEmpty()),
        " ");
  };
  EXPECT_EQ(
      squeezed("m.pbtxt"),
      R"(ir_version: 2 graph { node { output: "\303\251" op_type: "A" attribute { name: "a" f: -0.0 )"
      R"(ints: -1 ints: 2 type: INTS } } initializer { dims: 2 data_type: 2 name: "w" raw_data: "\377\"" } })");
  EXPECT_EQ(
      squeezed("m.json"),
      R"({ "irVersion": "2", "graph": { "node": [{ "output": ["é"], "opType": "A", "attribute": [{ "name": "a", )"
      R"("f": -0.0, "ints": ["-1", "2"], "type": "INTS" }] }], "initializer": [{ "dims": ["2"], "dataType": 2, "name": "w", "rawData": "/yI=" }] } })");
  for (const char* name : {"m.pbtxt", "m.json"})
    EXPECT_EQ(test::RuleId(Open(out_ / name).status()), "onnx-text-format");
}

TEST_F(OnnxSaveTest, ConvertSavesAModelOrExtractsItsTensors) {
  const Model model =
      Source(Initializer(Weights("w", 10)) + Constant("k", Weights("c", 10)));
  Must(Convert(model, out_ / "m.onnx",
               {.size_threshold_bytes = 10, .convert_attributes = true}));
  EXPECT_THAT(Keys(out_ / "m.safetensors"),
              ElementsAre("w", "__onnx_ir_attribute_0"));
  Must(Convert(model, out_ / "plain", {.to = "onnx"}));
  EXPECT_EQ(Must(Open(out_ / "plain")).format(), "onnx");
  Must(Convert(model, out_ / "tensors.safetensors"));
  const Model tensors = Must(Open(out_ / "tensors.safetensors"));
  EXPECT_EQ(Contents(tensors), Contents(model));
  EXPECT_EQ(Convert(model, out_ / "m.gguf").code(),
            StatusCode::kInvalidArgument);
  EXPECT_EQ(Convert(model, out_ / "m.onnx", {.dtype = DType::kF16}).code(),
            StatusCode::kInvalidArgument);
  EXPECT_THAT(Convert(tensors, out_ / "m.onnx").message(),
              HasSubstr("only an ONNX model"));
}

TEST_F(OnnxSaveTest, ConvertVerifiesChecksums) {
  in_.Write("w.bin", "0123");
  const Model model = Source(Initializer(TensorOf(
      "w", kUint8, {4},
      External({{"location", "w.bin"}, {"checksum", std::string(40, '0')}}))));
  for (const char* name : {"m.onnx", "m.safetensors"})
    EXPECT_EQ(test::RuleId(Convert(model, out_ / name)), "onnx-checksum");
  EXPECT_THAT(out_.List(), ElementsAre());
}

// A graph whose tensors are of every kind, inline or appended to `data`.
std::string GenerateGraph(int depth, int& names, std::string& data) {
  std::string graph;
  for (int count = *rc::gen::inRange(0, 6); count > 0; --count) {
    const std::string name = "t" + std::to_string(names++);
    const auto values = *rc::gen::arbitrary<std::vector<int64_t>>();
    const std::string bytes = test::Pack(values);
    const Entries entries = {{"location", "in.safetensors"},
                             {"offset", std::to_string(data.size())},
                             {"length", std::to_string(bytes.size())}};
    data += bytes;
    const std::string tensor = TensorOf(
        name, kInt64, {std::ssize(values)},
        *rc::gen::element(Len(9, bytes), Packed(7, values), External(entries)));
    graph += *rc::gen::element(Initializer(tensor), Constant(name, tensor));
    if (depth < 2 && *rc::gen::arbitrary<bool>())
      graph += Branch(GenerateGraph(depth + 1, names, data));
  }
  return graph;
}

RC_GTEST_PROP(OnnxSaveProperty, AnyModelSavedAnywhereKeepsItsTensors,
              (bool in_place, bool convert_attributes, bool sharded)) {
  const test::TempFolder in;
  const test::TempFolder out;
  int names = 0;
  std::string data;
  const std::string source =
      in.Write("in.onnx", ModelOf(GenerateGraph(0, names, data)));
  in.Write("in.safetensors", data);
  SaveSafetensorsOptions options{
      .size_threshold_bytes = *rc::gen::inRange<uint64_t>(0, 400),
      .convert_attributes = convert_attributes,
      .write = {.sync = false}};
  if (sharded && !in_place)
    options.max_shard_size_bytes = *rc::gen::inRange<uint64_t>(1, 2000);
  const Model model = Must(Open(source));
  const auto before = Contents(model);
  const std::string destination = in_place ? source : out / "m.onnx";
  Must(SaveSafetensors(model, destination, options));
  const Model saved = Must(Open(destination));
  RC_ASSERT(saved.report().findings.empty());
  RC_ASSERT(Contents(saved) == before);
  RC_ASSERT(Contents(model) == before);
}

}  // namespace
}  // namespace tensorgate::proto
