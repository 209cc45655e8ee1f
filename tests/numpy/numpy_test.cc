#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/npy/descr.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/archive/zip_builder.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kCallsOs = "\x80\2cos\ngetcwd\n)R.";

std::string NpyText(std::string_view header, std::string_view data = "",
                    char version = 1) {
  return absl::StrCat("\x93NUMPY", LittleEndian(version, 2),
                      LittleEndian(header.size(), version == 1 ? 2 : 4), header,
                      data);
}

std::string Npy(std::string_view descr, std::string_view shape,
                std::string_view data, bool fortran = false, char version = 1) {
  return NpyText(absl::StrCat("{'descr': ", descr,
                              ", 'fortran_order': ", fortran ? "True" : "False",
                              ", 'shape': ", shape, ", }  \n"),
                 data, version);
}

std::string Bytes(std::string_view data) {
  return Npy("'|u1'", absl::StrCat("(", data.size(), ",)"), data);
}
std::string Npz(const std::vector<ZipEntry>& entries) {
  return BuildZip(entries).bytes;
}
std::string Rules(std::string_view file, const OpenOptions& options = {}) {
  return absl::StrJoin(RuleIds(CheckString(file, options)), " ");
}

std::vector<std::string_view> Names(const Model& model) {
  std::vector<std::string_view> names;
  for (const Tensor& tensor : model.tensors()) names.push_back(tensor.name());
  return names;
}

TEST(NpyDescrTest, GivesTypeOrderAndSize) {
  const auto describe = [](std::string_view text) -> std::string {
    const std::optional<NpyDescr> descr = ParseNpyDescr(text);
    if (!descr) return "none";
    return absl::StrCat(
        descr->dtype == DType::kUnknown ? "?" : Name(descr->dtype),
        descr->big_endian ? " big " : " ", descr->item_bytes,
        descr->has_objects ? " objects" : "");
  };
  const std::pair<const char*, const char*> cases[] = {
      {"<f4", "F32 4"},     {">c16", "C128 big 16"}, {"|b1", "BOOL 1"},
      {"b", "I8 1"},        {">u1", "U8 1"},         {"f8", "F64 8"},
      {"=i8", "I64 8"},     {"float16", "F16 2"},    {"<U3", "? 12"},
      {"|S0", "? 0"},       {"|V2", "? 2"},          {"<f16", "? 16"},
      {"<M8[25ms]", "? 8"}, {"|O", "? 8 objects"},   {"O4", "? 8 objects"},
      {"", "none"},         {"<", "none"},           {"l", "none"},
      {"<f3", "none"},      {"S-1", "none"},         {"U4294967296", "none"},
      {"M8[", "none"},      {"i4,O", "none"}};
  for (const auto& [text, want] : cases)
    EXPECT_EQ(describe(text), want) << text;
}

TEST(NpyTest, JudgesHeadersAndData) {
  const std::string padded = "{'descr':'|u1','fortran_order':False,'shape':()}";
  const struct {
    std::string_view name;
    std::string file;
    std::string_view rules;
  } cases[] = {
      {"Python 2", Npy("u'<i2'", "(1L, 1L)", "ab"), ""},
      {"any layout",
       NpyText(" {\"shape\":((1),),\n\t'fortran_order':(True),# "
               "why\n'descr':'\\x7c\\u0075\\U00000031'}",
               "a"),
       ""},
      {"empty with huge extents",
       Npy("'<f4'", "(0, 9223372036854775807, 4)", "", true), ""},
      {"header at NumPy's cap",
       NpyText(padded + std::string(10'000 - padded.size(), ' '), "a"), ""},
      {"header over it",
       NpyText(padded + std::string(10'001 - padded.size(), ' '), "a"),
       "npy-header-size"},
      {"version 4", Npy("'|u1'", "()", "a", false, 4), "unsupported-version"},
      {"not a dictionary", NpyText("[]"), "npy-header"},
      {"missing key", NpyText("{'descr':'|u1','shape':()}"), "npy-header"},
      {"extra key", Npy("'|u1', 'x': 1", "()", "a"), "npy-header"},
      {"repeated key", Npy("'|u1', 'descr': '|O'", "()", "a"), "npy-header"},
      {"adjacent strings", Npy("'|' 'O'", "()", "a"), "npy-header"},
      {"unknown escape", Npy("'\\117'", "()", "a"), "npy-header"},
      {"call", Npy("str(1)", "()", "a"), "npy-header"},
      {"text after it", NpyText(padded + "x", "a"), "npy-header"},
      {"shape is a number", Npy("'|u1'", "(1)", "a"), "npy-header"},
      {"negative extent", Npy("'|u1'", "(-1,)", "a"), "npy-header"},
      {"octal extent", Npy("'|u1'", "(01,)", "a"), "npy-header"},
      {"extent over 64 bits", Npy("'|u1'", "(18446744073709551616,)", ""),
       "npy-header"},
      {"order is a number",
       NpyText("{'descr':'|u1','fortran_order':0,'shape':()}", "a"),
       "npy-header"},
      {"deep", NpyText(std::string(9000, '(')), "npy-header"},
      {"size wraps", Npy("'<f4'", "(4611686018427387904,)", "", true),
       "shape-overflow"},
      {"rank 65",
       Npy("'|u1'",
           absl::StrCat("(", absl::StrJoin(std::vector(65, 1), ","), ")"), "a"),
       "over-limit"},
      {"text", Npy("'<U1'", "(1,)", "abcd"), ""},
      {"dates", Npy("'<M8[s]'", "()", "abcdefgh"), "unsupported-dtype"},
      {"records",
       Npy("[(('t', 'a'), '<i2', (2,)), ('b', [('c', '|S1')])]", "(1,)",
           "abcde"),
       ""},
      {"short records",
       Npy("[('a', '<i2', 2), ('b', ('|S1', (1,)))]", "(1,)", "abcd"),
       "truncated"},
      {"trailing bytes", Bytes("a") + "b", "unaccounted-bytes"},
      {"harmless objects", Npy("'|O'", "()", "\x80\2]."), ""},
  };
  for (const auto& c : cases) EXPECT_EQ(Rules(c.file), c.rules) << c.name;
  EXPECT_EQ(Rules(Bytes("a"), {.limits = {.max_header_bytes = 20}}),
            "over-limit");
}

TEST(NpyTest, EveryCutIsTruncated) {
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string file = Npy("'<i2'", "(2,)", "abcd", false, version);
    for (size_t length = 1; length < file.size(); ++length) {
      EXPECT_THAT(RuleIds(CheckString(file.substr(0, length), {}, "a.npy")),
                  ElementsAre("truncated"))
          << length;
    }
  }
}

TEST(NpyTest, ArraysSavedInTurnAreAllRead) {
  const Model model =
      Must(OpenString(Npy("'|O'", "()", "\x80\2].") + Bytes("second")));
  EXPECT_THAT(Names(model), ElementsAre("tensor#2"));
  EXPECT_EQ(ReadBytes(model.tensors()[0]), "second");
  EXPECT_EQ(ToJson(model.metadata()), R"({"tensor":[]})");
}

TEST(NumpyTest, StringsAreMetadata) {
  const std::string grid = Npy("'|S1'", "(2, 2)", "abcd", /*fortran=*/true);
  Model model = Must(OpenString(
      Npz({{.name = "g.npy", .data = grid, .deflate = true},
           {.name = "u.npy", .data = Npy("'>U1'", "()", {"\0\0\0\xe9", 4})}})));
  EXPECT_THAT(Names(model), ElementsAre());
  EXPECT_EQ(ToJson(model.metadata()), R"({"g":[["a","c"],["b","d"]],"u":"é"})");
  EXPECT_EQ(ToJson(model.metadata(1)[0].second),
            R"({"length":2,"first":[{"length":2,"first":["a"]}]})");
  model.Close();
  EXPECT_EQ(ToText(model.metadata()[0].second), "<numpy.ndarray>");
}

TEST(NumpyTest, EmptyStringsDoNotMultiply) {
  const Model model = Must(OpenString(Npy("'|S0'", "(1099511627776,)", "")));
  EXPECT_LT(ToJson(model.metadata()).size(), 1000);
}

TEST(NumpyTest, DamagedStringsFailAConversion) {
  const Model model = Must(OpenString(
      Npz({{.name = "s.npy", .data = Npy("'|S1'", "()", "a"), .crc = 1}})));
  EXPECT_EQ(RuleId(Convert(model, testing::TempDir() + "/s.safetensors")),
            "bad-crc");
}

TEST(NumpyTest, RecordsGiveATensorForEachField) {
  const Model model = Must(OpenString(
      Npy("[('a', '|u1'), ('', '|V1'), ('p', [('x', '>u2'), ('s', '|S1')])]",
          "(2,)", "a.12sb.34t")));
  EXPECT_THAT(Names(model), ElementsAre("tensor.a", "tensor.p.x"));
  EXPECT_EQ(ReadBytes(model.tensors()[0]), "ab");
  EXPECT_EQ(ReadBytes(model.tensors()[1]), "2143");
  EXPECT_EQ(ToJson(model.metadata()), R"({"tensor.p.s":["s","t"]})");
}

TEST(NumpyTest, NoPickleEscapesThePolicy) {
  const std::string objects = Npy("'|O'", "(1,)", kCallsOs);
  const std::string code(kCallsOs);
  const ZipEntry first{.name = "m/a.npy", .data = Bytes("a")};
  const std::pair<const char*, std::string> cases[] = {
      {"objects", objects},
      {"escaped dtype", Npy("'\\x4f'", "()", kCallsOs)},
      {"nested field",
       Npy("[('a', '<f4'), ('b', [('c', '|O', (2,))])]", "(1,)", kCallsOs)},
      {"subarray", Npy("('|O', (2,))", "()", kCallsOs)},
      {"unknown spelling", Npy("'i4,O'", "()", kCallsOs)},
      {"malformed header", Npy("'|' 'O'", "()", kCallsOs)},
      {"malformed member", Npz({{.name = "o.npy",
                                 .data = Npy("'|' 'O'", "()", kCallsOs),
                                 .deflate = true}})},
      {"after harmless objects", Npy("'|O'", "()", "\x80\2].") + objects},
      {"protocol 0", Npy("'|O'", "()", kCallsOs.substr(2))},
      {"second array", Bytes("a") + objects},
      {"pickle after an array", Bytes("a") + code},
      {"stored member", Npz({{.name = "o.npy", .data = objects}})},
      {"deflated member without suffix",
       Npz({first, {.name = "o", .data = objects, .deflate = true}})},
      {"wrong CRC",
       Npz({{.name = "o.npy", .data = objects, .deflate = true, .crc = 1}})},
      {"duplicate", Npz({first, {.name = "m/a.npy", .data = objects}})},
      {"checkpoint",
       Npz({first, {.name = "m/DATA.pkl", .data = code.substr(2)}})},
      {"pickle named like an array", Npz({{.name = "a.npy", .data = code}})},
      {"pickle named like text",
       Npz({first,
            {.name = "notes.txt", .data = code.substr(2), .deflate = true}})},
      {"nested archive",
       Npz({first,
            {.name = "x", .data = Npz({{.name = "data.pkl", .data = code}})}})},
  };
  for (const auto& [name, file] : cases) {
    const FileReport report = CheckString(file);
    EXPECT_EQ(Name(report.verdict), "unsafe") << name;
    EXPECT_THAT(report.findings, testing::Contains(testing::Field(
                                     &Finding::message, HasSubstr("getcwd"))))
        << name;
  }
}

TEST(NumpyTest, ArraysInsideObjectsComeOut) {
  // {"w": numpy.array([97, 98], "u1")}, as protocol 5 writes it.
  const std::string pickle =
      "\x80\5}Vw\ncnumpy._core.numeric\n_frombuffer\n(C\2abcnumpy\ndtype\n("
      "Vu1\n\x89\x88tR"
      "(K\3V|\nNNNI-1\nI-1\nI0\ntbK\2\x85VC\ntRs.";
  const std::string objects = Npy("'|O'", "()", pickle);
  for (const std::string& file :
       {objects, Npz({{.name = "tensor.npy", .data = objects}}),
        Npz({{.name = "tensor.npy", .data = objects, .deflate = true}})}) {
    EXPECT_EQ(Rules(file), "");
    const Tensor outlives_the_model =
        Must(Must(OpenString(file)).Find("tensor.w"));
    EXPECT_EQ(ReadBytes(outlives_the_model), "ab");
  }
  const std::string damaged =
      Npz({{.name = "a.npy", .data = objects, .crc = 1}});
  EXPECT_EQ(RuleId(OpenString(damaged).status()), "bad-metadata-crc");
}

TEST(NpzTest, ReadsArchivesPackedByHand) {
  const Model model = Must(OpenString(
      Npz({{.name = "d/"},
           {.name = "d/README", .data = "Weights of the second run.\n"},
           {.name = "d/x.npy",
            .data = Bytes("x"),
            .deflate = true,
            .descriptor_bytes = 16},
           {.name = "__MACOSX/d/._x.npy",
            .data = std::string("\0\5\26\7\0\2\0\0", 8)},
           {.name = "d/X", .data = Bytes("X")},
           {.name = "\x80\xb0\xfe.npy", .data = Bytes("DOS")},
           {.name = "\x82.npy",
            .data = Bytes("e"),
            .extra = "up" + LittleEndian(11, 2) + "\1" +
                     LittleEndian(CrcOf("\x82.npy"), 4) + "é.npy"}})));
  EXPECT_EQ(model.format(), "npz");
  EXPECT_EQ(Name(model.report().verdict), "ok");
  EXPECT_THAT(Names(model), ElementsAre("d/x", "d/X", "Ç░■", "é"));
  EXPECT_EQ(Must(OpenString(Npz({}))).format(), "npz");
}

TEST(NpzTest, DamageFailsOnlyTheArrayThatItTouches) {
  const std::string text = Bytes(std::string(500, 't'));
  const struct {
    ZipEntry entry;
    std::string_view rule;
  } cases[] = {
      {{.data = text, .crc = 1}, "bad-crc"},
      {{.data = text, .deflate = true, .crc = 1}, "bad-crc"},
      {{.data = Npy("'|i1'", "(1,)", "a"),
        .crc = CrcOf(Npy("'|u1'", "(1,)", "a"))},
       "bad-crc"},
      {{.data = text, .deflate = true, .payload = Deflate(text + "more")},
       "bad-deflate"},
      {{.data = text, .deflate = true, .payload = "\xff\xff"}, "bad-deflate"},
      {{.data = text.substr(0, 400)}, "npz-short-array"},
      {{.data = text, .method = 14}, "zip-unsupported"},
      {{.data = Npy("'|V1'", "()", "a")}, "unsupported-dtype"},
  };
  for (auto [entry, rule] : cases) {
    entry.name = "bad.npy";
    const std::string file =
        Npz({{.name = "good.npy", .data = Bytes("fine")}, entry});
    const Model model = Must(OpenString(file));
    EXPECT_EQ(ReadBytes(Must(model.Find("good"))), "fine");
    EXPECT_EQ(RuleId(Must(model.Find("bad")).Read().status()), rule);
    const FileReport report = CheckString(file);
    EXPECT_THAT(RuleIds(report), testing::Each(rule));
    EXPECT_THAT(report.findings,
                testing::Contains(testing::Field(&Finding::tensor, "bad")))
        << rule;
  }
}

RC_GTEST_PROP(NumpyTest, ReadsAsNaiveIndexingDoes,
              (bool fortran, bool big_endian, bool zipped, bool deflate)) {
  const auto shape = *rc::gen::container<std::vector<uint64_t>>(
      *rc::gen::element<size_t>(0, 1, 2, 3, 4),
      rc::gen::element<uint64_t>(3, 2, 1, 5, 0));
  uint16_t count = 1;
  for (const uint64_t extent : shape) count *= extent;
  std::vector<uint16_t> want;
  std::string data(2 * size_t{count}, '\0');
  for (uint16_t index = 0; index < count; ++index) {
    size_t column_major = 0;
    for (size_t axis = shape.size(), rest = index; axis-- > 0;
         rest /= shape[axis])
      column_major = column_major * shape[axis] + rest % shape[axis];
    want.push_back(index * 259 + 1);
    std::string bytes = LittleEndian(want.back(), 2);
    if (big_endian) std::ranges::reverse(bytes);
    data.replace(2 * (fortran ? column_major : index), 2, bytes);
  }
  const std::string file = Npy(
      big_endian ? "'>u2'" : "'<u2'",
      absl::StrCat("(", absl::StrJoin(shape, ","), shape.empty() ? ")" : ",)"),
      data, fortran, *rc::gen::element('\1', '\2', '\3'));
  const Model model = Must(OpenString(
      zipped ? Npz({{.name = "tensor.npy", .data = file, .deflate = deflate}})
             : file));
  const Tensor tensor = Must(model.Find("tensor"));
  RC_ASSERT(std::ranges::equal(tensor.shape(), shape));
  RC_ASSERT(ReadValues<uint16_t>(tensor, DType::kU16) == want);
}

}  // namespace

}  // namespace tensorgate::test
