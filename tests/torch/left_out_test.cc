// Arrays that are not listed, and metadata that is not carried whole.
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/convert.h"
#include "tensorgate/diff.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string State(const std::string& dtype = NumpyDType("f4"),
                  const std::string& data = Bytes(Floats())) {
  return Tuple({Int(1), Ints({6}), dtype, kFalse, data});
}

// As JAX and dill pass NumPy's reduction to a helper.
std::string Wrapped(std::string_view helper,
                    const std::string& state = State()) {
  return Call(helper, {Global("numpy._core.multiarray._reconstruct"),
                       Tuple({Global("numpy.ndarray"), Ints({0}), Bytes("b")}),
                       state, kNone});
}

std::string Foreign() { return Wrapped("my.helper"); }

std::string Module(const Values& parameters, Values more) {
  more.insert(more.end(), {Text("_modules"), Dict({}), Text("_buffers"),
                           Dict({}), Text("_parameters"), Dict(parameters)});
  return Build(New("my.Net"), Dict(more));
}

// Where each lost array lies, or "?" for those without a name.
std::vector<std::string> Lost(const std::string& value,
                              const OpenOptions& options = {}) {
  const Model model = Must(OpenString(Zip(value), options));
  std::vector<std::string> places;
  for (const Finding& finding : model.report().findings) {
    if (finding.rule->id == "unnamed-array")
      places.push_back(finding.tensor.value_or("?"));
  }
  return places;
}

TEST(UnnamedArrayTest, IsFoundInAMemberThatTorchDoesNotRead) {
  const auto with = [](const std::string& member) {
    return Outcome(Zip(Element(0), {{"extra.pkl", member}}));
  };
  EXPECT_THAT(with(Legacy(View(LegacyStorage("0", 6), 0, {6}, {1}))),
              HasSubstr("unnamed-array"));
  EXPECT_THAT(with(Pickle(NumpyArray(NumpyDType("f4"), {6}, Bytes(Floats())))),
              HasSubstr("unnamed-array"));
  EXPECT_EQ(with(Pickle(Element(1))), with(Pickle(Int(1))));
}

TEST(UnnamedArrayTest, IsFoundInEveryForm) {
  const std::string latin1 =
      Call("_codecs.encode", {Text(std::string(24, 'a')), Text("latin1")});
  const std::pair<std::string_view, std::string> cases[] = {
      {"an unknown helper", Wrapped("my.helper")},
      {"protocol 2", Wrapped("my.helper", State(NumpyDType("f4"), latin1))},
      {"Python 2",
       Wrapped("my.helper", State(NumpyDType("f4"), Sized('T', Floats())))},
      {"an extension type",
       Wrapped("my.helper",
               State(Call("numpy.dtype", {Global("ml_dtypes.bfloat16")})))},
      {"another class's state",
       Build(Call("my.rebuild"),
             Tuple({Int(1), Ints({6}), NumpyDType("f4"), kFalse,
                    Bytes(Floats()), Bytes("mask.."), kNone}))},
      {"attributes",
       Build(New("my.Array"), Dict({Text("type"), NumpyDType("f4"),
                                    Text("data"), Bytes(Floats())}))},
      {"a bare state", State()},
      {"raw elements",
       NumpyArray(NumpyDType("V4", "|", 0, 4), {6}, Bytes(Floats()))},
      {"frombuffer", Call("numpy.frombuffer", {Bytes(Floats()), Text("f4")})},
      {"array.array", Call("array.array", {Text("f"), List({Float(1)})})},
  };
  for (const auto& [name, array] : cases) {
    EXPECT_THAT(Lost(Dict({Text("a"), Dict({Text("w"), array})})),
                ElementsAre("a.w"))
        << name;
  }
}

TEST(UnnamedArrayTest, IsFoundWhereNoNameLeads) {
  const std::pair<std::string_view, std::string> cases[] = {
      {"a dict key", Dict({Element(1), Int(0)})},
      {"a foreign dict key", Dict({Foreign(), Int(0)})},
      {"popped", Element(1) + "0" + kNone},
      {"a popped storage", Storage("0", 6) + "0" + kNone},
      {"in a slice", Call("builtins.slice", {Element(1), kNone, kNone})},
      {"a storage as a key", Dict({Storage("0", 6), Int(0)})},
  };
  for (const auto& [name, value] : cases)
    EXPECT_THAT(Lost(value), ElementsAre("?")) << name;
}

TEST(UnnamedArrayTest, CanBeAnEmptyStorage) {
  const auto outcome = [](const std::string& value) {
    return Outcome(Zip(value, {{"data/0", ""}}));
  };
  EXPECT_EQ(outcome(Dict({Storage("0", 0), Int(0)})), "ok: unnamed-array");
  EXPECT_EQ(outcome(Dict({Text("w"), Storage("0", 0)})), "ok");
  EXPECT_EQ(outcome(View(Storage("0", 0), 0, {0}, {1})), "ok");
}

TEST(UnnamedArrayTest, OrdinaryValuesAreNone) {
  const std::string array = NumpyArray(NumpyDType("f4"), {6}, Bytes(Floats()));
  const std::pair<std::string_view, std::string> cases[] = {
      {"an array", array},
      {"an array in a helper", Call("numpy.asarray", {array})},
      {"a scalar", Call("numpy._core.multiarray.scalar",
                        {NumpyDType("f4"), Bytes("1234")})},
      {"a dtype and text", Tuple({NumpyDType("f4"), Text("relu")})},
      {"text in a helper",
       Wrapped("my.helper", State(NumpyDType("S4", "|", 0, 4)))},
      {"an optimizer's keys",
       List({Dict({Put(Element(1), 0), Int(0)}), Get(0)})},
      {"an old parameter's gradient",
       Build(New("torch.nn.parameter.Parameter"),
             Tuple({Element(1), Element(2), kNone, kTrue, kFalse}))},
  };
  for (const auto& [name, value] : cases)
    EXPECT_THAT(Lost(value), IsEmpty()) << name;
}

TEST(UnnamedArrayTest, OutsideAStateDictIsOnlyANote) {
  const std::string module = Module(
      {Text("p"), Element(1)},
      {Text("cache"), Foreign(), Text("table"), Dict({Element(2), Int(0)})});
  EXPECT_THAT(Lost(module), IsEmpty());
  EXPECT_THAT(Said(Zip(module)),
              ::testing::AllOf(HasSubstr("tensor \"cache\""),
                               HasSubstr("1 tensor without a name")));
  EXPECT_THAT(Lost(Module({Text("p"), Foreign()}, {})), ElementsAre("p"));
  // A way back from the module does not excuse what lies beside it.
  EXPECT_THAT(Lost(SetItems(Put("}", 0),
                            {Text("net"), Module({}, {Text("owner"), Get(0)}),
                             Element(1), Int(0)})),
              ElementsAre("?"));
}

TEST(UnnamedArrayTest, AKeyExcusesOnlyWhatIsOutsideIt) {
  const std::string value =
      Dict({Text("plain"), Element(1), Text("foreign"), List({Foreign()}),
            Text("keyed"), Dict({Element(2), Int(0)})});
  EXPECT_THAT(Lost(value, {.key = "plain"}), IsEmpty());
  EXPECT_THAT(Lost(value, {.key = "foreign"}), ElementsAre("0"));
  EXPECT_THAT(Lost(value, {.key = "keyed"}), ElementsAre("?"));
}

TEST(UnnamedArrayTest, FailsConvertAndDiff) {
  const test::TempFolder folder;
  const std::string out = folder / "out.safetensors";
  const Model model = Must(
      OpenString(Zip(Dict({Text("a"), Element(1), Text("w"), Foreign()}))));
  EXPECT_EQ(test::RuleId(Convert(model, out)), "unnamed-array");
  EXPECT_EQ(test::RuleId(Convert(model, folder / "out.tlf32")),
            "unnamed-array");
  EXPECT_THAT(folder.List(), IsEmpty());
  Must(Convert(model, out, {.skip_unreadable = true}));
  const Model converted = Must(Open(out));
  EXPECT_EQ(Listing(converted), "a=1");
  for (const DiffReport& report :
       {Must(Diff(model, converted)), Must(Diff(converted, model))}) {
    EXPECT_FALSE(report.equal());
    EXPECT_EQ(test::RuleId(report.uncompared), "unnamed-array");
  }
}

TEST(ByteOrderTest, WarnsWhereTorchSwapsOtherUnits) {
  const auto file = [](std::string_view dtype, const char* order) {
    Values arguments = ViewArguments(
        Storage("0", 4, "torch.storage.UntypedStorage"), 0, {2}, {1});
    arguments.push_back(Global(dtype));
    return Zip(Call("torch._utils._rebuild_tensor_v3", arguments),
               {{"byteorder", order}, {"data/0", std::string("\0\1\0\2", 4)}});
  };
  EXPECT_EQ(Outcome(file("torch.uint16", "big")), "ok: byte-order-differs");
  EXPECT_EQ(Listing(file("torch.uint16", "big")), "tensor=1,2");
  EXPECT_EQ(Outcome(file("torch.uint16", "little")), "ok");
  EXPECT_EQ(Outcome(file("torch.float8_e5m2", "big")), "ok");
}

TEST(ShortenedMetadataTest, ConvertNamesEachKeyThatIsNotWhole) {
  const test::TempFolder folder;
  const Model model = Must(OpenString(
      Zip(Dict({Text("short"), Bytes("abc"), Text("long"),
                List({Bytes(std::string(100'000, 'x'))}), Text("deep"),
                Int(1) + std::string(65, '\x85'), Text("w"), Element(1)}))));
  std::vector<std::string> said;
  Must(Convert(model, folder / "out.safetensors",
               {.on_warning = [&](const Finding& finding) {
                 said.push_back(Describe(finding));
               }}));
  EXPECT_THAT(said, ElementsAre(HasSubstr("\"long\" is not carried whole"),
                                HasSubstr("\"deep\" is not carried whole")));
}

}  // namespace
}  // namespace tensorgate::opcodes
