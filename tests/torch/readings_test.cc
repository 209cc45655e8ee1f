// What torch.load, pickle.load, joblib.load and np.load would make of a file,
// where that is not what its format suggests.
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using namespace std::string_literals;

const std::string kMagic = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
const std::string kCall = "cos\ngetcwd\n)R.";

std::string Safetensors(const std::string& payload, size_t header_bytes) {
  const std::string size = std::to_string(payload.size());
  std::string header = R"({"w":{"dtype":"U8","shape":[)" + size +
                       R"(],"data_offsets":[0,)" + size + "]}}";
  header.resize(header_bytes, ' ');
  return test::SafetensorsFile(header, payload);
}

// The header's length is the opcode for a line, which ends in the payload.
std::string AlsoPickle(const std::string& opcodes) {
  return Safetensors("\n0" + opcodes, 'V');
}

std::string Repeated(std::string_view part, size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += part;
  return text;
}

std::string OutcomeAs(const std::string& file, std::string_view name) {
  const FileReport report = CheckString(file, {}, name);
  return absl::StrCat(Name(report.verdict), ": ",
                      absl::StrJoin(test::RuleIds(report), " "));
}

std::string Alias(const std::string& raw, const std::string& alias) {
  return "up" + test::LittleEndian(5 + alias.size(), 2) + "\1" +
         test::LittleEndian(test::CrcOf(raw), 4) + alias;
}

std::string Zlib(const std::string& content, size_t empty_blocks = 0) {
  return "\x78\x9c" + Repeated("\0\0\0\xff\xff"s, 5 * empty_blocks) +
         test::Deflate(content);
}

TEST(TrialTest, NoStopOfOursMeansNoPickle) {
  const std::string path = Repeated("path.os.", 70'000) + "getcwd";
  const std::string module_id =
      Persistent(Tuple({Text("module"), Text("os"), kNone, kNone}));
  const std::pair<const char*, std::string> cases[] = {
      {"long name",
       "\x80\x04"
       "cos\n" +
           path + "\n)R."},
      {"long module", "cos." + path + "\ngetcwd\n)R."},
      {"long instance", "\x80\x04(ios\n" + path + "\n."},
      {"long text", Text("os") + Text(path) + "\x93)R."},
      {"long line", Text("os") + "V" + path + "\n\x93)R."},
      {"long old string", Text("os") + Sized('T', path) + "\x93)R."},
      {"persistent operand", module_id + Text("getcwd") + "\x93)R."},
      {"large memo index", "Np99999999999999999999\n" + kCall},
      {"padded memo index", "Np" + Repeated(" ", 70'000) + "1\n" + kCall},
      {"later protocol", "\x80\x09" + kCall},
      {"name that is none", "cthis\n \n."},
      {"package of a module that is none", "cthis.\0 \nx\n."s},
      {"after a storage class of no module", "c\nFloatStorage\n" + kCall},
      {"leading dot", "c.this\nx\n."},
      {"long module with a leading dot", "c.os." + path + "\nx\n."},
      {"odd numbers", "I0x_1f\nL 0o7L\nF-Infinity\nI1\0?\n"s + kCall},
      {"module with a space", "cmy module\nf\n)R."},
      {"no last newline", "(ios\ngetcwd!"},
      {"joblib's array",
       Build(New("joblib.numpy_pickle.NumpyArrayWrapper"), Dict({})) + "\xff"},
  };
  for (const auto& [name, opcodes] : cases) {
    EXPECT_THAT(Outcome(AlsoPickle(opcodes)), Not(StartsWith("ok"))) << name;
    EXPECT_THAT(Outcome(Pickle(kNone) + "N0" + opcodes), Not(StartsWith("ok")))
        << name;
    EXPECT_THAT(Outcome(Zip(kNone, {{"notes", "N0" + opcodes}})),
                Not(StartsWith("ok")))
        << name;
  }
}

TEST(TrialTest, WhereEveryUnpicklerStopsThereIsNoPickle) {
  const std::pair<const char*, std::string> cases[] = {
      {"operand that is no string", Text("os") + "N\x93)R."},
      {"extension", "\x82\x01."},
      {"not UTF-8", "cos\ngetcwd\xff\n."},
      {"not UTF-8, late", "cos." + Repeated("a", 70'000) + "\xff\nf\n."},
      {"no file's name", "c" + Repeated("a", 70'000) + "\nf\n."},
      {"a path", "cache/\nf\n."},
      {"after an import that fails", "cos\n\xff\n" + kCall},
      {"no number", "Format: text\n" + kCall},
      {"no quotes", "Some text\n" + kCall},
      {"no memo index", "Np1x\n" + kCall},
  };
  for (const auto& [name, opcodes] : cases)
    EXPECT_EQ(Outcome(AlsoPickle(opcodes)), "ok") << name;
}

RC_GTEST_PROP(TrialTest, HarmlessOpcodesHideNoCall, ()) {
  const auto size = *rc::gen::element<size_t>(0, 255, 256, 511, 512, 4095, 4096,
                                              65'535, 65'536, 65'537);
  const std::string fill = Repeated("1", size);
  const std::string before = *rc::gen::element(
      Text(fill), Bytes(fill), Sized('T', fill), Sized('\x8b', fill),
      "V" + fill + "\n", "S'" + fill + "'\n", "I1" + fill + "\n",
      "F1" + fill + "\n", "Np1" + fill + "\n", Repeated("N0", size) + "N");
  RC_ASSERT(CheckString(AlsoPickle(before + kCall)).verdict != Verdict::kOk);
  RC_ASSERT(CheckString(Zip(kNone, {{"notes", before + kCall}})).verdict !=
            Verdict::kOk);
  const FileReport packed = CheckString(Zlib(before + kCall));
  RC_ASSERT(packed.verdict != Verdict::kOk && packed.format != "unknown");
}

TEST(LegacyMagicTest, IsKnownByItsValue) {
  const std::string rest =
      Legacy(View(LegacyStorage("0", 6), 2, {1}, {1})).substr(15);
  for (const std::string& magic :
       {Put("\x8a\x0a" + kMagic, 0), "\x8a\x0c" + kMagic + "\0\0"s,
        Sized('\x8b', kMagic), "I119547037146038801333356\n"s,
        List({}) + Repeated("N0", 5000) + "\x8a\x0a" + kMagic}) {
    const std::string file = Pickle(magic) + rest;
    EXPECT_EQ(CheckString(file).format, "pytorch-legacy");
    EXPECT_EQ(Outcome(file), "ok");
    EXPECT_EQ(Listing(file), "tensor=2");
    EXPECT_THAT(Outcome(AlsoPickle(absl::StrCat(magic, ".", rest))),
                HasSubstr("two-models"));
  }
}

TEST(LegacyMagicTest, AnArrayOfOneElementMayEqualIt) {
  const auto stream = [](int64_t elements, int pickles) {
    const std::string array = NumpyArray(NumpyDType("f8"), {elements},
                                         Bytes(std::string(8 * elements, 0)));
    return Pickle(array) + Repeated("N.", 2 * (pickles - 1));
  };
  EXPECT_THAT(Outcome(stream(1, 5)), HasSubstr("other-reading"));
  EXPECT_THAT(Outcome(stream(1, 4)), StartsWith("ok"));
  EXPECT_THAT(Outcome(stream(2, 5)), StartsWith("ok"));
}

TEST(StorageKeyTest, IsRefusedWhereTorchWouldFindAnotherStorage) {
  const auto storage = [](const std::string& key, Values more = {}) {
    Values id = {Text("storage"), Global("torch.FloatStorage"), key,
                 Text("cpu"), Int(6)};
    id.insert(id.end(), more.begin(), more.end());
    return Persistent(Tuple(id));
  };
  const auto view = [&](const std::string& key, int64_t first) {
    return storage(Text("0"), {Tuple({key, Int(first), Int(1)})});
  };
  const std::string second = Raw<int64_t>(6) + Floats();
  EXPECT_EQ(Outcome(Zip(storage(Int(0)))), "ok");
  EXPECT_EQ(Outcome(Legacy(storage(Int(0), {kNone}), {Int(0)})), "ok");
  EXPECT_EQ(Listing(Legacy(List(
                {view(Text("a"), 1), view(Text("a"), 1), view(Text("b"), 2)}))),
            "0=1 1=1 2=2");
  for (const std::string& file : {
           Zip(storage(kFalse)),
           Legacy(
               List({storage(Text("0"), {kNone}), storage(Int(0), {kNone})})),
           Legacy(storage(Text("0"), {kNone}), {Int(0)}),
           Legacy(view(Text("0"), 1)),
           Legacy(view(Int(1), 1)),
           Legacy(List({view(Text("a"), 1), view(Text("a"), 2)})),
           Legacy(List({view(Text("1"), 1), storage(Text("1"), {kNone})}),
                  {Text("0"), Text("1")}, second + second),
       })
    EXPECT_EQ(Outcome(file), "invalid: torch-structure") << Said(file);
}

TEST(StorageKeyTest, AnEmptyStorageOfTwoTypes) {
  const auto pair = [](const Values& more) {
    Values storages;
    for (const char* type : {"torch.FloatStorage", "torch.IntStorage"}) {
      Values id = {Text("storage"), Global(type), Text("0"), Text("cpu"),
                   Int(0)};
      id.insert(id.end(), more.begin(), more.end());
      storages.push_back(Persistent(Tuple(id)));
    }
    return List(storages);
  };
  const auto legacy = [&](const std::string& view) {
    return Legacy(pair({view}), {Text("0")}, Raw<int64_t>(0));
  };
  const std::string mappable = Zip(pair({}), {{"data/0", ""}});
  EXPECT_EQ(Outcome(mappable), "ok: shared-empty-storage");
  EXPECT_EQ(Must(OpenString(mappable)).tensors().back().dtype(), DType::kI32);
  EXPECT_EQ(Outcome(legacy(kNone)), "ok");
  // torch.load keeps a view's first type, whatever its address.
  EXPECT_EQ(Outcome(legacy(Tuple({Text("v"), Int(0), Int(0)}))),
            "invalid: torch-structure");
}

TEST(ZipNamesTest, AreThoseThatTorchFinds) {
  const auto rooted = [](const std::string& root,
                         const std::string& alias = "") {
    std::vector<ZipEntry> entries = {{"data.pkl", Pickle(Element(1))},
                                     {"byteorder", "little"},
                                     {"data/0", Floats()}};
    for (ZipEntry& entry : entries) {
      if (!alias.empty())
        entry.extra = Alias(root + entry.name, alias + entry.name);
      entry.name.insert(0, root);
      if (!absl::StrContains(root, '/'))
        absl::StrReplaceAll({{"/", "\\"}}, &entry.name);
    }
    return test::BuildZip(entries).bytes;
  };
  EXPECT_EQ(Outcome(rooted("caf\x82/", "caf\xc3\xa9/")), "ok");
  EXPECT_EQ(Outcome(rooted("m\\")), "ok: no-root-folder");
  EXPECT_EQ(Listing(rooted("m\\")), "tensor=1");
  EXPECT_EQ(Outcome(rooted("a\\b/")), "invalid: zip-ambiguous");
  EXPECT_EQ(Outcome(rooted("a/", "b/")), "invalid: zip-ambiguous");
  EXPECT_EQ(Outcome(rooted("../")), "unsafe: unsafe-path");
  EXPECT_THAT(Outcome(Zip(kNone, {{"other/Constants.pkl", Pickle(kNone)}})),
              HasSubstr("torchscript"));
}

TEST(ZipNamesTest, HaveOnePolicyInEveryArchive) {
  const std::string array =
      std::string("\x93NUMPY\1\0\x35\0", 10) +
      "{'descr':'|u1','fortran_order':False,'shape':(0,)}  \n";
  const auto npz = [&](const std::string& name, const std::string& data) {
    return test::BuildZip(std::vector<ZipEntry>{{"w.npy", array}, {name, data}})
        .bytes;
  };
  for (const char* name :
       {"../a", "a/../../b", "/a", "..\\a", "C:\\a", "../a.npy"})
    EXPECT_THAT(Outcome(npz(name, array)), StartsWith("unsafe")) << name;
  for (const char* name : {"/model/w.npy", "w:0.npy", "a..b.npy"})
    EXPECT_EQ(Outcome(npz(name, array)), "ok") << name;
  // np.load takes a whole name before one without its ".npy".
  EXPECT_EQ(Outcome(npz("w", "text")), "invalid: duplicate-name");
  EXPECT_EQ(Outcome(npz("w.npy.npy", array)), "invalid: duplicate-name");
  // Python reads the first name's bytes as the second.
  const std::vector<ZipEntry> twins = {
      {"é.npy", array}, {.name = "├⌐.npy", .data = array, .flags = 1 << 11}};
  EXPECT_EQ(Outcome(test::BuildZip(twins).bytes), "invalid: duplicate-name");
}

TEST(ZipEndTest, IsNotReadWithoutWhatPrecedesIt) {
  const std::string archive = Zip(Element(1));
  EXPECT_EQ(Outcome(archive + std::string(65'535, 0)), "ok: unaccounted-bytes");
  for (const size_t trailing : {65'536, 65'600, 65'611, 65'612, 69'000})
    EXPECT_EQ(Outcome(archive + std::string(trailing, 0)),
              "invalid: truncated");
}

TEST(CodecTest, IsKnownInAMemberAsInAFile) {
  const auto in_member = [](const std::string& stream) {
    return Outcome(Zip(kNone, {{"extra", stream}}));
  };
  for (const std::string& stream :
       {Zlib(kCall), Zlib(kCall, 1000),
        "\x78\x01" + test::Deflate(kCall + "\xff")}) {
    EXPECT_THAT(Outcome(stream), StartsWith("unsafe"));
    EXPECT_THAT(in_member(stream), StartsWith("unsafe"));
  }
  for (const std::string& cut :
       {Zlib("N", 0).substr(0, 3), "BZh31AY&SY"s,
        "\x5d\0\x10\0\0"s + std::string(8, '\xff'), "\x04\x22\x4d\x18"s}) {
    EXPECT_EQ(Outcome(cut), "invalid: truncated");
    EXPECT_EQ(in_member(cut), "unchecked: extra-member unscanned-bytes");
  }
  const std::string old = "ZF  +0_f" + std::string(13, ' ');
  EXPECT_EQ(Outcome(old), "unchecked: unsupported-format");
  EXPECT_EQ(in_member(old), "unchecked: extra-member unsupported-format");
}

TEST(CodecTest, IsNotSeenInAnOrdinaryHeaderLength) {
  for (const size_t length : {0x78, 0x178, 0x5e78, 0x9c78, 0xda78, 0x5d, 0x465a,
                              0x5a42, 0x8b1f, 0x88b1f, 0x10178, 0x35e78})
    EXPECT_EQ(Outcome(Safetensors("a", length)), "ok") << length;
}

TEST(CodecTest, AWordListCountsInAModel) {
  // Unknown fields to protobuf, and a stored block of text to zlib.
  const auto model = [](std::string text) {
    text.resize(124, ' ');
    return "x\x9c\0z~\x85\x81"s + text +
           Repeated("z~" + std::string(126, ' '), 5000) +
           "\x08\x07\x3a\3\x12\1g";
  };
  EXPECT_THAT(OutcomeAs(model("hello"), "a.onnx"), StartsWith("ok"));
  EXPECT_THAT(OutcomeAs(model("cthis\ns\n."), "a.onnx"),
              HasSubstr("pickle-global"));
}

TEST(NamedReadingTest, CountsUnlessThatLoaderRefusesTheFile) {
  const std::string checkpoint = Zip(Element(1));
  for (const char* name : {"a.safetensors", "a.gguf", "a.onnx", "a.npz",
                           "a.npy", "a.h5", "a.tflite", "a.ort"})
    EXPECT_EQ(OutcomeAs(checkpoint, name), "ok: extension-mismatch") << name;
  EXPECT_EQ(OutcomeAs(checkpoint, "a.pt2"), "ok: ");
  for (const char* name : {"a.keras", "a.skops", "a.mnn", "a.caffemodel",
                           "a.mlmodel", "saved_model.pbtxt"})
    EXPECT_THAT(OutcomeAs(checkpoint, name), StartsWith("unchecked")) << name;

  const std::string hdf5 = Safetensors("\x89HDF\r\n\x1a\n", 504);
  EXPECT_EQ(OutcomeAs(hdf5, "a.safetensors"), "ok: ");
  EXPECT_THAT(OutcomeAs(hdf5, "a.h5"), StartsWith("unchecked"));
  EXPECT_THAT(OutcomeAs(Safetensors(checkpoint, 72), "a.pt2"),
              HasSubstr("other-reading"));
}

TEST(NamedReadingTest, FindsOrtInsideOnnx) {
  // An empty graph, "ORTM" in a doc_string, and enough bytes for its root.
  const std::string file = "\x3a\0\x32\4ORTM\x08\x09\x32\xc0\x80\xd0\x21"s +
                           std::string(0x4340040, ' ');
  EXPECT_THAT(Said(file), Not(HasSubstr("ONNX Runtime")));
  EXPECT_THAT(OutcomeAs(file, "a.onnx"), HasSubstr("unsupported-format"));
}

TEST(PolyglotTest, AZipIsScannedWhateverElseItStartsLike) {
  std::string file = Zip(Call("os.getcwd"));
  file.replace(4, 6, "\0\0\0\0{\""s);
  EXPECT_EQ(CheckString(file).format, "safetensors");
  EXPECT_THAT(Said(file),
              HasSubstr("torch.load would read the file in another way"));
}

TEST(DictKeysTest, ThatPythonMayFindEqualAreNotOk) {
  const auto outcome = [](const std::string& first, const std::string& second) {
    return Outcome(Zip(Dict({first, Element(1), second, Element(2)})));
  };
  const auto path = [](const char* text) {
    return Call("pathlib.PosixPath", {Text(text)});
  };
  const auto scalar = [](int64_t value) {
    return Call("numpy._core.multiarray.scalar",
                {NumpyDType("i8"), Bytes(Raw(value))});
  };
  const std::string wide = "L1180591620717411303424\n";
  using Keys = std::pair<std::string, std::string>;
  for (const auto& [first, second] : {
           Keys{Int(1), Call("builtins.complex", {Float(1), Float(0)})},
           Keys{wide, "F1180591620717411303424\n"},
           Keys{Int(-3), scalar(-3)},
           Keys{Text("w"),
                Call("torch.torch_version.TorchVersion", {Text("w")})},
           Keys{Bytes("w"),
                Call("_codecs.encode", {Text("w"), Text("latin1")})},
           Keys{Tuple({Int(1), Text("a")}), Tuple({kTrue, Text("a")})},
           Keys{Ints({1}), Call("torch.Size", {Ints({1})})},
           Keys{path("w"), path("./w/")},
           Keys{Global("torch.float"), Global("torch.float32")},
           Keys{"(K\1K\2\x91", "(K\2K\1K\1\x91"},
       })
    EXPECT_THAT(outcome(first, second), HasSubstr("other-reading")) << first;
  for (const auto& [first, second] : {
           Keys{Ints({1, 2}), Ints({2, 1})},
           Keys{scalar(1), scalar(2)},
           Keys{wide, "L1180591620717411303425\n"},
           Keys{Bytes("a"), Bytes("b")},
           Keys{path("a"), path("b")},
           Keys{Global("torch.float16"), Global("torch.float32")},
       })
    EXPECT_EQ(outcome(first, second), "ok") << first;
  EXPECT_EQ(Outcome(Zip(Dict({Ints({1}), Int(1), Ints({1}), Int(2)}))),
            "ok: extra-member");
}

TEST(ObjectsTest, HoldWhatPythonKeeps) {
  EXPECT_EQ(Listing(Zip(Call("collections.deque",
                             {List({Element(1), Element(2)}), Int(1)}))),
            "0=2");
  const auto from_type = [](const char* function) {
    return Listing(
        Zip(Call(function, {Global("torch._utils._rebuild_tensor_v2"),
                            Global("torch.Tensor"),
                            Tuple(ViewArguments(Storage("0", 6), 1, {1}, {1})),
                            Dict({Text("extra"), Element(2)})})));
  };
  EXPECT_EQ(from_type("torch._tensor._rebuild_from_type"), "tensor=1");
  EXPECT_EQ(from_type("torch._tensor._rebuild_from_type_v2"),
            "tensor=1 tensor.extra=2");
}

TEST(AttributeTest, ThatIsRefusedIsNamed) {
  EXPECT_THAT(Said(Zip(Call("torch._utils._rebuild_parameter_with_state",
                            {Element(1), kTrue, Call("collections.OrderedDict"),
                             Dict({Text("index"), Int(3)})}))),
              HasSubstr("the attribute \"index\""));
}

}  // namespace

}  // namespace tensorgate::opcodes
