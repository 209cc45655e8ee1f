// The parts of the pickle policy (docs/pickle.md and docs/readings.md), and the
// conditions that tests/pickle/policy_test.cc does not reach.
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "parsers/pickle/reader.h"
#include "tests/pickle/opcodes.h"
#include "tests/validators/table.h"
#include "validators/pickle/allow_list.h"
#include "validators/pickle/array_dtype.h"
#include "validators/pickle/danger.h"
#include "validators/pickle/members.h"
#include "validators/pickle/policy.h"
#include "validators/pickle/reach.h"
#include "validators/pickle/signature.h"

namespace tensorgate::opcodes {
namespace {

using pickle::Opcode;
using pickle::Ref;
using pickle::Role;
using std::string_view_literals::operator""sv;

constexpr char kMisuse[] = "pickle-misuse";
constexpr char kUnlisted[] = "pickle-global";
constexpr char kAdmitted[] = "pickle-admitted";
constexpr char kComputed[] = "pickle-computed-global";

// A graph and its policy. `findings` has only what the policy reports.
struct Judged {
  explicit Judged(Values names = {}, const Limits& limits = {})
      : admitted(std::move(names)), budget(limits) {}

  // Adds a pickle to the graph and gives its value; None if it breaks off.
  Ref Parse(std::string bytes) {
    const MemorySource& source =
        sources.emplace_back(AsBytes(inputs.emplace_back(std::move(bytes))));
    pickle::Reader reader(source, 0, source.size(), graph, arena, parse_budget);
    const absl::StatusOr<Ref> value = reader.Next();
    // A malformed row would test less than it seems to.
    EXPECT_NE(Fired(value.status()), "pickle-syntax") << value.status();
    return value.value_or(Ref());
  }

  std::string Check() {
    const absl::Status status = policy.Check({});
    return Fired(findings, status);
  }

  Values admitted;
  Budget budget;
  Budget parse_budget{Limits{}};
  std::deque<std::string> inputs;
  std::deque<MemorySource> sources;
  Arena arena;
  pickle::Graph graph;
  pickle::Meanings meanings{graph};
  Findings findings;
  OpenOptions options{.allow_globals = admitted};
  pickle::Policy policy{meanings, options, budget, findings};
};

std::string Judge(const std::string& value, const Values& admitted = {}) {
  Judged judged(admitted);
  judged.Parse(Pickle(value));
  return judged.Check();
}

std::string Vector() { return View(Storage("0", 2), 0, {2}, {1}); }
std::string Objects() { return NumpyDType("O8", "|", 63); }
std::string Attributes(std::string_view name) {
  return Dict({Text(name), kNone});
}
// How a legacy checkpoint names the class of a module.
std::string WithSource(std::string_view name) {
  return Persistent(
      Tuple({Text("module"), Global(name), Text("a.py"), Text("")}));
}

TEST(FindSymbolTest, KnowsOnlyExactPairs) {
  const auto listed = [](std::string_view module, std::string_view name) {
    return YesNo(pickle::FindSymbol(module, name).role != Role::kUnlisted);
  };
  ExpectRows({
      {"the longest pair",
       listed("torch._utils", "_rebuild_device_tensor_from_cpu_tensor"), "yes"},
      {"a prefix of a name", listed("builtins", "se"), "no"},
      {"another module's name", listed("collections", "set"), "no"},
      {"no name", listed("torch", ""), "no"},
      {"Python 2's module", listed("copy_reg", "_reconstructor"), "yes"},
      {"Python 2's name", listed("__builtin__", "xrange"), "yes"},
      {"its name in Python 3's module", listed("builtins", "xrange"), "no"},
      {"a dtype's alias", listed("torch", "half"), "yes"},
      {"a storage on a GPU", listed("torch.cuda", "QInt8Storage"), "yes"},
      {"a type without a storage", listed("torch", "Storage"), "no"},
      {"a legacy tensor", listed("torch", "HalfTensor"), "yes"},
      {"no quantized one", listed("torch", "QInt8Tensor"), "no"},
      {"no complex one", listed("torch", "ComplexFloatTensor"), "no"},
      {"as spelled", pickle::SpelledName({"__builtin__", "long"}),
       "__builtin__.long"},
      {"long in Python 3", pickle::ModernName({"__builtin__", "long"}),
       "builtins.int"},
      {"unicode in Python 3", pickle::ModernName({"__builtin__", "unicode"}),
       "builtins.str"},
  });
}

TEST(KnownDangerTest, CoversANameAndAllBeneathIt) {
  const auto danger = [](std::string_view module, std::string_view name) {
    return pickle::KnownDanger({module, name});
  };
  ExpectRows({
      {"a function", danger("builtins", "eval"),
       "which can run arbitrary code"},
      {"in Python 2", danger("__builtin__", "open"),
       "which can read or change files"},
      {"a longer function", danger("builtins", "evaluate"), ""},
      {"a module", danger("os", "getcwd"),
       "from a module that can run commands"},
      {"a submodule", danger("http.client", "a"),
       "from a module that can reach the network"},
      {"a longer module", danger("ossify", "a"), ""},
      {"another package's module", danger("my.os", "a"), ""},
  });
}

TEST(IsReservedAttributeTest, GoesByTheOwnersMembers) {
  const auto is = [](Role owner, std::string_view name) {
    return YesNo(pickle::IsReservedAttribute(owner, name));
  };
  using enum Role;
  ExpectRows({
      {"a dunder", is(kNamespace, "__class__"), "yes"},
      {"a long dunder", is(kNamespace, std::string(99, '_')), "yes"},
      {"only starts like one", is(kNamespace, "__private"), "no"},
      {"only ends like one", is(kNamespace, "private__"), "no"},
      {"a long name", is(kParameter, std::string(99, 'a')), "no"},
      {"a Namespace's method", is(kNamespace, "_get_kwargs"), "yes"},
      {"a dict's method on a Namespace", is(kNamespace, "items"), "no"},
      {"a dict's method", is(kOrderedDict, "move_to_end"), "yes"},
      {"what an unpickler calls", is(kOrderedDict, "extend"), "yes"},
      {"a tensor's property on a dict", is(kOrderedDict, "shape"), "no"},
      {"a tensor's first member", is(kParameter, "H"), "yes"},
      {"its last", is(kParameter, "zero_"), "yes"},
      {"its longest", is(kParameter, "_clear_non_serializable_cached_data"),
       "yes"},
      {"an in-place twin", is(kParameter, "mul_"), "yes"},
      {"another last letter", is(kParameter, "muls"), "no"},
      {"the twin of no member", is(kParameter, "note_"), "no"},
      {"a dict's method on a tensor", is(kParameter, "keys"), "no"},
  });
}

// A parsed tuple of arguments, to match against signatures.
class Arguments {
 public:
  explicit Arguments(const std::string& tuple)
      : root_(judged_.Parse(Pickle(tuple))) {
    judged_.Check();  // Fills in the meanings.
  }

  bool Match(const char* signature) const {
    std::vector<pickle::Slots> slots(judged_.graph.containers.size());
    return pickle::SignatureMatcher(judged_.meanings, slots)
        .Matches(signature, root_, judged_.graph.clock());
  }

 private:
  Judged judged_;
  Ref root_;
};

// Every letter of signature.h that accepts the value, but for "*" and "X". So a
// row tests the letters that it lists, and all the others too.
std::string Letters(
    const std::string& value,
    std::string_view letters = "!012ABCDFIKLMNOQRSTUYZabcdefhilmnpqstvyz") {
  const Arguments arguments(Tuple({value}));
  std::string accepting;
  for (const char letter : letters) {
    const char signature[] = {letter, '\0'};
    if (arguments.Match(signature)) accepting += letter;
  }
  return accepting;
}

TEST(SignatureMatcherTest, MatchesPlainValues) {
  ExpectRows({
      {"None", Letters(kNone), "FZahmn"},
      {"False", Letters(kFalse), "b"},
      {"True", Letters(kTrue), "!b"},
      {"-1", Letters(Int(-1)), "fi"},
      {"0", Letters(Int(0)), "bfi"},
      {"1", Letters(Int(1)), "!bfi"},
      {"2", Letters(Int(2)), "fi"},
      {"beyond 64 bits", Letters("\x8a\x09" + std::string(9, '\1')), "fi"},
      {"a float", Letters(Float(1)), "f"},
      {"text", Letters(Text("utf-8")), "tv"},
      {"latin1", Letters(Text("latin1")), "1Ltv"},
      {"latin-1", Letters(Text("latin-1")), "1tv"},
      {"a type code", Letters(Text("f4")), "ctv"},
      {"Python 2's str", Letters(Sized('T', "a")), "tvy"},
      {"bytes", Letters(Bytes("latin1")), "y"},
  });
}

TEST(SignatureMatcherTest, MatchesContainers) {
  const std::string scheme = Global("torch.per_tensor_affine");
  const std::string tensor = Vector();
  const std::string shape = Ints({2});
  ExpectRows({
      {"an empty list", Letters(List({})), "Ilpz"},
      {"an empty set", Letters("\x8f"), ""},
      {"a set of two", Letters("(K\1K\2\x91"), ""},
      {"(0,)", Letters(Ints({0})), "0Ilz"},
      {"[0]", Letters(List({Int(0)})), "Ilz"},
      {"(1,)", Letters(Ints({1})), "Ilz"},
      {"(0, 0)", Letters(Ints({0, 0})), "2Ilz"},
      {"(0, 0, 0)", Letters(Ints({0, 0, 0})), "Ilz"},
      {"an integer and a float", Letters(Tuple({Int(0), Float(0)})), "2l"},
      {"pairs", Letters(List({Ints({1, 2})})), "lp"},
      {"a pair and a single", Letters(List({Ints({1, 2}), Ints({1})})), "2l"},
      {"attributes", Letters(Dict({Text("note"), Text("data")})), "Dahm"},
      {"a reserved second attribute",
       Letters(Dict({Text("note"), kNone, Text("data"), kNone})), "Dhm"},
      {"a key that is no text", Letters(Dict({Int(1), kNone})), "Dhm"},
      {"attributes and slots", Letters(Tuple({kNone, Attributes("note")})),
       "2al"},
      {"a reserved slot", Letters(Tuple({kNone, Attributes("data")})), "2l"},
      {"the two in a list", Letters(List({kNone, kNone})), "2l"},
      {"one state", Letters(Tuple({kNone})), "l"},
      {"three states", Letters(Tuple({kNone, kNone, kNone})), "l"},
      {"one scale", Letters(Tuple({scheme, Float(1), Int(0)})), "lq"},
      {"scales in tensors", Letters(Tuple({scheme, tensor, tensor, Int(0)})),
       "lq"},
      {"scales in lists", Letters(Tuple({scheme, List({}), List({}), Int(0)})),
       "lq"},
      {"no scheme", Letters(Tuple({kNone, Float(1), Int(0)})), "l"},
      {"COO", Letters(Tuple({tensor, tensor, shape})), "ls"},
      {"COO, coalesced", Letters(Tuple({tensor, tensor, shape, kTrue})), "ls"},
      {"COO, perhaps coalesced", Letters(Tuple({tensor, tensor, shape, kNone})),
       "ls"},
      {"CSR", Letters(Tuple({tensor, tensor, tensor, shape})), "ls"},
      {"no shape", Letters(Tuple({tensor, tensor, tensor})), "l"},
  });
}

TEST(SignatureMatcherTest, MatchesObjectsByWhatMadeThem) {
  ExpectRows({
      {"encoded text", Letters(Call("_codecs.encode")), "y"},
      {"bytes", Letters(Call("builtins.bytes")), "y"},
      {"a bytearray", Letters(Call("builtins.bytearray")), "y"},
      {"a Size", Letters(Call("torch.Size")), "z"},
      {"a storage", Letters(Storage("0", 2)), "ST"},
      {"a nested save", Letters(Call("torch.storage._load_from_bytes")), "ST"},
      {"a tensor", Letters(Call("torch._utils._rebuild_tensor")), "T"},
      {"an array", Letters(Call("numpy.core.numeric._frombuffer")), "T"},
      {"the class Tensor, called", Letters(Call("torch.Tensor")), ""},
      {"an unlisted class's object", Letters(Call("my.Class")), "TZ"},
      {"a layout", Letters(Call("torch.serialization._get_layout")), "Y"},
      {"a device", Letters(Call("torch.device")), "v"},
      {"an OrderedDict", Letters(Call("collections.OrderedDict")), "h"},
      {"a Counter", Letters(Call("collections.Counter")), ""},
      {"a timedelta", Letters(Call("datetime.timedelta")), "e"},
      {"a time zone", Letters(Call("datetime.timezone")), "Z"},
      {"a dtype", Letters(NumpyDType("f4")), "MN"},
      {"a dtype of objects", Letters(Objects()), "M"},
      {"a dtype without a state",
       Letters(Call("numpy.dtype", {Text("f4"), kFalse, kTrue})), ""},
  });
}

TEST(SignatureMatcherTest, MatchesEachGlobalOnlyInItsSlots) {
  const auto letters = [](std::string_view name) {
    return Letters(Global(name));
  };
  ExpectRows({
      {"a torch dtype", letters("torch.float32"), "d"},
      {"a scheme", letters("torch.per_channel_affine"), "Q"},
      {"the first _rebuild", letters("torch._utils._rebuild_tensor"), "R"},
      {"the last _rebuild", letters("torch._utils._rebuild_xla_tensor"), "R"},
      {"the one that calls another",
       letters("torch._tensor._rebuild_from_type"), ""},
      {"NumPy's", letters("numpy.core.multiarray._reconstruct"), ""},
      {"Tensor", letters("torch.Tensor"), "C"},
      {"a storage class", letters("torch.FloatStorage"), ""},
      {"OrderedDict", letters("collections.OrderedDict"), "BF"},
      {"frozenset", letters("builtins.frozenset"), "BF"},
      {"defaultdict", letters("collections.defaultdict"), "F"},
      {"a loader", letters("torch.storage._load_from_bytes"), ""},
      {"ndarray", letters("numpy.ndarray"), "A"},
      {"Namespace", letters("argparse.Namespace"), "K"},
      {"object", letters("builtins.object"), "BO"},
      {"unlisted", letters("my.Class"), "ABCFRU"},
      {"unlisted, with its source", Letters(WithSource("my.Class")),
       "ABCFRSTU"},
      {"listed, with its source", Letters(WithSource("builtins.set")), "ST"},
  });
}

TEST(SignatureMatcherTest, MatchesTheLettersOfProfiles) {
  const auto letters = [](const std::string& value) {
    return Letters(value, "$-EHJVWjoruwx");
  };
  constexpr char kEnum[] = "transformers.trainer_utils.IntervalStrategy";
  constexpr char kReconstruct[] = "numpy.core.multiarray._reconstruct";
  ExpectRows({
      {"None", letters(kNone), "$Vo"},
      {"a member's name", letters(Text("A_1")), "$u"},
      {"a resolver", letters(Text("${eval:1}")), ""},
      {"names of weights", letters(List({List({Text("bias_hh")})})), "w"},
      {"other names", letters(List({List({Text("proj_size")})})), ""},
      {"an enum", letters(Global(kEnum)), "$JV"},
      {"its member", letters(Call(kEnum, {Text("no")})), "$E"},
      {"metadata", letters(New("omegaconf.base.Metadata")), "W"},
      {"an element type", letters(Global("ml_dtypes.bfloat16")), "$Vx"},
      {"another type", letters(Global("numpy.float32")), "$V"},
      {"NumPy's function", letters(Global(kReconstruct)), "$HV"},
      {"an array", letters(NumpyArray(NumpyDType("u1"), {1}, Bytes("a"))),
       "or"},
      {"an array before BUILD", letters(Call(kReconstruct)), "o"},
      {"its state",
       letters(Tuple({Int(1), Ints({}), NumpyDType("u1"), kFalse, Bytes("a")})),
       "j"},
  });
}

TEST(SignatureMatcherTest, MatchesWholeArgumentLists) {
  const auto match = [](const char* signature, const std::string& args) {
    return YesNo(Arguments(args).Match(signature));
  };
  const std::string rebuild = Global("torch._utils._rebuild_tensor");
  const std::string view = Tuple({Storage("0", 1), Int(0), Ints({}), Ints({})});
  ExpectRows({
      {"no signature", match(nullptr, Ints({})), "no"},
      {"no arguments", match("", Ints({})), "yes"},
      {"a list", match("", List({})), "no"},
      {"as many", match("ii", Ints({1, 2})), "yes"},
      {"one fewer", match("ii", Ints({1})), "no"},
      {"one more", match("ii", Ints({1, 2, 3})), "no"},
      {"the last differs", match("it", Ints({1, 2})), "no"},
      {"the first alternative", match("|t|i", Ints({})), "yes"},
      {"the last alternative", match("|t|i", Ints({1})), "yes"},
      {"no alternative", match("|t|n", Ints({1})), "no"},
      {"repeated never", match("i+", Ints({})), "yes"},
      {"repeated three times", match("i+", Ints({1, 2, 3})), "yes"},
      {"a repeat differs", match("i+", Tuple({Int(1), kNone})), "no"},
      {"Parameter is a tensor class",
       match("C", Tuple({Global("torch.nn.parameter.Parameter")})), "yes"},
      {"a function's arguments", match("RX", Tuple({rebuild, view})), "yes"},
      {"other arguments", match("RX", Tuple({rebuild, Ints({})})), "no"},
      {"any tuple for an unlisted one",
       match("RX", Tuple({Global("my.f"), Ints({})})), "yes"},
      {"but no list", match("RX", Tuple({Global("my.f"), List({})})), "no"},
  });
}

TEST(ParseTypeCodeTest, TakesAKindAndASize) {
  const auto bytes = [](std::string_view code) {
    const std::optional<pickle::ArrayDType> type = pickle::ParseTypeCode(code);
    return type ? absl::StrCat(type->descr.item_bytes,
                               type->descr.has_objects ? " objects" : "")
                : "refused";
  };
  ExpectRows({
      {"the shortest", bytes("b1"), "1"},
      {"a kind alone", bytes("O"), "refused"},
      {"the longest", bytes("S00000000003"), "3"},
      {"a digit more", bytes("S000000000003"), "refused"},
      {"four bytes to a character", bytes("U3"), "12"},
      {"narrow pointers", bytes("O4"), "4 objects"},
      {"wide pointers", bytes("O8"), "8 objects"},
      {"no such float", bytes("f3"), "refused"},
      {"an old kind", bytes("a4"), "refused"},
      {"a name", bytes("float32"), "refused"},
  });
}

// The state that numpy.dtype.__reduce__ gives, here that of a number.
struct State {
  int64_t version = 3;
  std::string_view order = "<";
  std::string subarray = kNone;
  std::string names = kNone;
  std::string fields = kNone;
  int64_t item_bytes = -1;
  int64_t alignment = -1;
  int64_t flags = 0;
  // The opcodes of any further items.
  std::string metadata;
};

std::string Canonical(std::string_view code, const std::string& state) {
  Judged judged;
  const Ref root = judged.Parse(Pickle(state));
  judged.Check();  // Builds the dtypes that the state holds.
  const std::optional<pickle::ArrayDType> type =
      pickle::CanonicalDType(judged.meanings, code, root);
  if (!type) return "refused";
  if (type->descr.has_objects) return "objects";
  return type->descr.big_endian ? "big-endian" : "plain";
}

std::string DTypeOf(std::string_view code, const State& s) {
  return Canonical(code, Tuple({Int(s.version), Text(s.order), s.subarray,
                                s.names, s.fields, Int(s.item_bytes),
                                Int(s.alignment), Int(s.flags), s.metadata}));
}

constexpr char kPlain[] = "plain";
constexpr char kRefused[] = "refused";

TEST(CanonicalDTypeTest, WantsTheStateThatNumpyWrites) {
  const std::string first_seven =
      Int(3) + Text("<") + "NNN" + Int(-1) + Int(-1);
  const std::string unit = Tuple({Bytes("s"), Int(1), Int(1), Int(1)});
  const auto date = [](const std::string& metadata,
                       std::string_view code = "M8") {
    return DTypeOf(code, {.version = 4, .metadata = metadata});
  };
  ExpectRows({
      {"eight items", Canonical("f4", Tuple({first_seven, Int(0)})), kPlain},
      {"seven items", Canonical("f4", Tuple({first_seven})), kRefused},
      {"a list", Canonical("f4", List({first_seven, Int(0)})), kRefused},
      {"flags that are no number", Canonical("f4", Tuple({first_seven, kNone})),
       kRefused},
      {"no such code", DTypeOf("f3", {}), kRefused},
      {"version 2", DTypeOf("f4", {.version = 2}), kRefused},
      {"version 4 without metadata", DTypeOf("f4", {.version = 4}), kRefused},
      {"metadata", DTypeOf("f4", {.version = 4, .metadata = "}"}), kPlain},
      {"metadata in version 3", DTypeOf("f4", {.metadata = "}"}), kRefused},
      {"metadata that is no dict",
       DTypeOf("f4", {.version = 4, .metadata = "]"}), kRefused},
      {"ten items", DTypeOf("f4", {.version = 4, .metadata = "}N"}), kRefused},
      {"a date", date(Tuple({kNone, unit})), kPlain},
      {"a duration", date(Tuple({kNone, unit}), "m8"), kPlain},
      {"a date without a unit", DTypeOf("M8", {}), kRefused},
      {"a date with a dict", date(Dict({kNone, unit})), kRefused},
      {"a date with three items", date(Tuple({kNone, unit, kNone})), kRefused},
      {"a unit that is no tuple", date(Tuple({kNone, List({})})), kRefused},
      {"big-endian", DTypeOf("f4", {.order = ">"}), "big-endian"},
      {"native", DTypeOf("f4", {.order = "="}), kPlain},
      {"no order", DTypeOf("u1", {.order = "|"}), kPlain},
      {"another order", DTypeOf("f4", {.order = "!"}), kRefused},
      {"a number with a size", DTypeOf("f4", {.item_bytes = 4}), kRefused},
      {"a number with an alignment", DTypeOf("f4", {.alignment = 4}), kRefused},
      {"a number with a subarray", DTypeOf("f4", {.subarray = ")"}), kRefused},
      {"a number with names", DTypeOf("f4", {.names = ")"}), kRefused},
      {"a number with fields", DTypeOf("f4", {.fields = "}"}), kRefused},
      {"a number with a flag", DTypeOf("f4", {.flags = 8}), kRefused},
      {"bytes", DTypeOf("S4", {.item_bytes = 4, .alignment = 1}), kPlain},
      {"bytes of another size",
       DTypeOf("S4", {.item_bytes = 5, .alignment = 1}), kRefused},
      {"bytes without an alignment", DTypeOf("S4", {.item_bytes = 4}),
       kRefused},
      {"text", DTypeOf("U1", {.item_bytes = 4, .alignment = 4, .flags = 8}),
       kPlain},
      {"text with another flag",
       DTypeOf("U1", {.item_bytes = 4, .alignment = 4, .flags = 9}), kRefused},
      {"objects", DTypeOf("O8", {.flags = 63}), "objects"},
      {"objects that are not counted", DTypeOf("O8", {.flags = 62}), kRefused},
  });
}

// NumPy's flags for a record or a subarray that holds objects.
constexpr int64_t kHoldsObjects = 27;

std::string Record(const std::string& subarray, const std::string& names,
                   const std::string& fields, int64_t flags = 0) {
  return DTypeOf("V16", {.subarray = subarray,
                         .names = names,
                         .fields = fields,
                         .item_bytes = 16,
                         .alignment = 1,
                         .flags = flags});
}

TEST(CanonicalDTypeTest, WantsASubarrayToFillItsRecord) {
  const auto check = [](const std::string& subarray, int64_t flags = 0) {
    return Record(subarray, kNone, kNone, flags);
  };
  const auto of_rank = [](size_t rank) {
    return Tuple({NumpyDType("c16"), Ints(std::vector<int64_t>(rank, 1))});
  };
  const std::string f4 = NumpyDType("f4");
  const std::string exact = Tuple({f4, Ints({2, 2})});
  const std::string objects = Tuple({Objects(), Ints({2})});
  ExpectRows({
      {"raw bytes", check(kNone), kPlain},
      {"exact", check(exact), kPlain},
      {"an element short", check(Tuple({f4, Ints({3})})), kRefused},
      {"an element long", check(Tuple({f4, Ints({5})})), kRefused},
      {"wraps to the size", check(Tuple({f4, Ints({(int64_t{1} << 62) + 4})})),
       kRefused},
      {"negative extents", check(Tuple({f4, Ints({-2, -2})})), kRefused},
      {"rank 64", check(of_rank(64)), kPlain},
      {"rank 65", check(of_rank(65)), kRefused},
      {"a list", check(List({f4, Ints({4})})), kRefused},
      {"a shape in a list", check(Tuple({f4, List({Int(4)})})), kRefused},
      {"three items", check(Tuple({f4, Ints({4}), kNone})), kRefused},
      {"no dtype", check(Tuple({kNone, Ints({4})})), kRefused},
      {"fields too", Record(exact, Tuple({}), Dict({})), kRefused},
      {"objects", check(objects, kHoldsObjects), "objects"},
      {"hidden objects", check(objects), kRefused},
      {"feigned objects", check(exact, kHoldsObjects), kRefused},
      {"the flag for a pointer", check(exact, 4), kRefused},
      {"the flag for getitem", check(exact, 32), kRefused},
      {"the flag for setitem", check(exact, 64), kRefused},
      {"an aligned struct", check(exact, 128 + 16), kPlain},
  });
}

TEST(CanonicalDTypeTest, WantsNamedFieldsInsideTheirRecord) {
  const std::string f8 = NumpyDType("f8");
  const std::string a = Text("a");
  const std::string b = Text("b");
  const std::string at_zero = Tuple({f8, Int(0)});
  const auto one = [&](const std::string& field) {
    return Record(kNone, Tuple({a}), Dict({a, field}));
  };
  const auto named = [&](const std::string& names, const std::string& key) {
    return Record(kNone, names, Dict({key, at_zero}));
  };
  const auto two = [&](const std::string& first, int64_t second_at,
                       int64_t flags) {
    return Record(
        kNone, Tuple({a, b}),
        Dict({a, Tuple({first, Int(0)}), b, Tuple({f8, Int(second_at)})}),
        flags);
  };
  const std::string longest = Text(std::string(1024, 'a'));
  ExpectRows({
      {"ends with the record", one(Tuple({f8, Int(8)})), kPlain},
      {"a byte over", one(Tuple({f8, Int(9)})), kRefused},
      {"a negative offset", one(Tuple({f8, Int(-1)})), kRefused},
      {"no offset", one(Tuple({f8})), kRefused},
      {"a title", one(Tuple({f8, Int(0), b})), kPlain},
      {"four items", one(Tuple({f8, Int(0), b, b})), kRefused},
      {"a list", one(List({f8, Int(0)})), kRefused},
      {"no dtype", one(Tuple({kNone, Int(0)})), kRefused},
      {"no names", named(kNone, a), kRefused},
      {"no fields", Record(kNone, Tuple({}), kNone), kRefused},
      {"names in a list", named(List({a}), a), kRefused},
      {"a name without a field", named(Tuple({b}), a), kRefused},
      {"a name twice", named(Tuple({a, a}), a), kRefused},
      {"a name that is no text", named(Tuple({kNone}), Text("")), kRefused},
      {"a key that is no text", named(Tuple({}), Int(1)), kRefused},
      {"the longest name", named(Tuple({longest}), longest), kPlain},
      {"a longer one", named(Tuple({}), Text(std::string(1025, 'a'))),
       kRefused},
      {"numbers may overlap", two(f8, 7, 0), kPlain},
      {"a number after an object", two(Objects(), 8, kHoldsObjects), "objects"},
      {"a number over its last byte", two(Objects(), 7, kHoldsObjects),
       kRefused},
      {"a hidden object", two(Objects(), 8, 0), kRefused},
  });
}

TEST(PolicyTest, AdmitsExactNamesAndStillJudgesTheRest) {
  const auto admit = [](size_t length) {
    const std::string name = "m." + std::string(length - 2, 'a');
    return Judge(Global(name), {name});
  };
  const std::string set = "builtins.set";
  ExpectRows({
      {"as spelled", Judge(Global("__builtin__.long"), {"__builtin__.long"}),
       kAdmitted},
      {"as in Python 3", Judge(Global("__builtin__.long"), {"builtins.int"}),
       kAdmitted},
      {"another name", Judge(Global("my.Class"), {"my.Clas"}), kUnlisted},
      {"the longest name", admit(511), kAdmitted},
      {"one that may have been cut", admit(512), kUnlisted},
      {"a computed name", Judge("\x82\1", {"."}), kComputed},
      {"called with anything", Judge(Call(set, {Int(1)}) + "Na", {set}),
       kAdmitted},
      {"given any state", Judge(Build(Call(set), kNone), {set}), kAdmitted},
      {"used as a value", Judge(List({Global(set)}), {set}), kAdmitted},
      {"only that name",
       Judge(Global(set) + Call("builtins.bytes", {Int(1)}), {set}),
       "pickle-admitted pickle-misuse"},
  });
}

TEST(PolicyTest, LeavesTorchScriptAndOldJoblibToTheirOwnFindings) {
  const auto script = [](std::string_view name, bool torchscript = true) {
    Judged judged;
    judged.policy.set_torchscript(torchscript);
    judged.Parse(Pickle(Global(name)));
    return judged.Check();
  };
  const auto joblib = [](std::string_view name) { return Judge(New(name)); };
  ExpectRows({
      {"a script's class", script("__torch__.Net"), ""},
      {"in a script's module", script("__torch__.a.Net"), ""},
      {"a script's helper", script("torch.jit._pickle.build_intlist"), ""},
      {"a longer module", script("__torch__a.Net"), kUnlisted},
      {"outside a script", script("__torch__.Net", false), kUnlisted},
      {"joblib", joblib("joblib.numpy_pickle.NumpyArrayWrapper"), ""},
      {"old joblib",
       joblib("sklearn.externals.joblib.numpy_pickle.NDArrayWrapper"), ""},
      {"another module", joblib("my.NumpyArrayWrapper"), kUnlisted},
      {"another name", joblib("joblib.numpy_pickle.dump"), kUnlisted},
  });
}

TEST(PolicyTest, JudgesCallsAndAddedItems) {
  const std::string deque = Call("collections.deque");
  const std::string list = Put(List({}), 0);
  const std::string append = Get(0) + "K\1a";
  ExpectRows({
      {"REDUCE", Judge(Call("builtins.set")), ""},
      {"NEWOBJ without a signature", Judge(New("builtins.set")), kMisuse},
      {"NEWOBJ with one",
       Judge(New("torch.nn.parameter.Parameter", {Vector()})), ""},
      {"NEWOBJ with REDUCE's arguments",
       Judge(New("torch.nn.parameter.Parameter", {Vector(), kTrue})), kMisuse},
      {"NEWOBJ_EX", Judge(Global("argparse.Namespace") + ")}\x92"), kMisuse},
      {"OBJ", Judge("(" + Global("argparse.Namespace") + "o"), kMisuse},
      {"None is called", Judge("N)R"), kComputed},
      {"a storage is called", Judge(Storage("0", 1) + ")R"), kComputed},
      {"a module with its source", Judge(WithSource("my.Net") + ")R"),
       kUnlisted},
      {"a class in a triple",
       Judge(Persistent(Tuple({Global("my.Net"), kNone, kNone})) + ")R"),
       kUnlisted},
      {"four items that name no module",
       Judge(Persistent(Tuple({Text("other"), Global("my.Net"), "NN"})) + ")R"),
       "pickle-computed-global pickle-global"},
      {"a listed class with a source is misplaced, and miscalled",
       Judge(WithSource("builtins.set") + ")R"), "pickle-misuse pickle-misuse"},
      {"a constant with a source", Judge(WithSource("torch.float32") + ")R"),
       kMisuse},
      {"filled before the call",
       Judge(list + append + Call("torch.Size", {Get(0)})), ""},
      {"filled right after it", Judge(Call("torch.Size", {list}) + append),
       kMisuse},
      {"any data may change",
       Judge(Call("builtins.slice", {list, kNone, kNone}) + append), ""},
      {"APPEND on a deque", Judge(deque + "Na"), ""},
      {"ADDITEMS on a deque", Judge(deque + "(N\x90"), kMisuse},
      {"SETITEM on a deque", Judge(deque + "NNs"), kMisuse},
      {"SETITEM on a Counter", Judge(Call("collections.Counter") + "NNs"), ""},
      {"APPEND on a set", Judge(Call("builtins.set") + "Na"), kMisuse},
      {"APPEND on a dict", Judge("}Na"), kMisuse},
      {"both on an unlisted class", Judge(Call("my.Class") + "NaNNs"),
       kUnlisted},
      {"both on a reconstructed one",
       Judge(Call("copyreg._reconstructor",
                  {Global("my.Class"), Global("builtins.object"), kNone}) +
             "NaNNs"),
       kUnlisted},
      {"ADDITEMS after APPEND", Judge(Call("my.Class") + "Na(N\x90"),
       "pickle-global pickle-misuse"},
  });
}

TEST(PolicyTest, JudgesStates) {
  const auto build = [](std::string_view name, const std::string& state) {
    return Judge(Build(Call(name), state));
  };
  const auto array = [](const std::string& dtype,
                        const std::vector<int64_t>& shape,
                        const std::string& data) {
    return Judge(NumpyArray(dtype, shape, data));
  };
  constexpr char kParameter[] = "torch.nn.parameter.Parameter";
  const std::string f4 = NumpyDType("f4");
  const std::string f4_state =
      Tuple({Int(3), Text("<"), "NNN", Int(-1), Int(-1), Int(0)});
  const std::string bare_f4 = Call("numpy.dtype", {Text("f4"), kFalse, kTrue});
  ExpectRows({
      {"once", build("argparse.Namespace", "}"), ""},
      {"twice", build("argparse.Namespace", "}b}"), kMisuse},
      {"a type without a state", build("builtins.set", "}"), kMisuse},
      {"a plain value", Judge(Build("}", "}")), kMisuse},
      {"an unlisted class, twice", build("my.Class", "NbN"), kUnlisted},
      {"a legacy tensor",
       build("torch.FloatTensor", Tuple({Storage("0", 1), Int(0), "))"})), ""},
      {"one without a storage",
       build("torch.FloatTensor", Tuple({kNone, Int(0), "))"})), kMisuse},
      {"a parameter", build(kParameter, Tuple({kTrue, kFalse, kNone})), ""},
      {"an old parameter",
       build(kParameter, Tuple({Vector(), "NN", kTrue, kFalse})), ""},
      {"a parameter's attributes", build(kParameter, "}"), kMisuse},
      {"a dtype", Judge(Build(bare_f4, f4_state)), ""},
      {"a dtype with a short state", Judge(Build(bare_f4, Ints({3}))), kMisuse},
      {"a dtype without a code", build("numpy.dtype", f4_state),
       "pickle-misuse pickle-misuse"},
      {"a dtype built after its use",
       Judge(Call("numpy.core.multiarray.scalar",
                  {Put(bare_f4, 0), Bytes("abcd")}) +
             Build(Get(0), f4_state)),
       kMisuse},
      {"numbers as text", array(f4, {1}, Text("abcd")), ""},
      {"numbers in a list", array(f4, {1}, List({Int(1)})), kMisuse},
      {"an object for each element", array(Objects(), {1, 2}, List({"NN"})),
       ""},
      {"an object fewer", array(Objects(), {1, 2}, List({"N"})), kMisuse},
      {"an object more", array(Objects(), {1, 2}, List({"NNN"})), kMisuse},
      {"objects in a tuple", array(Objects(), {1, 2}, Tuple({"NN"})), kMisuse},
      {"negative extents", array(Objects(), {-1, -1}, List({"N"})), kMisuse},
      {"a count that wraps", array(Objects(), {int64_t{1} << 62, 4}, List({})),
       kMisuse},
  });
}

TEST(PolicyTest, LetsACallableStandOnlyInASlot) {
  const auto id = [](const std::string& value) {
    return Judge(Persistent(value));
  };
  const auto row = [](const std::string& value) {
    Judged judged;
    judged.policy.AddTableRow(judged.Parse(Pickle(value)));
    return judged.Check();
  };
  const std::string set = Global("builtins.set");
  const std::string storage = Global("torch.FloatStorage");
  const std::string word = Text("storage");
  // Leaves the arguments, in which `set` fills a slot, in the memo.
  const std::string factory =
      Global("collections.defaultdict") + Put(Tuple({set}), 0) + "R";
  ExpectRows({
      {"a constant as the root", Judge(Global("torch.float32")), ""},
      {"as any data", Judge(Call("builtins.slice", {kNone, kNone, set})),
       kMisuse},
      {"as a key", Judge(Dict({set, kNone})), kMisuse},
      {"as a state", Judge(Build(Call("my.Class"), set)),
       "pickle-global pickle-misuse"},
      {"in a slot", Judge(factory), ""},
      {"the slot's tuple as a state",
       Judge(factory + Build(Call("my.Class"), Get(0))),
       "pickle-global pickle-misuse"},
      {"beside a slot",
       Judge(Call("copyreg._reconstructor",
                  {Global("my.Class"), Global("builtins.object"), set})),
       "pickle-global pickle-misuse"},
      {"a storage's class", id(Tuple({word, storage})), ""},
      {"another class there", id(Tuple({word, set})), kMisuse},
      {"one place later", id(Tuple({word, kNone, storage})), kMisuse},
      {"another kind of id", id(Tuple({Text("other"), storage})), kMisuse},
      {"an id in a list", id(List({word, storage})), kMisuse},
      {"an id without a class", id(Tuple({word})), ""},
      {"an empty id", id(Tuple({})), ""},
      {"a row's storage class", row(Tuple({"NN", storage})), ""},
      {"a row's tensor class", row(Tuple({"NN", Global("torch.FloatTensor")})),
       ""},
      {"a row's other class", row(Tuple({"NN", set})), kMisuse},
      {"a short row", row(Tuple({"N", storage})), kMisuse},
      {"no row", Judge(Tuple({"NN", storage})), kMisuse},
  });
}

TEST(PolicyTest, SparesOnlyTheUnusedLastTupleOfAPickleThatBreaksOff) {
  const auto check = [](std::initializer_list<std::string> pickles) {
    Judged judged;
    std::string fired;
    for (const std::string& bytes : pickles) {
      judged.Parse(bytes);
      fired = judged.Check();
    }
    return fired;
  };
  const std::string set = Global("builtins.set");
  const std::string holder = Tuple({set});
  ExpectRows({
      {"complete", check({holder + "."}), kMisuse},
      {"the last tuple", check({holder}), ""},
      {"after another call", check({Call("builtins.set") + holder}), ""},
      {"an earlier tuple", check({holder + Ints({1})}), kMisuse},
      {"a tuple that was passed", check({Call("builtins.slice", {set, "NN"})}),
       kMisuse},
      {"no tuple", check({set}), ""},
      {"after a complete pickle", check({"N.", holder}), ""},
      {"before a complete pickle", check({"N", holder + "."}), kMisuse},
      {"a later pickle's call",
       check({Call("builtins.set") + ".", New("builtins.set") + "."}), kMisuse},
  });
}

TEST(PolicyTest, ReportsACallableInAStateOnce) {
  Judged judged;
  judged.Parse(
      Pickle(Build(Call("my.Class"), Tuple({Global("builtins.set")}))));
  ASSERT_EQ(judged.Check(), "pickle-global pickle-misuse");
  EXPECT_EQ(judged.findings.list().back().count, 1);
}

std::string LastMessage(const std::string& value) {
  Judged judged;
  judged.Parse(Pickle(value));
  judged.Check();
  return judged.findings.list().empty() ? ""
                                        : judged.findings.list().back().message;
}

TEST(PolicyTest, OffersToAdmitOnlyAWholeNameThatIsSafeInAShell) {
  const auto offers = [](size_t length) {
    const std::string said =
        LastMessage(Global("m." + std::string(length - 2, 'a')));
    return YesNo(said.find("--allow-global") != std::string::npos);
  };
  ExpectRows({
      {"a plain name", LastMessage(Global("my_net.V2")),
       "unpickling would import my_net.V2, which is not on the allow-list; if "
       "you trust it, pass --allow-global my_net.V2"},
      {"a name with a space", LastMessage(Global("my net.V2")),
       R"(unpickling would import "my net.V2", which is not on the allow-list)"},
      {"the longest name", offers(511), "yes"},
      {"one that may have been cut", offers(512), "no"},
  });
}

TEST(PolicyTest, SaysWhatWasMisused) {
  ExpectRows({
      {"a global", LastMessage(Build(Global("torch.float32"), kNone)),
       "BUILD is applied to torch.float32"},
      {"a call's result", LastMessage(Call("builtins.set") + ")R"),
       "unpickling would call the result of builtins.set"},
      {"the result of calling that", LastMessage(Call("builtins.set") + ")R)R"),
       "unpickling would call the result of a call"},
  });
}

TEST(PolicyTest, JudgesEveryImportEvenWithoutMemory) {
  Judged judged({}, {.max_memory_bytes = 0});
  judged.Parse(Pickle(Global("my.Class") + Global("os.getcwd")));
  EXPECT_EQ(judged.Check(),
            "pickle-dangerous-global pickle-global stops at over-limit");
}

using Imports = std::initializer_list<pickle::Global>;

pickle::Graph GraphOf(Imports imports, std::optional<uint64_t> call_at) {
  pickle::Graph graph;
  for (const pickle::Global& global : imports) graph.globals.push_back(global);
  if (call_at)
    graph.calls.push_back({.offset = *call_at, .opcode = Opcode::kReduce});
  return graph;
}

constexpr pickle::Global kExtension = {.opcode = Opcode::kExt1,
                                       .computed = true};
constexpr pickle::Global kFromStack = {.opcode = Opcode::kStackGlobal,
                                       .computed = true};

TEST(FindReachTest, SaysHowFarAnUnpicklerWouldGet) {
  const auto reach = [](Imports imports,
                        std::optional<uint64_t> call_at = std::nullopt) {
    constexpr const char* kNames[] = {"nothing", "module", "name"};
    return std::string(
        kNames[static_cast<int>(pickle::FindReach(GraphOf(imports, call_at)))]);
  };
  constexpr pickle::Global kFails = {
      .opcode = Opcode::kStackGlobal, .computed = true, .fails = true};
  const std::string long_name = std::string(255, 'a');
  ExpectRows({
      {"no import", reach({}), "nothing"},
      {"every kind of character", reach({{"a-1.b_é", "C.d"}}), "name"},
      {"the first byte beyond ASCII", reach({{"a\xC2\x80", "b"}}), "name"},
      {"the last byte of ASCII", reach({{"a\x7F", "b"}}), "nothing"},
      {"a relative module", reach({{".a", "b"}}), "name"},
      {"two dots", reach({{"..a", "b"}}), "nothing"},
      {"no module", reach({{"", "b"}}), "nothing"},
      {"no name", reach({{"a", ""}}), "module"},
      {"nonsense for a name", reach({{"a", "b c"}}), "module"},
      {"nonsense for a submodule", reach({{"a.b/c", "d"}}), "module"},
      {"nonsense at the 256th byte", reach({{"a", long_name + " "}}), "module"},
      {"a name of any length",
       reach({{long_name + long_name, long_name + long_name}}), "name"},
      {"a space", reach({{"a b", "c"}}), "nothing"},
      {"a space and a call by the same opcode", reach({{"a b", "c", 5}}, 5),
       "name"},
      {"a space and an earlier call", reach({{"a b", "c", 5}}, 4), "nothing"},
      {"a slash", reach({{"a/b", "c"}}, 5), "nothing"},
      {"a NUL", reach({{"a\0"sv, "c"}}, 5), "nothing"},
      {"a storage of any module", reach({{"a/b", "FloatStorage"}}), "name"},
      {"a module that is not UTF-8", reach({{"\xFF", "b"}}), "nothing"},
      {"a name that is not UTF-8", reach({{"a", "\xFF"}}), "nothing"},
      {"INST in ASCII", reach({{"a", "b", 0, Opcode::kInst}}), "name"},
      {"INST beyond it", reach({{"é", "b", 0, Opcode::kInst}}), "nothing"},
      {"Python 2's strings on the stack",
       reach({{"\xFF", "b", 0, Opcode::kStackGlobal}}), "name"},
      {"computed", reach({kFromStack}), "name"},
      {"computed from no string", reach({kFails, {"a", "b"}}), "nothing"},
      {"an extension", reach({kExtension}), "nothing"},
      {"after an extension", reach({kExtension, {"a", "b"}}), "name"},
      {"after the unpickler stopped", reach({{"a/b", "c"}, {"a", "b"}}),
       "nothing"},
      {"the furthest counts", reach({{"a", "b"}, {"a", ""}}), "name"},
  });
}

TEST(IsWordListTest, AllowsOnlyHarmlessImportsThatAreNotUsed) {
  const auto is = [](Imports imports,
                     std::optional<uint64_t> call_at = std::nullopt) {
    return YesNo(pickle::IsWordList(GraphOf(imports, call_at)));
  };
  static constexpr Ref kFirst(pickle::Kind::kGlobal, 0);
  static constexpr Ref kSecond(pickle::Kind::kGlobal, 1);
  const auto joined = [](std::string_view second, Ref target, Ref state,
                         int times = 1) {
    pickle::Graph graph =
        GraphOf({{"at", "dog"}, {"ow", second}}, std::nullopt);
    for (int i = 0; i < times; ++i)
      graph.changes.push_back({Opcode::kBuild, target, state});
    return YesNo(pickle::IsWordList(graph));
  };
  ExpectRows({
      {"words", is({{"at", "dog"}}), "yes"},
      {"a call", is({{"at", "dog"}}, 5), "no"},
      {"a dangerous second import", is({{"at", "dog"}, {"os", "getcwd"}}),
       "no"},
      {"a relative dangerous one", is({{".os", "getcwd"}}), "no"},
      {"one that cannot be imported", is({{"os", "\xFF"}}), "yes"},
      {"a package's program", is({{"a.__main__", "b"}}), "no"},
      {"computed", is({kFromStack}), "no"},
      {"an extension", is({kExtension}), "yes"},
      {"a module of 255 bytes", is({{std::string(255, 'a'), "b"}}), "yes"},
      {"a module of 256 bytes", is({{std::string(256, 'a'), "b"}}), "no"},
      {"two words joined", joined("pig", kFirst, kSecond), "yes"},
      {"joined twice", joined("pig", kFirst, kSecond, 2), "no"},
      {"a private name", joined("_pig", kFirst, kSecond), "no"},
      {"a dotted name", joined("p.ig", kSecond, kFirst), "no"},
      {"data as the state", joined("pig", kFirst, Ref()), "no"},
      {"data as the target", joined("pig", Ref(), kSecond), "no"},
  });
}

}  // namespace
}  // namespace tensorgate::opcodes
