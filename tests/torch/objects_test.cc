#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/convert.h"
#include "tensorgate/torch.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using NodeKind = TorchNode::Kind;

std::string Object(const std::string& state) {
  return Build(New("my.Thing"), state);
}

std::string Module(const Values& parameters, const Values& buffers = {},
                   const Values& modules = {}, Values more = {}) {
  more.insert(more.end(),
              {Text("_modules"), Dict(modules), Text("_buffers"), Dict(buffers),
               Text("_parameters"), Dict(parameters)});
  return Object(Dict(more));
}

// Each level holds the one below it twice.
std::string Doubled(const std::string& leaf, int levels) {
  std::string value = leaf;
  for (int i = 0; i < levels; ++i) value += "2\x86";
  return value;
}

std::string MetadataOf(const std::string& file,
                       const OpenOptions& options = {}) {
  return ToJson(Must(OpenString(file, options)).metadata());
}

TEST(NamesTest, AreDottedPaths) {
  const std::pair<std::string, std::string> cases[] = {
      {Element(1), "tensor=1"},
      {List({Element(1), kNone, Tuple({Element(2)})}), "0=1 2.0=2"},
      {Dict({Int(-3), Element(1), kTrue, Element(2), Float(2.5), Element(3),
             Tuple({Int(1), Text("x")}), Element(4)}),
       "-3=1 True=2 2.5=3 (1, 'x')=4"},
      {Dict({Global("lightning.Checkpoint"), Dict({Text("best"), Element(1)})}),
       "lightning.Checkpoint.best=1"},
      {Dict({Text(""), Dict({Text("a"), Element(1)})}), ".a=1"},
      {Dict({Element(0), Dict({Text("step"), Element(1)})}), "0.step=1"},
      {Dict(
           {Text("a.b"), Element(1), Text("a"), Dict({Text("b"), Element(2)})}),
       "a.b=1 a.b#2=2"},
      {Dict({Int(1), Element(1), Text("1"), Element(2)}), "1=1 1#2=2"},
      {Dict({Text("a"), Element(1), Text("b"), Element(2), Text("a"),
             Element(3)}),
       "a=3 b=2"},
      {Dict({Text("a"), Put(List({Element(1)}), 0), Text("b"), Get(0)}),
       "a.0=1 b.0=1"},
      {SetItems(Put("}", 0), {Text("self"), Get(0), Text("w"), Element(1)}),
       "w=1"},
      {Call("collections.OrderedDict", {List({List({Text("a"), Element(1)})})}),
       "a=1"},
      {Call("collections.deque") + Element(1) + "a", "0=1"},
      {Build(New("argparse.Namespace"), Dict({Text("mean"), Element(1)})),
       "mean=1"},
      {Object(Dict({Text("w"), Element(1)})), "w=1"},
      {Object(Tuple({kNone, Dict({Text("slot"), Element(1)})})), "slot=1"},
      {Object(List({Element(1)})), "0=1"},
      {New("my.Pair", {Element(1), Element(2)}), "0=1 1=2"},
      {Call("my.Wrapper", {Dict({Text("w"), Element(1)})}), "w=1"},
      {Build(SetItems(New("my.AttrDict"), {Text("w"), Put(Element(1), 0)}),
             Dict({Text("w"), Get(0)})),
       "w=1"},
      {List({Put(New("my.Thing"), 0),
             Build(Get(0), Dict({Text("w"), Element(1)}))}),
       "0.w=1 1.w=1"},
      {Module({Text("p"), Element(1), Text("absent"), kNone},
              {Text("b"), Element(2)},
              {Text("m"), Put(Module({Text("w"), Element(3)}), 0), Text("n"),
               Get(0)}),
       "p=1 b=2 m.w=3 n.w=3"},
  };
  for (const auto& [value, listing] : cases)
    EXPECT_EQ(Listing(Zip(value)), listing);
}

TEST(NamesTest, NoTensorIsLeftOutInSilence) {
  const std::string module = Zip(
      Module({Text("p"), Put(Element(1), 0)}, {Text("cache"), Element(2)}, {},
             {Text("_non_persistent_buffers_set"),
              Call("builtins.set", {List({Text("cache")})}), Text("loose"),
              List({Element(3)})}));
  EXPECT_EQ(Listing(module), "p=1");
  EXPECT_THAT(Said(module), ::testing::AllOf(HasSubstr("tensor \"cache\""),
                                             HasSubstr("tensor \"loose.0\"")));
  EXPECT_EQ(Outcome(Zip(Dict({Text("a"), Element(1), Text("a"), Element(2)}))),
            "ok: unnamed-array");
  EXPECT_EQ(Outcome(Zip(Dict({Int(1), Element(1), Text("1"), Element(2)}))),
            "ok: name-collision");
}

TEST(NamesTest, SharingAndCyclesCannotBlowUp) {
  const std::string barren = Zip(Dict(
      {Text("laughs"), Doubled(List({Int(1)}), 200), Text("w"), Element(1)}));
  EXPECT_EQ(Listing(barren), "w=1");
  EXPECT_LT(MetadataOf(barren).size(), 1 << 20);
  EXPECT_EQ(
      Outcome(Zip(Doubled(Element(1), 200)), {.limits = {.max_tensors = 1000}}),
      "unchecked: over-limit");

  // Forty lists that each hold a tensor and all forty.
  std::string clique;
  Values all;
  for (uint32_t i = 0; i < 40; ++i) {
    clique += Put(List({Element(1)}), i) + "0";
    all.push_back(Get(i));
  }
  for (const std::string& list : all)
    clique += list + "(" + absl::StrJoin(all, "") + "e0";
  EXPECT_EQ(Must(OpenString(Zip(clique + Get(0)))).tensors().size(), 40);

  EXPECT_EQ(Outcome(Zip(Element(1) + std::string(1000, '\x85'))), "ok");
  EXPECT_EQ(Outcome(Zip(Element(1) + std::string(1001, '\x85'))),
            "unchecked: over-limit");
}

TEST(KeyTest, SelectsASubtree) {
  const std::string file =
      Zip(Dict({Text("model"),
                Dict({Text("ema"), List({Element(1)}), Text("lr"), Int(2)}),
                Text("a.b"), Element(2), Int(7), Element(3)}));
  EXPECT_EQ(Listing(file, {.key = "model"}), "ema.0=1");
  EXPECT_EQ(Listing(file, {.key = "model.ema"}), "0=1");
  EXPECT_EQ(Listing(file, {.key = "a.b"}), "tensor=2");
  EXPECT_EQ(Listing(file, {.key = "7"}), "tensor=3");
  EXPECT_EQ(MetadataOf(file, {.key = "model"}), R"({"lr":2})");
  EXPECT_EQ(Outcome(file, {.key = "model"}), "ok");
  const absl::Status missing = OpenString(file, {.key = "state_dict"}).status();
  EXPECT_EQ(missing.code(), absl::StatusCode::kNotFound);
  EXPECT_THAT(missing.message(), HasSubstr(R"(has "7", "a.b", "model")"));
  EXPECT_THAT(OpenString(file, {.key = "model.x"}).status().message(),
              HasSubstr(R"("model" has "ema", "lr")"));
}

TEST(MetadataTest, HoldsEverythingButTensors) {
  for (const char* seed :
       {"torch/ok.training.ckpt", "torch/ok.protocol4.pt",
        "pickle/ok.protocol0.pkl", "pickle/ok.protocol5.pkl"}) {
    EXPECT_EQ(
        MetadataOf(Seed(seed)),
        R"j({"epoch":3,"seed":18446744073709551615,"best":0.25,"args":{"lr":0.5,"out":"/a/b"},"when":"2024-05-01T12:00:00+00:00",)j"
        R"j("classes":["cat","é"],"records":[[null,0]],"dates":"<numpy.ndarray>","values":[[2],"cuda:1","torch.float16",[1],"�",)j"
        R"j("builtins.complex(0.0, 1.0)","builtins.range(0, 2, 1)"],"recent":[1],"cycle":[1,"<cycle>"]})j")
        << seed;
  }
  EXPECT_EQ(
      MetadataOf(Zip(List({Element(1), Object(Dict({Text("a"), Int(1)}))}))),
      R"({"value":[null,{"__class__":"my.Thing","a":1}]})");
  EXPECT_EQ(MetadataOf(Zip(Element(1))), "{}");
  EXPECT_EQ(ToJson(Must(OpenString(Zip(Ints({1, 2, 3})))).metadata(1)),
            R"({"value":{"length":3,"first":[1]}})");
}

TEST(MetadataTest, ConversionSaysThatTorchWroteIt) {
  const test::TempFolder folder;
  const Model model =
      Must(OpenString(Zip(Dict({Text("w"), Element(1), Text("format"),
                                Text("mine"), Text("epoch"), Int(3)}))));
  ASSERT_TRUE(Convert(model, folder / "out.safetensors").ok());
  const absl::StatusOr<Model> converted = Open(folder / "out.safetensors");
  EXPECT_EQ(Listing(converted), "w=1");
  EXPECT_THAT(ToJson(converted->metadata()), HasSubstr(R"("format":"pt")"));
}

const TorchNode& At(const TorchGraph& graph, const TorchNode::Pairs& pairs,
                    std::string_view key) {
  for (const auto& [name, value] : pairs) {
    if (graph.nodes[name].text == key) return graph.nodes[value];
  }
  throw std::out_of_range(std::string(key));
}

TEST(GraphTest, KeepsValuesSharingAndCycles) {
  const TorchGraph graph =
      Must(ReadTorchGraph(Must(OpenString(Seed("torch/ok.training.ckpt")))));
  const auto at = [&](std::string_view key) -> const TorchNode& {
    return At(graph, graph.root().entries, key);
  };
  EXPECT_EQ(at("epoch").integer, 3);
  EXPECT_EQ(at("seed").text, std::string(8, '\xff') + '\0');
  EXPECT_EQ(&graph.nodes[at("cycle").items[1]], &at("cycle"));
  EXPECT_EQ(At(graph, at("args").attributes, "lr").number, 0.5);
  EXPECT_EQ(at("best").text, "numpy.generic");
  EXPECT_EQ(graph.nodes[at("best").arguments[1]].text, Raw(0.25F));
  EXPECT_EQ(
      graph.nodes[graph.nodes[at("dates").arguments[0]].arguments[0]].text,
      "<M8[1D]");
  EXPECT_EQ(graph.nodes[at("recent").arguments[0]].integer, 5);
  std::vector<NodeKind> kinds;
  for (const size_t item : at("values").items)
    kinds.push_back(graph.nodes[item].kind);
  EXPECT_THAT(kinds,
              ElementsAre(NodeKind::kValue, NodeKind::kValue, NodeKind::kGlobal,
                          NodeKind::kSet, NodeKind::kBytes, NodeKind::kValue,
                          NodeKind::kValue));
  EXPECT_EQ(graph.tensors[at("array").integer].origin,
            TorchTensor::Origin::kNumpyArray);

  EXPECT_EQ(at("state_dict").text, "collections.OrderedDict");
  const TorchNode& weight = At(graph, at("state_dict").entries, "w");
  EXPECT_EQ(At(graph, weight.attributes, "note").text, "frozen");
  EXPECT_EQ(graph.tensors[weight.integer].origin,
            TorchTensor::Origin::kParameter);
  EXPECT_TRUE(graph.tensors[weight.integer].requires_grad);
}

TEST(GraphTest, KeepsTies) {
  const TorchGraph graph =
      Must(ReadTorchGraph(Must(OpenString(Seed("torch/ok.views.pt")))));
  const auto view = [&](std::string_view key) {
    return graph.tensors[At(graph, graph.root().entries, key).integer].view;
  };
  EXPECT_EQ(&At(graph, graph.root().entries, "whole"),
            &At(graph, graph.root().entries, "tied"));
  EXPECT_EQ(view("corner")->storage, view("whole")->storage);
  EXPECT_NE(view("bool")->storage, view("whole")->storage);
  EXPECT_EQ(view("corner")->offset, 6);
  EXPECT_THAT(view("t")->strides, ElementsAre(1, 4));
  EXPECT_FALSE(view("neg"));
  EXPECT_THAT(test::ReadValues<float>(graph.storages[view("corner")->storage],
                                      DType::kF32),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST(GraphTest, LeavesTheRestInert) {
  const std::string huge = Call(
      "torch.Size", {Call("builtins.range", {Int(0), Int(1LL << 40), Int(1)})});
  const std::string blob(100'000, 'x');
  Model model = Must(
      OpenString(Zip(List({Call("os.getcwd"), huge, Bytes(blob),
                           Module({}, {}, {}, {Text("loose"), Element(4)})}))));
  const TorchGraph graph = Must(ReadTorchGraph(model));
  const auto item = [&](size_t i) -> const TorchNode& {
    return graph.nodes[graph.root().items[i]];
  };
  EXPECT_EQ(item(0).kind, NodeKind::kObject);
  EXPECT_EQ(item(0).text, "os.getcwd");
  EXPECT_EQ(item(1).kind, NodeKind::kObject);
  EXPECT_EQ(item(2).text, blob);
  EXPECT_EQ(
      test::ReadBytes(
          graph.tensors[At(graph, item(3).attributes, "loose").integer].tensor),
      Raw(4.0F));
  model.Close();
  EXPECT_EQ(ReadTorchGraph(model).status().code(),
            absl::StatusCode::kFailedPrecondition);
  EXPECT_EQ(ReadTorchGraph(Must(OpenString(test::SafetensorsFile("{}"))))
                .status()
                .code(),
            absl::StatusCode::kInvalidArgument);
}

}  // namespace

}  // namespace tensorgate::opcodes
