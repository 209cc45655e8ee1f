// Whole archives. The corpus test has the verdict of each seed.
#include <map>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Values = std::map<std::string, std::vector<float>>;

std::string Bytes(const std::string& name) {
  return ReadFile("corpus/export/" + name);
}

Values ValuesOf(const std::string& name) {
  const Model model = Must(OpenString(Bytes(name)));
  Values values;
  for (const Tensor& tensor : model.tensors())
    values[std::string(tensor.name())] = ReadValues<float>(tensor, DType::kF32);
  return values;
}

TEST(ExportTest, ListsTensorsByName) {
  const std::vector<float> all = {1, 2, 3, 4, 5, 6};
  const std::map<std::string, Values> cases = {
      {"ok.views.pt2",
       {{"a", all},
        {"transposed", {1, 4, 2, 5, 3, 6}},
        {"tail", {5, 6}},
        {"empty", {}}}},
      {"ok.constant.pt2", {{"layer.weight", all}, {"scale", all}}},
      {"ok.two_programs.pt2", {{"layer.weight", all}, {"b/w", all}}},
      {"ok.deflated.pt2", {{"layer.weight", all}}},
      {"ok.pickled.pt2", {{"w", all}}},
      {"ok.pickled_parts.pt2", {{"w.scale", all}}},
      {"program-code.size_call.pt2", {{"layer.weight", all}}},
      {"pickle-dangerous-global.sample.pt2", {{"layer.weight", all}}},
      {"ok.declarations.ot", {{"a|weight", all}}},
      {"torchscript.method.ot", {{"a|weight", all}}},
  };
  for (const auto& [name, want] : cases)
    EXPECT_EQ(ValuesOf(name), want) << name;
}

TEST(ExportTest, SwapsTheBytesOfABigEndianArchive) {
  const Model model = Must(OpenString(Bytes("byte-order-differs.big.pt2")));
  EXPECT_EQ(ReadBytes(model.tensors()[0]).substr(0, 4),
            std::string("\x3f\x80\0\0", 4));
}

TEST(ExportTest, NamesAnOperatorThatTheUserCanThenAdmit) {
  const std::string file = Bytes("program-code.target.pt2");
  const FileReport report = CheckString(file);
  ASSERT_THAT(RuleIds(report), ElementsAre("program-code"));
  const Finding& finding = report.findings[0];
  EXPECT_THAT(finding.globals, ElementsAre("torch.os.getcwd"));
  EXPECT_EQ(finding.member, "m/models/model.json");
  EXPECT_EQ(finding.offset, file.find("\"torch.os.getcwd\""));
  EXPECT_EQ(CheckString(file, {.allow_globals = finding.globals}).verdict,
            Verdict::kOk);
}

TEST(ExportTest, AdmittingDoesNotOpenTheGrammars) {
  const FileReport report = CheckString(Bytes("program-code.guard_call.pt2"),
                                        {.allow_globals = {"os.getcwd"}});
  EXPECT_EQ(report.verdict, Verdict::kUnsafe);
  EXPECT_THAT(report.findings[0].message, HasSubstr("guards_code"));
}

// AOTInductor's loader takes any ZIP archive, whatever else that holds.
TEST(ExportTest, AnotherKindOfZipNamedPt2IsNeitherOkNorSkipped) {
  for (const char* name : {"other-reading.native_alone.pt2",
                           "other-reading.native_beside_model.pt2"}) {
    const TempFolder folder;
    folder.Write("m/model.pt2", Bytes(name));
    const Report report = Check(folder / "m");
    ASSERT_EQ(report.files.size(), 1) << name;
    EXPECT_NE(report.files[0].verdict, Verdict::kOk) << name;
  }
}

TEST(ExportTest, IsNeverOkWhenMemoryRunsOut) {
  const std::string file = Bytes("program-code.enum.pt2");
  for (uint64_t bytes = 1000; bytes < 200'000; bytes += 997) {
    EXPECT_NE(
        CheckString(file, {.limits = {.max_memory_bytes = bytes}}).verdict,
        Verdict::kOk)
        << bytes;
  }
}

}  // namespace
}  // namespace tensorgate::test
