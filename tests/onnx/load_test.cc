#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/onnx/data_type.h"
#include "rapidcheck/gtest.h"
#include "tests/onnx/proto_builder.h"
#include "tests/support/support.h"

namespace tensorgate::proto {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using std::string_literals::operator""s;

std::string Rules(const FileReport& report) {
  return absl::StrJoin(test::RuleIds(report), " ");
}
std::string RulesOf(const std::string& model) {
  return Rules(test::CheckString(model + "\n@@file w.bin@@\n01234567"));
}
std::string Holding(const std::string& tensor) {
  return ModelOf(Initializer(tensor));
}
std::string WithKeys(const Entries& entries, int64_t size = 8) {
  return TensorOf("w", kUint8, {size}, External(entries));
}

struct Case {
  std::string_view name;
  std::string bytes;
  std::string_view rules;
};

TEST(OnnxLoadTest, JudgesInlineTensors) {
  const Case cases[] = {
      {"scalar", TensorOf("w", kFloat, {}, Len(9, "1234")), ""},
      {"empty without data", TensorOf("w", kFloat, {0, 3}, ""), ""},
      {"no data", TensorOf("w", kFloat, {1}, ""), "byte-length"},
      {"a byte short", TensorOf("w", kFloat, {1}, Len(9, "123")),
       "byte-length"},
      {"a byte long", TensorOf("w", kFloat, {1}, Len(9, "12345")),
       "byte-length"},
      {"last raw_data wins",
       TensorOf("w", kFloat, {1}, Len(9, "1") + Len(9, "1234")), ""},
      {"a value short", TensorOf("w", kInt64, {2}, Int(7, 1)), "byte-length"},
      {"half a complex number", TensorOf("w", 14, {1}, Len(4, "1234")),
       "byte-length"},
      {"two fields", InlineBytes("w", "x") + Int(5, 1), "onnx-tensor"},
      {"a second, empty field", InlineBytes("w", "x") + Len(5, ""), ""},
      {"another type's field", TensorOf("w", kFloat, {1}, Int(7, 1)),
       "onnx-tensor"},
      {"strings as raw_data", TensorOf("w", 8, {1}, Len(9, "x")),
       "onnx-tensor"},
      {"too few strings", TensorOf("w", 8, {2}, Len(6, "x")), "byte-length"},
      {"undefined type", TensorOf("w", 0, {0}, ""), "onnx-tensor"},
      {"later type", TensorOf("w", 29, {1}, Len(9, "x")), "unsupported-dtype"},
      {"negative dimension", TensorOf("w", kFloat, {-1}, ""), "onnx-tensor"},
      {"elements overflow", TensorOf("w", kUint8, {int64_t{1} << 62, 4}, ""),
       "shape-overflow"},
      {"bytes overflow", TensorOf("w", kFloat, {int64_t{1} << 62}, ""),
       "shape-overflow"},
      {"rank", TensorOf("w", kFloat, std::vector<int64_t>(65, 0), ""),
       "over-limit"},
      {"segment", InlineBytes("w", "x") + Len(3, ""), "onnx-segment"},
      {"widest values", TensorOf("w", kUint8, {2}, Packed(5, {255, -128})), ""},
      {"too wide a value", TensorOf("w", kUint8, {1}, Int(5, 256)),
       "onnx-irregular"},
      {"no name", InlineBytes("", "x"), "onnx-irregular"},
      {"unknown field", InlineBytes("w", "x") + Int(99, 1),
       "onnx-unknown-field"},
  };
  for (const Case& c : cases)
    EXPECT_EQ(RulesOf(Holding(c.bytes)), c.rules) << c.name;
}

TEST(OnnxLoadTest, JudgesExternalData) {
  const std::pair<std::string, std::string> here = {"location", "w.bin"};
  const Case cases[] = {
      {"whole file", WithKeys({here}), ""},
      {"to the end", WithKeys({here, {"offset", "03"}}, 5), ""},
      {"file goes on", WithKeys({here}, 7), "onnx-irregular"},
      {"file too short", WithKeys({here}, 9), "truncated"},
      {"empty at the end",
       WithKeys({here, {"offset", "8"}, {"length", "0"}}, 0), ""},
      {"offset past the end",
       WithKeys({here, {"offset", "9"}, {"length", "0"}}, 0), "truncated"},
      {"length against shape", WithKeys({here, {"length", "7"}}),
       "byte-length"},
      {"largest numbers",
       WithKeys({here,
                 {"offset", "9223372036854775807"},
                 {"length", "9223372036854775807"}}),
       "truncated"},
      {"no location", WithKeys({{"length", "8"}}), "onnx-external-data"},
      {"empty location", WithKeys({{"location", ""}}), "missing-file"},
      {"absent file", WithKeys({{"location", "v.bin"}}), "missing-file"},
      {"repeated key", WithKeys({here, here}), "onnx-external-data"},
      {"unknown key", WithKeys({here, {"__dict__", ""}}), "onnx-external-data"},
      {"also inline", WithKeys({here}) + Len(9, "01234567"), "onnx-tensor"},
      {"also empty raw_data", WithKeys({here}) + Len(9, ""), ""},
      {"strings", TensorOf("w", 8, {1}, External({here})), "onnx-tensor"},
      {"checksum",
       WithKeys(
           {here, {"checksum", "CCAA8D8DCC7D030CD6A6768DB81F90D0EF976C3D"}}),
       ""},
      {"wrong checksum", WithKeys({here, {"checksum", std::string(40, 'a')}}),
       "onnx-checksum"},
      {"short checksum", WithKeys({here, {"checksum", "abc"}}),
       "onnx-external-data"},
      {"prepacked", WithKeys({here, {"prepacked_0", "k|0;8;0"}}), ""},
      {"prepacked past the end",
       WithKeys({here, {"prepacked_0", "k|0;8;0|1;8;0"}}), "truncated"},
      {"empty basepath", WithKeys({here, {"basepath", ""}}), ""},
      {"basepath", WithKeys({here, {"basepath", ".."}}), "unsafe-path"},
      {"shadowed location", WithKeys({{"location", "/x"}, here}),
       "unsafe-path onnx-external-data"},
      {"ignored location",
       InlineBytes("w", "x") + EntriesOf(13, {{"location", "../x"}}),
       "unsafe-path onnx-irregular"},
      {"hash", WithKeys({{"location", "./#w"}}), "onnx-memory-location"},
      {"address", WithKeys({{"location", "*/_ORT_MEM_ADDR_/*"}}),
       "onnx-memory-location"},
      {"native address",
       WithKeys({{"location", "*/_ORT_NATIVE_ENDIAN_MEM_ADDR_/*"}}),
       "onnx-memory-location"},
  };
  for (const Case& c : cases)
    EXPECT_EQ(RulesOf(Holding(c.bytes)), c.rules) << c.name;
  for (const char* number : {"", "-0", "+0", " 0", "0 ", "0x0", "0_0", "0.0",
                             "9223372036854775808"}) {
    EXPECT_EQ(RulesOf(Holding(WithKeys({here, {"offset", number}}))),
              "onnx-external-data")
        << number;
  }
}

// A model for each place where a TensorProto can be, and the name that it gets
// there.
std::vector<std::pair<std::string, std::string>> EveryPlaceFor(
    const std::string& tensor) {
  const std::string in_function =
      Len(7, NodeBody("Constant", "k", Attribute("value", Len(5, tensor))));
  return {
      {Holding(tensor), "w"},
      {ModelOf(Constant("k", tensor)), "k"},
      {ModelOf(Node("Fill", "y", Attribute("a", Len(5, tensor) + Int(20, 2)))),
       "y.a"},
      {ModelOf(Node("Any", "y", Attribute("a", Len(10, tensor)))), "y.a.0"},
      {ModelOf(Branch(Branch(Initializer(tensor)))), "w"},
      {ModelOf(
           Node("Any", "y",
                Attribute("a", Len(11, "") + Len(11, Constant("k", tensor))))),
       "k"},
      {ModelOf("", Len(7, Initializer(tensor))), "w"},
      {ModelOf("", Len(25, in_function)), "k"},
      {ModelOf("",
               Len(25, Len(1, "F") + Len(11, Len(1, "a") + Len(5, tensor)))),
       "F.a"},
      {ModelOf("", Len(20, Len(1, Initializer(tensor)))), "w"},
      {ModelOf("", Len(20, Len(2, Initializer(tensor)))), "w"},
  };
}

TEST(OnnxLoadTest, FindsEveryTensor) {
  for (const auto& [bytes, name] : EveryPlaceFor(InlineBytes("w", "abc"))) {
    const Model model = Must(test::OpenString(bytes));
    EXPECT_EQ(model.tensors().size(), 1) << name;
    EXPECT_EQ(test::ReadBytes(Must(model.Find(name))), "abc") << name;
  }
}

TEST(OnnxLoadTest, FindsEveryLocation) {
  const std::string bad = WithKeys({{"location", "../w.bin"}});
  for (const auto& [bytes, name] : EveryPlaceFor(bad))
    EXPECT_EQ(RulesOf(bytes), "unsafe-path") << name;
  for (const std::string& graph :
       {Len(15, Len(1, bad)), Len(15, Len(2, bad)),
        Node("Any", "y", Attribute("a", Len(22, Len(1, bad)))),
        Node("Any", "y", Attribute("a", Len(23, Len(2, bad))))}) {
    EXPECT_THAT(RulesOf(ModelOf(graph)), HasSubstr("unsafe-path"));
  }
  EXPECT_EQ(RulesOf(Holding(bad) + "\x07"), "unsafe-path protobuf-syntax");
}

TEST(OnnxLoadTest, JudgesModelsAndNodes) {
  const auto context = [](const std::string& mode, const std::string& path,
                          const std::string& key = "ep_cache_context") {
    return ModelOf(Node("EPContext", "y", mode + Attribute(key, path)));
  };
  const std::string by_path = Attribute("embed_mode", Int(3, 0));
  const std::string embedded = Attribute("embed_mode", Int(3, 1));
  const std::string custom = Node("F", "y", Len(7, "local"));
  const std::string w = Initializer(InlineBytes("w", "x"));
  const Case cases[] = {
      {"duplicate", ModelOf(w + w), "duplicate-name"},
      {"same name in a subgraph", ModelOf(Branch(w) + w), "name-collision"},
      {"newest version", ModelOf("", Int(1, 14)), ""},
      {"later version", ModelOf("", Int(1, 15)), "unsupported-version"},
      {"before operator sets", Int(1, 2) + Len(7, Node("Relu", "y")), ""},
      {"python", ModelOf(Branch(Node("PythonOp", "y"))), "onnx-python-node"},
      {"python in a function",
       ModelOf("", Len(25, Len(7, NodeBody("PyOp", "y", "")))),
       "onnx-python-node"},
      {"custom domain", ModelOf(custom), "onnx-custom-operators"},
      {"local function",
       ModelOf(custom, Len(25, Len(1, "F") + Len(10, "local"))), ""},
      {"context beside", context(by_path, Len(4, "w.bin")),
       "onnx-compiled-context"},
      {"context outside", context(by_path, Len(4, "../c")),
       "onnx-compiled-context unsafe-path"},
      {"context embedded", context(embedded, Len(4, "../c")),
       "onnx-compiled-context"},
      {"context embedded by default", context("", Len(4, "../c")),
       "onnx-compiled-context"},
      {"context with both modes",
       context(embedded + by_path + embedded, Len(4, "/c")),
       "onnx-compiled-context unsafe-path"},
      {"context from the caller", context(by_path, Len(21, "p")),
       "onnx-compiled-context onnx-indirect-path"},
      {"context's source model",
       context("", Len(4, "/m"), "onnx_model_filename"),
       "onnx-compiled-context unsafe-path"},
  };
  for (const Case& c : cases) EXPECT_EQ(RulesOf(c.bytes), c.rules) << c.name;
  EXPECT_EQ(
      test::ReadBytes(Must(
          Must(test::OpenString(ModelOf(w + Node("PyOp", "y")))).Find("w"))),
      "x");
}

TEST(OnnxLoadTest, AdmitsAPythonOperatorByItsExactName) {
  const std::string bytes = ModelOf(Node("PyOp", "y"));
  const auto finding = [&](const std::string& admitted) {
    return Must(test::OpenString(bytes, {.allow_globals = {admitted}}))
        .report()
        .findings.at(0);
  };
  EXPECT_EQ(finding("onnx.PyOp").rule->id, "pickle-admitted");
  EXPECT_EQ(finding("onnx.PythonOp").rule->id, "onnx-python-node");
  EXPECT_EQ(finding("onnx.PythonOp").globals,
            std::vector<std::string>{"onnx.PyOp"});
}

TEST(OnnxLoadTest, JudgesSparseIndices) {
  const auto indices = [](const std::vector<int64_t>& dims,
                          const std::vector<int64_t>& values) {
    return TensorOf("", kInt64, dims, Packed(7, values));
  };
  const Case cases[] = {
      {"linear", indices({2}, {0, 5}), "unreadable-tensor"},
      {"coordinates", indices({2, 2}, {0, 2, 1, 0}), "unreadable-tensor"},
      {"narrow raw indices", TensorOf("", 5, {2}, Len(9, Raw<int16_t>({1, 4}))),
       "unreadable-tensor"},
      {"past the end", indices({2}, {0, 6}), "onnx-sparse"},
      {"past an axis", indices({2, 2}, {0, 0, 0, 3}), "onnx-sparse"},
      {"negative", indices({2}, {-1, 0}), "onnx-sparse"},
      {"repeated", indices({2}, {1, 1}), "onnx-sparse"},
      {"too few", indices({1}, {1}), "onnx-sparse"},
      {"floats", TensorOf("", kFloat, {2}, Len(9, "12345678")), "onnx-sparse"},
      {"external and outside",
       TensorOf("", 6, {2}, External({{"location", "w.bin"}})), "onnx-sparse"},
  };
  for (const Case& c : cases)
    EXPECT_EQ(RulesOf(ModelOf(Sparse(InlineBytes("s", "ab"), c.bytes, {2, 3}))),
              c.rules)
        << c.name;
}

TEST(OnnxLoadTest, EveryPrefixIsRecognizedAndCalledTruncated) {
  const std::string whole = ModelOf(
      Node("Relu", "y") + Initializer(InlineBytes("w", std::string(200, 'x'))));
  for (size_t size = 2; size < whole.size(); ++size) {
    const FileReport report = test::CheckString(whole.substr(0, size));
    ASSERT_EQ(Name(report.verdict), "invalid") << size;
    EXPECT_EQ(report.format, "onnx") << size;
    EXPECT_THAT(report.findings[0].message, HasSubstr("truncated")) << size;
  }
}

TEST(OnnxLoadTest, NestsDeeperThanProtobufUpToTheLimit) {
  std::string graph = Initializer(InlineBytes("w", "x"));
  for (int level = 1; level <= 333; ++level) {
    graph = Branch(graph);
    if (level == 32) EXPECT_EQ(RulesOf(ModelOf(graph)), "");
    if (level == 33 || level == 332)
      EXPECT_EQ(RulesOf(ModelOf(graph)), "protobuf-limit");
  }
  EXPECT_EQ(RulesOf(ModelOf(graph)), "over-limit");
}

TEST(OnnxLoadTest, ReadsTypedFields) {
  const std::pair<std::string, std::string> cases[] = {
      {TensorOf("w", kFloat, {3}, Tag(4, 5) + "abcd" + Len(4, "efghijkl")),
       "abcdefghijkl"},
      {TensorOf("w", 15, {1}, Len(10, "abcdefgh") + Tag(10, 1) + "ijklmnop"),
       "abcdefghijklmnop"},
      {TensorOf("w", 5, {2}, Packed(5, {-2, 3})), Raw<int16_t>({-2, 3})},
      {TensorOf("w", 12, {1}, Int(11, UINT32_MAX)), "\xff\xff\xff\xff"},
      {TensorOf("w", 9, {2}, Packed(5, {2, 0})), "\x01\x00"s},
      {TensorOf("w", 22, {3}, Packed(5, {0x21, 0x03})), "\x21\x03"},
      {TensorOf("w", 25, {5}, Packed(5, {0xe4, 0x01})), "\xe4\x01"},
      {TensorOf("w", 27, {5}, Packed(5, {1, 2, 3, 4, 63})), "\x81\x30\x10\x3f"},
  };
  for (const auto& [tensor, bytes] : cases) {
    const Tensor kept = Must(Must(test::OpenString(Holding(tensor)))
                                 .Find("w"));  // Outlives its model.
    EXPECT_EQ(test::ReadBytes(kept), bytes) << Name(kept.dtype());
  }
}

RC_GTEST_PROP(OnnxLoadTest, TypedFieldsReadLikeRawData, ()) {
  const onnx::DataType type = *rc::gen::elementOf(
      std::vector(onnx::AllDataTypes().begin(), onnx::AllDataTypes().end()));
  RC_PRE(type.dtype != DType::kString);
  const auto elements = *rc::gen::inRange<int64_t>(0, 1500);
  const uint64_t bytes = *ByteLength(type.dtype, elements);
  const uint64_t count =
      type.value_bits == 6 ? elements : bytes * 8 / type.value_bits;
  uint64_t state = *rc::gen::arbitrary<uint64_t>();
  std::string raw(bytes, '\0');
  std::string typed;
  for (uint64_t index = 0; index < count; ++index) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const uint64_t value = state >> (64 - type.value_bits);
    for (uint64_t bit = 0, at = index * type.value_bits; bit < type.value_bits;
         ++bit, ++at) {
      raw[at / 8] =
          static_cast<char>(raw[at / 8] | ((value >> bit) & 1) << (at % 8));
    }
    typed += type.field == 4 || type.field == 10
                 ? Raw({value}).substr(0, type.value_bits / 8)
                 : Varint(value);
  }
  RC_ASSERT(test::Contents(Must(test::OpenString(Holding(TensorOf(
                "w", type.code, {elements}, Len(type.field, typed)))))) ==
            test::Contents(Must(test::OpenString(
                Holding(TensorOf("w", type.code, {elements}, Len(9, raw)))))));
}

TEST(OnnxLoadTest, DescribesTheModel) {
  const std::string tensor_type =
      Len(1, Int(1, kFloat) +
                 Len(2, Len(1, Len(2, "n")) + Len(1, Int(1, 3)) + Len(1, "")));
  const std::string graph =
      Len(11, Len(1, "x") + Len(2, tensor_type)) +
      Len(12, Len(1, "y") + Len(2, Len(4, Len(1, tensor_type)))) +
      Node("Fused", "y", Len(7, "com.example")) +
      Initializer(TensorOf("s", 8, {2}, Len(6, "a") + Len(6, "")));
  EXPECT_EQ(
      ToJson(Must(test::OpenString(ModelOf(
                      graph, EntriesOf(14, {{"k", "old"}, {"k", "new"}}))))
                 .metadata()),
      R"({"ir_version":9,"opsets":{"ai.onnx":17},"producer_name":"test","graph_name":"g",)"
      R"("inputs":[{"name":"x","type":"F32","shape":["n",3,null]}],"outputs":[{"name":"y","type":"sequence<F32>"}],)"
      R"("nodes":1,"custom_domains":["com.example"],"metadata_props":{"k":"new"},"string_tensors":{"s":["a",""]}})");
}

TEST(OnnxLoadTest, ReadsPastFourGigabytesAndWarns) {
  constexpr int64_t kSize = int64_t{5} << 30;
  const std::string tensor_head =
      TensorOf("large", kUint8, {kSize}, Tag(9, 2) + Varint(kSize));
  const std::string graph_head =
      Tag(5, 2) + Varint(tensor_head.size() + kSize) + tensor_head;
  const std::string head =
      Int(1, 9) + Tag(7, 2) + Varint(graph_head.size() + kSize) + graph_head;
  const test::TempFolder folder;
  const std::string path = folder.Write("m.onnx", head);
  std::filesystem::resize_file(
      path, head.size() + kSize);  // A hole, which takes no space.
  std::ofstream(path, std::ios::app) << Holding(InlineBytes("after", "abc"));
  const Model model =
      Must(Open(path, {.limits = {.max_memory_bytes = 1 << 20}}));
  EXPECT_EQ(Rules(model.report()), "protobuf-limit");
  EXPECT_EQ(test::ReadBytes(Must(model.Find("after"))), "abc");
}

TEST(OnnxLoadTest, AppliesTheLinkPolicies) {
  const test::TempFolder folder;
  const std::string model = Holding(WithKeys({{"location", "m.onnx_data"}}));
  folder.Write("blobs/1", model);
  folder.Write("blobs/2", "01234567");
  folder.Link("snapshots/a/onnx/m.onnx_data", "../../../blobs/2");
  const Model cached =
      Must(Open(folder.Link("snapshots/a/onnx/m.onnx", "../../../blobs/1")));
  EXPECT_EQ(test::ReadBytes(cached.tensors()[0]), "01234567");
  EXPECT_THAT(cached.report().parts,
              ElementsAre(folder / "snapshots/a/onnx/m.onnx_data"));

  folder.Link("soft/m.onnx_data", "../blobs/2");
  EXPECT_EQ(test::RuleId(Open(folder.Write("soft/m.onnx", model)).status()),
            "link-escapes");
  EXPECT_EQ(
      test::RuleId(
          Open(folder / "soft/m.onnx", {.roots = {folder / "blobs"}}).status()),
      "ok");

  folder.Write("base/w.bin", "01234567");
  folder.Link("base/sub/w.bin", "../../blobs/2");
  const std::string based = folder.Write(
      "base/m.onnx",
      Holding(WithKeys({{"location", "w.bin"}, {"basepath", "sub"}})));
  EXPECT_EQ(test::RuleId(Open(based).status()), "link-escapes");

  folder.Write("hard/m.onnx", model);
  std::filesystem::create_hard_link(folder / "blobs/2",
                                    folder / "hard/m.onnx_data");
  EXPECT_EQ(test::RuleId(Open(folder / "hard/m.onnx").status()), "hard-link");
  EXPECT_EQ(
      test::RuleId(
          Open(folder / "hard/m.onnx", {.allow_hard_links = true}).status()),
      "ok");
}

TEST(OnnxLoadTest, ReportsAFileOnceForAllItsTensors) {
  for (const auto& [location, rule] : {std::pair("gone.bin", "missing-file"),
                                       std::pair("/w.bin", "unsafe-path")}) {
    EXPECT_EQ(RulesOf(ModelOf(Initializer(ExternalBytes("a", location, 0, 1)) +
                              Initializer(ExternalBytes("b", location, 1, 1)))),
              rule);
  }
}

TEST(OnnxLoadTest, ReadsTheTensorsThatWereUnderstood) {
  for (const std::string& odd :
       {TensorOf("odd", 99, {1}, Len(9, "x")),
        InlineBytes("odd", "x") + Len(3, ""),
        TensorOf("odd", kUint8, std::vector<int64_t>(65, 1), Len(9, "x"))}) {
    const Model model = Must(test::OpenString(
        ModelOf(Initializer(odd) + Initializer(InlineBytes("w", "abc")))));
    EXPECT_EQ(Name(model.report().verdict), "unchecked");
    EXPECT_FALSE(Must(model.Find("odd")).Read().ok());
    EXPECT_EQ(test::ReadBytes(Must(model.Find("w"))), "abc");
  }
}

TEST(OnnxLoadTest, ACheckHoldsOneDataFileAtATime) {
  const test::TempFolder folder;
  std::string graph;
  for (int index = 0; index < 200; ++index) {
    const std::string name = std::to_string(index);
    folder.Write(name, "01234567");
    graph += Initializer(TensorOf(
        name, kUint8, {8},
        External({{"location", name},
                  {"checksum", "ccaa8d8dcc7d030cd6a6768db81f90d0ef976c3d"}})));
  }
  const std::string path = folder.Write("m.onnx", ModelOf(graph));
  rlimit usual;
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit low = {50, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &low), 0);
  const Report report = Check(path);
  const absl::Status opened = Open(path).status();
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  EXPECT_EQ(Rules(report.files[0]), "");
  EXPECT_THAT(opened.message(), HasSubstr("ulimit"));
}

TEST(OnnxLoadTest, BoundsSharedExternalBytes) {
  std::string graph;
  for (int i = 0; i < 100; ++i)
    graph += Initializer(ExternalBytes(std::to_string(i), "w.bin", 0, 100'000));
  const std::string bundle =
      ModelOf(graph) + "\n@@file w.bin@@\n" + std::string(100'000, 'x');
  EXPECT_EQ(Name(test::CheckString(bundle).verdict), "ok");
  EXPECT_EQ(Rules(test::CheckString(bundle,
                                    {.limits = {.max_expanded_bytes = 1000}})),
            "over-limit");
}

}  // namespace
}  // namespace tensorgate::proto
