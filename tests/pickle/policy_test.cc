#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "objects/scanner.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/text.h"
#include "tests/pickle/opcodes.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::HasSubstr;

Findings Judge(const std::string& value,
               const std::vector<std::string>& admitted = {},
               const Limits& limits = {}) {
  const std::string bytes = Pickle(value);
  const MemorySource source(AsBytes(bytes));
  Budget budget(limits);
  Findings findings;
  pickle::Pickles pickles;
  const OpenOptions options{.allow_globals = admitted};
  pickle::Scanner scanner(pickles, options, budget, findings);
  pickle::Reader reader = scanner.Open(source, 0, source.size());
  findings.Add(scanner.Read(reader, {}).status());
  return findings;
}

std::string Ids(const Findings& findings) {
  std::set<std::string_view> ids;
  for (const Finding& finding : findings.list()) ids.insert(finding.rule->id);
  return absl::StrJoin(ids, " ");
}

std::string Vector() { return View(Storage("0", 2), 0, {2}, {1}); }

std::string Subclass(const std::string& function, const std::string& args,
                     const std::string& state) {
  return Call("torch._tensor._rebuild_from_type_v2",
              {function, Global("torch.Tensor"), args, state});
}

std::string WithAttribute(std::string_view name) {
  return Subclass(Global("torch._utils._rebuild_tensor_v2"),
                  Tuple(ViewArguments(Storage("0", 2), 0, {2}, {1})),
                  Dict({Text(name), kNone}));
}

std::string Record(const std::string& field, int64_t offset, int64_t flags) {
  return Build(Call("numpy.dtype", {Text("V8"), kFalse, kTrue}),
               Tuple({Int(3), Text("|"), kNone, Tuple({Text("a")}),
                      Dict({Text("a"), Tuple({field, Int(offset)})}), Int(8),
                      Int(1), Int(flags)}));
}

std::string Objects() { return NumpyDType("O8", "|", 63); }

TEST(PolicyTest, AcceptsWhatPicklersWrite) {
  const std::string delta =
      Call("datetime.timedelta", {Int(0), Int(0), Int(0)});
  for (const std::string& value : {
           Vector(),
           Call("torch._utils._rebuild_parameter",
                {Vector(), kTrue, Call("collections.OrderedDict")}),
           Call("torch.nn.parameter.Parameter", {Vector(), kTrue}),
           WithAttribute("note"),
           View(Storage("0", 2, "torch.cuda.HalfStorage"), 0, {2}, {1}),
           List({Global("torch.bfloat16"), Global("torch.per_tensor_affine"),
                 Call("torch.Size", {Ints({2})})}),
           Call("torch.device", {Text("cuda"), Int(0)}),
           New("torch.torch_version.TorchVersion", {Text("2.1")}),
           Build(SetItems(Call("collections.OrderedDict"), {Int(1), kNone}),
                 Dict({Text("_metadata"), kNone})),
           Call("collections.OrderedDict", {List({List({Text("a"), Int(1)})})}),
           Call("collections.defaultdict", {Global("collections.OrderedDict")}),
           Call("collections.Counter", {Dict({Int(1), Int(2)})}),
           Call("collections.deque", {Tuple({}), Int(3)}) + "Na",
           Call("__builtin__.set", {List({Int(1)})}),
           Call("__builtin__.xrange", {Int(0), Int(5), Int(1)}),
           Call("builtins.bytearray",
                {Call("_codecs.encode", {Text("a"), Text("latin1")})}),
           Call("datetime.datetime",
                {Bytes("0123456789"), Call("datetime.timezone", {delta})}),
           Call("pathlib.PosixPath", {Text("/"), Text("a")}),
           Build(New("argparse.Namespace"), Dict({Text("items"), Int(1)})),
           Build(Call("copy_reg._reconstructor",
                      {Global("argparse.Namespace"),
                       Global("__builtin__.object"), kNone}),
                 Dict({})),
           Call("numpy.core.multiarray.scalar",
                {NumpyDType("f4"), Bytes("abcd")}),
           NumpyArray(NumpyDType("U1", "<", 8, 4), {1}, Bytes("abcd")),
           NumpyArray(Objects(), {2}, List({kNone, Int(1)})),
           NumpyArray(Record(Objects(), 0, 27), {1}, List({Tuple({kNone})})),
           NumpyArray(Record(NumpyDType("f4"), 4, 16), {1}, Bytes("abcdefgh")),
       }) {
    EXPECT_EQ(Ids(Judge(value)), "") << Quote(value, 1000);
  }
}

TEST(PolicyTest, AllowsOnlyExactNames) {
  const std::pair<std::string, std::string> cases[] = {
      {Call("os.getcwd"), "pickle-dangerous-global"},
      {Call("posix.getcwd") + "0N", "pickle-dangerous-global"},
      {Text("os.path") + Text("curdir") + "\x93", "pickle-dangerous-global"},
      {"(ios\ngetcwd\n", "pickle-dangerous-global"},
      {Call("os.getcwd") + "\xff", "pickle-dangerous-global pickle-syntax"},
      {Global("ossify.Config"), "pickle-global"},
      {Global("__builtin__.getattr"), "pickle-global pickle-profile"},
      {Call("builtins.getattr", {Text("a"), Text("upper")}),
       "pickle-global pickle-profile"},
      {Global("torch._utils._rebuild_anything"), "pickle-global"},
      {Global("torch.sub.FloatStorage"), "pickle-global"},
      {"ccollections\nOrderedDict.fromkeys\n", "pickle-global"},
      {"ctorch\n_utils._rebuild_tensor\n", "pickle-global"},
      {Call("collections.defaultdict", {Global("builtins.len")}),
       "pickle-global"},
      {"\x82\x01", "pickle-computed-global"},
      {Call("torch.torch_version.TorchVersion", {Text("os")}) + Text("getcwd") +
           "\x93",
       "pickle-computed-global"},
      {Call("collections.OrderedDict") + ")R", "pickle-computed-global"},
      {"\x95" + Raw(uint64_t{1}) + "K\1", "pickle-framing"},
  };
  for (const auto& [value, want] : cases) {
    const Findings findings = Judge(value);
    EXPECT_EQ(Ids(findings), want) << Quote(value);
    EXPECT_EQ(findings.verdict(), Verdict::kUnsafe);
  }
}

TEST(PolicyTest, RefusesListedGlobalsThatAreMisused) {
  const std::pair<const char*, std::string> cases[] = {
      {"another codec", Call("_codecs.encode", {Text("a"), Text("rot13")})},
      {"a size for bytearray", Call("builtins.bytearray", {Int(1LL << 40)})},
      {"a range for set",
       Call("builtins.set",
            {Call("builtins.range", {Int(0), Int(1LL << 40), Int(1)})})},
      {"ndarray called", Call("numpy.ndarray", {Ints({1})})},
      {"storage class called", Call("torch.FloatStorage", {Int(1)})},
      {"NEWOBJ on a function",
       New("torch._utils._rebuild_tensor",
           {Storage("0", 1), Int(0), Ints({}), Ints({})})},
      {"INST", "(icollections\nOrderedDict\n"},
      {"arguments in a list", Global("collections.OrderedDict") + "]R"},
      {"callable as the root", Global("torch.storage._load_from_bytes")},
      {"callable as an item", List({Global("collections.OrderedDict")})},
      {"callable as an attribute",
       Build(New("argparse.Namespace"),
             Dict({Text("a"), Global("builtins.set")}))},
      {"slot reused as data",
       List({Global("collections.defaultdict") +
                 Put(Tuple({Global("builtins.set")}), 0) + "R",
             Get(0)})},
      {"function as a factory",
       Call("collections.defaultdict", {Global("_codecs.encode")})},
      {"subclass of any function",
       Subclass(Global("_codecs.encode"), Tuple({Text("a"), Text("latin1")}),
                kNone)},
      {"subclass with other arguments",
       Subclass(Global("torch._utils._rebuild_tensor"), Tuple({}), kNone)},
      {"reconstructed ndarray",
       Call("copyreg._reconstructor",
            {Global("numpy.ndarray"), Global("numpy.ndarray"), Ints({1})})},
      {"listed class as a module",
       Persistent(
           Tuple({Text("module"), Global("builtins.set"), kNone, kNone})) +
           ")R"},
      {"BUILD on a global",
       Build(Global("argparse.Namespace"), Dict({})) + "0N"},
      {"BUILD on a tensor",
       Build(Vector(), Tuple({Storage("0", 2), Int(0), Ints({9}), Ints({1})}))},
      {"BUILD on a storage", Build(Storage("0", 2), Dict({}))},
      {"BUILD sets a dunder",
       Build(New("argparse.Namespace"), Dict({Text("__class__"), kNone}))},
      {"BUILD sets a method",
       Build(Call("collections.OrderedDict"), Dict({Text("items"), kNone}))},
      {"BUILD sets slots",
       Build(Call("collections.OrderedDict"), Tuple({kNone, Dict({})}))},
      {"tensor's data replaced", WithAttribute("data")},
      {"tensor's method replaced", WithAttribute("add_")},
      {"SETITEM on a tensor", SetItems(Vector(), {Int(0), Int(1)})},
      {"SETITEM on a storage", SetItems(Storage("0", 2), {Int(0), Int(1)})},
      {"SETITEM on a list", SetItems(List({kNone}), {Int(0), Int(1)})},
      {"APPEND on an OrderedDict", Call("collections.OrderedDict") + "Na"},
      {"size changed afterwards",
       Call("torch.Size", {Put(List({}), 0)}) + Get(0) + "K\1a"},
      {"objects over bytes", NumpyArray(Objects(), {1}, Bytes("abcdefgh"))},
      {"object scalar",
       Call("numpy.core.multiarray.scalar", {Objects(), Bytes("abcdefgh")})},
      {"objects from a buffer",
       Call("numpy.core.numeric._frombuffer",
            {Bytes("abcdefgh"), Objects(), Ints({1}), Text("C")})},
      {"too few objects", NumpyArray(Objects(), {2}, List({kNone}))},
      {"objects added afterwards",
       NumpyArray(Objects(), {1}, Put(List({}), 0)) + Get(0) + "Na"},
      {"object dtype without its flags", NumpyDType("O8", "|", 0)},
      {"number with object flags", NumpyDType("f8", "<", 63)},
      {"string of another size", NumpyDType("S4", "|", 0, 400)},
      {"record hides objects", Record(Objects(), 0, 16)},
      {"field outside its record", Record(NumpyDType("f4"), 5, 16)},
      {"dtype built twice",
       Build(NumpyDType("f4"), Tuple({Int(3), Text(">"), kNone, kNone, kNone,
                                      Int(-1), Int(-1), Int(0)}))},
      {"shared builtin dtype",
       Call("numpy.dtype", {Text("f4"), kFalse, kFalse})},
  };
  for (const auto& [name, value] : cases)
    EXPECT_EQ(Ids(Judge(value)), "pickle-misuse") << name;
}

// NumPy would take most of these, but its pickler writes only a kind and a
// size.
TEST(PolicyTest, ATypeCodeIsAKindAndASize) {
  const auto ids = [](std::string_view code) {
    return Ids(Judge(Call("numpy.dtype", {Text(code), kFalse, kTrue})));
  };
  for (const char* code : {"f4", "M8", "S0", "V00000000008"})
    EXPECT_EQ(ids(code), "") << code;
  for (const char* code :
       {"", "f", "<f4", ">i8", "M8[s]", "f4,f4", "a4", "V000000000008"})
    EXPECT_EQ(ids(code), "pickle-misuse") << code;
}

TEST(PolicyTest, NamesTheFlagThatAdmitsAGlobal) {
  const std::string value = Build(New("my.config.Config"),
                                  Dict({Text("a"), Global("__builtin__.len")}));
  EXPECT_THAT(Judge(New("my.config.Config")).list()[0].message,
              HasSubstr("--allow-global my.config.Config"));
  EXPECT_THAT(Judge(value).list()[0].message,
              HasSubstr("my.config.Config, __builtin__.len; if you trust them, "
                        "pass --allow-global for each"));
  EXPECT_EQ(Judge(value, {"my.config.Config"}).verdict(), Verdict::kUnsafe);
  EXPECT_EQ(
      Judge(value, {"my.config", "my.config.Conf", "builtins.len"}).verdict(),
      Verdict::kUnsafe);
  const Findings admitted = Judge(value, {"my.config.Config", "builtins.len"});
  EXPECT_EQ(admitted.verdict(), Verdict::kOk);
  EXPECT_EQ(Ids(admitted), "pickle-admitted");
  EXPECT_EQ(Ids(Judge(Global("__builtin__.long"), {"builtins.int"})),
            "pickle-admitted");
  EXPECT_EQ(Judge(Global("builtins.set"), {"builtins.set"}).verdict(),
            Verdict::kOk);
  EXPECT_EQ(
      Judge(Build(Global("my.Config"), Dict({})), {"my.Config"}).verdict(),
      Verdict::kUnsafe);
  EXPECT_EQ(Judge(Call("my.Config") + ")R", {"my.Config"}).verdict(),
            Verdict::kUnsafe);
}

TEST(PolicyTest, OffersNoFlagThatAShellWouldExpand) {
  EXPECT_THAT(Judge(Global("a$(b).c")).list()[0].message,
              ::testing::Not(HasSubstr("--allow-global")));
}

TEST(PolicyTest, MergesRepeatsAndCountsNoOpcodes) {
  const Findings findings = Judge(List(Values(6000, New("models.Conv"))));
  ASSERT_EQ(findings.list().size(), 1);
  EXPECT_EQ(findings.list()[0].count, 6000);
  EXPECT_EQ(Ids(Judge(List(Values(2000, Vector())))), "");
}

TEST(PolicyTest, BoundsTheWorkOnOneListPassedManyTimes) {
  const std::string value = Put(Ints(std::vector<int64_t>(5000, 1)), 0) +
                            List(Values(5000, Call("torch.Size", {Get(0)})));
  EXPECT_EQ(Ids(Judge(value, {}, {.max_memory_bytes = 8 << 20})), "over-limit");
}

RC_GTEST_PROP(PolicyTest, NothingAfterAnImportHidesIt,
              (const std::string& rest)) {
  RC_ASSERT(Judge(Global("os.getcwd") + rest).verdict() == Verdict::kUnsafe);
}

}  // namespace

}  // namespace tensorgate::opcodes
