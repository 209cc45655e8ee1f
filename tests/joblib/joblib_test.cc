// What the seeds of joblib and skops cannot say: values, names and properties.
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/archive/zip_builder.h"
#include "tests/pickle/opcodes.h"
#include "tests/support/support.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Pair;

constexpr char kWrapper[] = "joblib.numpy_pickle.NumpyArrayWrapper";

std::string Described(int64_t length, bool is_padded) {
  return Build(New(kWrapper),
               Dict({Text("subclass"), Global("numpy.ndarray"), Text("shape"),
                     Ints({length}), Text("order"), Text("C"), Text("dtype"),
                     NumpyDType("u1", "|"), Text("numpy_array_alignment_bytes"),
                     is_padded ? Int(16) : kNone}));
}

std::string Inline(const std::string& bytes, size_t padding = 1) {
  return Described(static_cast<int64_t>(bytes.size()), true) +
         static_cast<char>(padding) + std::string(padding, '\xff') + bytes;
}

Model OpenSeed(std::string_view name) {
  return Must(OpenString(test::Seeds(name).at(0).bytes, {}, std::string(name)));
}

RC_GTEST_PROP(JoblibTest, AnyBytesAreReadAsTheArrays,
              (const std::vector<std::string>& arrays)) {
  Values items;
  for (const std::string& bytes : arrays)
    items.push_back(Inline(bytes, *rc::gen::inRange<size_t>(1, 17)));
  const Model model = Must(OpenString(Pickle(List(items))));
  RC_ASSERT(model.report().findings.empty());
  RC_ASSERT(model.tensors().size() == arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i)
    RC_ASSERT(test::ReadBytes(model.tensors()[i]) == arrays[i]);
}

RC_GTEST_PROP(JoblibTest, NoArrayHidesACallThatFollowsIt,
              (const std::string& bytes)) {
  RC_ASSERT(
      CheckString(Pickle(List({Inline(bytes), Call("os.getcwd")}))).verdict ==
      Verdict::kUnsafe);
}

RC_GTEST_PROP(JoblibTest, NoArrayHidesACallThatPickleWouldRun,
              (const std::string& before)) {
  const std::string opcodes = Bytes(before) + Call("os.getcwd") + ".";
  const std::string array =
      Described(static_cast<int64_t>(opcodes.size()), false) + opcodes;
  RC_ASSERT(CheckString(Pickle(array)).verdict == Verdict::kUnsafe);
}

RC_GTEST_PROP(JoblibTest, NoStartOfAFileIsOk, (const std::string& bytes)) {
  const std::string file = Pickle(Inline(bytes));
  RC_ASSERT(
      CheckString(file.substr(0, *rc::gen::inRange<size_t>(0, file.size())))
          .verdict != Verdict::kOk);
}

TEST(JoblibTest, AnArrayInACheckpointIsUncheckedEvenIfAdmitted) {
  for (const OpenOptions& options :
       {OpenOptions(), OpenOptions{.allow_globals = {kWrapper}}}) {
    const FileReport report = CheckString(Zip(Inline("ab")), options);
    EXPECT_EQ(Name(report.verdict), "unchecked");
    EXPECT_THAT(test::RuleIds(report), Contains("unsupported-format"));
  }
}

TEST(JoblibTest, NeedsNoProfile) {
  EXPECT_EQ(
      Name(CheckString(Pickle(Inline("ab")), {.profiles = false}).verdict),
      "ok");
}

TEST(RecordArrayTest, GivesAViewOfEachField) {
  const std::string type =
      Build(Call("numpy.dtype", {Text("V4"), kFalse, kTrue}),
            Tuple({Int(3), Text("|"), kNone, Tuple({Text("a"), Text("b")}),
                   Dict({Text("a"), Tuple({NumpyDType("u1", "|"), Int(0)}),
                         Text("b"), Tuple({NumpyDType("u2", ">"), Int(2)})}),
                   Int(4), Int(1), Int(16)}));
  const Model model = Must(OpenString(
      Pickle(Dict({Text("r"), NumpyArray(type, {2}, Bytes("a-bcd-ef"))}))));
  EXPECT_THAT(test::Contents(model),
              ElementsAre(Pair("r.a", testing::EndsWith("ad")),
                          Pair("r.b", testing::EndsWith("cbfe"))));
}

TEST(MaskedArrayTest, GivesItsDataAndItsMask) {
  const Model model = OpenSeed("pickle-profile.masked.joblib");
  EXPECT_THAT(test::ReadValues<float>(Must(model.Find("0.data")), DType::kF32),
              ElementsAre(1, 2));
  EXPECT_THAT(
      test::ReadValues<uint8_t>(Must(model.Find("0.mask")), DType::kBool),
      ElementsAre(0, 1));
}

TEST(SkopsTest, NamesArraysByTheirPlaceInTheObject) {
  const Model model = OpenSeed("pickle-profile.matrix.skops");
  EXPECT_EQ(model.format(), "skops");
  EXPECT_THAT(test::ReadValues<int64_t>(Must(model.Find("data")), DType::kI64),
              ElementsAre(7));
  EXPECT_THAT(
      test::ReadValues<int64_t>(Must(model.Find("indptr")), DType::kI64),
      ElementsAre(0, 1));
}

// Each step wraps the schema in one more container.
RC_GTEST_PROP(SkopsTest, AFunctionIsUnsafeAtAnyDepth, (bool is_harmless)) {
  const auto node = [](std::string_view loader, std::string_view name,
                       std::string_view rest) {
    return absl::StrCat(
        R"({"__module__":"builtins","protocol":2,"__loader__":")", loader,
        R"(Node","__class__":")", name, "\"", rest, "}");
  };
  std::string schema = node("Function", is_harmless ? "int" : "print", "");
  const std::string key_types =
      node("List", "list", R"(,"content":[)" + node("Type", "str", "") + "]");
  for (int depth = *rc::gen::inRange(0, 20); depth > 0; --depth) {
    const std::string items = R"(,"content":[)" + schema + "]";
    schema = *rc::gen::element(
        node("List", "list", items), node("Tuple", "tuple", items),
        node("Set", "set", items),
        node("Dict", "dict",
             absl::StrCat(R"(,"content":{"a":)", schema, R"(},"key_types":)",
                          key_types)));
  }
  const ZipEntry entries[] = {{"schema.json", schema}};
  RC_ASSERT(CheckString(test::BuildZip(entries).bytes).verdict ==
            (is_harmless ? Verdict::kOk : Verdict::kUnsafe));
}

}  // namespace

}  // namespace tensorgate::opcodes
