#include "tensorgate/c_api.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kCheckpoint[] = "corpus/torch/ok.training.ckpt";
constexpr std::string_view kCustom = "cmy\nConfig\n.";

// "code rule: message".
std::string Said(tensorgate_error* error) {
  const std::string text =
      error == nullptr ? "ok"
                       : absl::StrCat(tensorgate_error_code(error), " ",
                                      tensorgate_error_rule(error), ": ",
                                      tensorgate_error_message(error));
  tensorgate_error_free(error);
  return text;
}

int VerdictOf(const tensorgate_open_options* open) {
  const tensorgate_check_options options{sizeof options, open};
  tensorgate_report* report = nullptr;
  tensorgate_error_free(tensorgate_check_bytes(
      "a/b.pkl", kCustom.data(), kCustom.size(), &options, &report));
  const int verdict =
      report == nullptr ? -1 : tensorgate_report_verdict(report);
  tensorgate_report_free(report);
  return verdict;
}

class CModelTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(Said(tensorgate_open(kCheckpoint, nullptr, &model)), "ok");
  }
  void TearDown() override { tensorgate_model_free(model); }

  tensorgate_model* model = nullptr;
};

TEST(CReportTest, GivesEachFindingAndTheNamesToAdmit) {
  tensorgate_report* report = nullptr;
  ASSERT_EQ(Said(tensorgate_check_bytes("a/b.pkl", kCustom.data(),
                                        kCustom.size(), nullptr, &report)),
            "ok");
  tensorgate_file file{sizeof file};
  ASSERT_EQ(Said(tensorgate_report_file(report, 0, &file)), "ok");
  EXPECT_EQ(absl::StrCat(file.path, " ", file.format, " ", file.verdict, " ",
                         file.finding_count),
            "a/b.pkl pickle 3 1");
  tensorgate_finding finding{sizeof finding};
  ASSERT_EQ(Said(tensorgate_report_finding(report, 0, 0, &finding)), "ok");
  EXPECT_STREQ(finding.rule, "pickle-global");
  EXPECT_THAT(finding.message, HasSubstr("my.Config"));
  EXPECT_EQ(finding.severity, TENSORGATE_ERROR);
  const tensorgate_open_options open{sizeof open, finding.globals};
  EXPECT_EQ(VerdictOf(&open), TENSORGATE_OK);
  EXPECT_EQ(Said(tensorgate_report_finding(report, 0, 1, &finding)),
            "3 : index 1 is beyond the 1 finding");
  tensorgate_report_free(report);
}

TEST(COptionsTest, MayComeFromAnOlderOrANewerRelease) {
  const std::array<const char*, 2> names = {"my.Config"};
  struct {
    tensorgate_open_options known;
    uint64_t later;
  } options = {{sizeof options, names.data()}, 0};
  EXPECT_EQ(VerdictOf(&options.known), TENSORGATE_OK);
  options.later = 1;
  EXPECT_EQ(VerdictOf(&options.known), -1);
  options.known.struct_size = sizeof(size_t);
  EXPECT_EQ(VerdictOf(&options.known), TENSORGATE_UNSAFE);
  options.known.struct_size = 0;
  EXPECT_EQ(VerdictOf(&options.known), -1);
  const tensorgate_open_options tight{.struct_size = sizeof tight,
                                      .allow_globals = names.data(),
                                      .max_memory_bytes = 1};
  EXPECT_EQ(VerdictOf(&tight), TENSORGATE_UNCHECKED);
}

TEST_F(CModelTest, ListsAndReadsWhatTheLibraryDoes) {
  const Model own = Must(Open(kCheckpoint));
  ASSERT_EQ(tensorgate_model_tensor_count(model), own.tensors().size());
  for (const Tensor& want : own.tensors()) {
    size_t index = 0;
    tensorgate_tensor tensor{sizeof tensor};
    ASSERT_EQ(Said(tensorgate_model_find(model, want.name().data(),
                                         want.name().size(), &index)),
              "ok");
    ASSERT_EQ(Said(tensorgate_model_tensor(model, index, &tensor)), "ok");
    EXPECT_EQ(tensor.name, want.name());
    EXPECT_EQ(tensor.dtype, Name(want.dtype()));
    EXPECT_THAT(std::span(tensor.shape, tensor.rank),
                testing::ElementsAreArray(want.shape()));
    std::string bytes(tensor.byte_length, '\0');
    EXPECT_EQ(Said(tensorgate_model_read(model, index, nullptr, bytes.data(),
                                         bytes.size())),
              "ok");
    EXPECT_EQ(bytes, ReadBytes(want));
  }
  const char* json = nullptr;
  ASSERT_EQ(Said(tensorgate_model_metadata(model, &json)), "ok");
  EXPECT_EQ(json, ToJson(own.metadata()));
}

TEST_F(CModelTest, AnOlderStructIsFilledNoFurtherThanItGoes) {
  tensorgate_tensor tensor{.struct_size = offsetof(tensorgate_tensor, dtype)};
  ASSERT_EQ(Said(tensorgate_model_tensor(model, 0, &tensor)), "ok");
  EXPECT_NE(tensor.name, nullptr);
  EXPECT_EQ(tensor.dtype, nullptr);
}

TEST_F(CModelTest, AWrongArgumentIsAnError) {
  std::array<char, 3> out;
  size_t index = 0;
  tensorgate_model* other = model;
  for (tensorgate_error* error :
       {tensorgate_open(nullptr, nullptr, &other),
        tensorgate_open(kCheckpoint, nullptr, nullptr),
        tensorgate_open_bytes(nullptr, 1, nullptr, &other),
        tensorgate_check(kCheckpoint, nullptr, nullptr),
        tensorgate_report_file(nullptr, 0, nullptr),
        tensorgate_model_tensor(model, 0, nullptr),
        tensorgate_model_metadata(nullptr, nullptr),
        tensorgate_model_read(model, SIZE_MAX, nullptr, out.data(), 3),
        tensorgate_model_read(model, 0, "F32", out.data(), 3),
        tensorgate_model_read(model, 0, "F31", out.data(), 3),
        tensorgate_model_read(model, 0, nullptr, nullptr, 3),
        tensorgate_model_convert(model, nullptr, nullptr)})
    EXPECT_THAT(Said(error), testing::StartsWith("3 : "));
  EXPECT_EQ(other, nullptr);
  EXPECT_THAT(Said(tensorgate_model_find(model, "absent", 6, &index)),
              testing::StartsWith("5 "));
  EXPECT_THAT(Said(tensorgate_open("absent", nullptr, &other)),
              testing::StartsWith("5 io-error: absent"));
}

TEST_F(CModelTest, ConvertsUnlessTheCallbackStopsIt) {
  const TempFolder folder;
  const std::string path = folder / "m.safetensors";
  tensorgate_convert_options options{.struct_size = sizeof options,
                                     .dtype = "F16"};
  options.progress = [](void*, uint64_t, uint64_t) { return 1; };
  EXPECT_THAT(Said(tensorgate_model_convert(model, path.c_str(), &options)),
              testing::StartsWith("1 "));
  EXPECT_THAT(folder.List(), ElementsAre());
  options.progress = nullptr;
  ASSERT_EQ(Said(tensorgate_model_convert(model, path.c_str(), &options)),
            "ok");
  EXPECT_EQ(Must(Open(path)).tensors().front().dtype(), DType::kF16);
}

}  // namespace
}  // namespace tensorgate::test
