#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/check.h"
#include "tests/support/support.h"
#include "validators/keras/configuration.h"

namespace tensorgate::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Key;

constexpr std::string_view kForeign =
    R"({"module": "os", "class_name": "function", "config": "getcwd"})";

FileReport Judge(
    std::string_view json, const OpenOptions& options = {},
    decltype(CheckKerasConfiguration)* check = CheckKerasConfiguration) {
  Budget budget(options.limits);
  Findings findings;
  check(AsBytes(json), "the text", 100, {options, budget, findings});
  return {.verdict = findings.verdict(), .findings = findings.list()};
}

std::string SeedNamed(std::string_view name) { return Seeds(name)[0].bytes; }

// These seeds are named raw.RULE.about.json.
TEST(ConfigurationTest, EverySeedGivesWhatItsNameSays) {
  for (const Seed& seed : Seeds("raw.")) {
    const std::vector<std::string> name = absl::StrSplit(seed.name, '.');
    const std::vector<std::string> rules = RuleIds(Judge(seed.bytes));
    EXPECT_EQ(rules.empty(), name[1] == "ok") << seed.name;
    EXPECT_THAT(rules, Each(name[1])) << seed.name;
  }
}

TEST(ConfigurationTest, NamesTheGlobalAndItsPlaceOnce) {
  const FileReport report =
      Judge(absl::StrCat("[", kForeign, ",", kForeign, "]"));
  ASSERT_THAT(RuleIds(report), ElementsAre("keras-code"));
  EXPECT_EQ(report.findings[0].message,
            "the text names the function \"os.getcwd\", which is not on the "
            "allow-list");
  EXPECT_EQ(report.findings[0].offset, 101 + kForeign.find("\"getcwd"));
  EXPECT_THAT(report.findings[0].globals, ElementsAre("os.getcwd"));
}

TEST(ConfigurationTest, AdmittingWhatIsReportedCuresAllButBytecodeAndPaths) {
  for (const Seed& seed : Seeds("raw.keras-c")) {
    OpenOptions options;
    size_t incurable = 0;
    for (const Finding& finding : Judge(seed.bytes).findings) {
      incurable += finding.globals.empty() ? 1 : 0;
      for (const std::string& name : finding.globals)
        options.allow_globals.push_back(name);
    }
    EXPECT_EQ(Judge(seed.bytes, options).verdict == Verdict::kOk,
              incurable == 0)
        << seed.name;
  }
}

TEST(ConfigurationTest, TakesANullModuleForKeras) {
  const FileReport report =
      Judge(R"({"module": null, "class_name": "TFSMLayer", "config": {}})");
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_THAT(report.findings[0].globals, ElementsAre("keras.TFSMLayer"));
}

TEST(SavedMetadataTest, PassesCustomObjectsAndNothingElse) {
  for (const Seed& seed : Seeds("raw.")) {
    const bool passes = seed.name.starts_with("raw.ok.") ||
                        (seed.name.starts_with("raw.keras-custom-object.") &&
                         !seed.name.ends_with(".builtins.json"));
    EXPECT_EQ(
        Judge(seed.bytes, {}, CheckKerasSavedMetadata).verdict == Verdict::kOk,
        passes)
        << seed.name;
  }
}

TEST(SavedMetadataTest, JudgesWhatARegisteredNameLeadsTo) {
  const auto rules = [](std::string_view json) {
    return RuleIds(Judge(json, {}, CheckKerasSavedMetadata));
  };
  EXPECT_THAT(rules(R"({"class_name": "keras_nlp>SentencePieceTokenizer",
                        "config": {"proto": "notes.spm"}})"),
              ElementsAre("keras-path"));
  EXPECT_THAT(rules(R"({"class_name": "function", "config": "a>deserialize",
                        "registered_name": "deserialize"})"),
              ElementsAre("keras-code"));
}

TEST(SavedMetadataTest, HoldsWhatAnImportRegistersToTheLists) {
  const std::pair<std::string_view, Verdict> cases[] = {
      {"keras_cv.models>VGG16", Verdict::kUnsafe},
      {"keras_cv>ResNet50Backbone", Verdict::kUnsafe},
      {"keras_cv>Decoder", Verdict::kUnsafe},
      {"keras_hub>RWKVTokenizer", Verdict::kUnsafe},
      {"keras_hub>Decoder", Verdict::kOk},
      {"keras_cv>MBConvBlock", Verdict::kOk},
      {"keras_nlp>TransformerEncoder", Verdict::kOk},
      {"keras_nlp>BertClassifier", Verdict::kOk},
      {"Custom>VGG16", Verdict::kOk}};
  for (const auto& [name, verdict] : cases) {
    const std::string_view bare = name.substr(name.find('>') + 1);
    for (const std::string& names :
         {absl::StrCat(R"("class_name": ")", name),
          absl::StrCat(R"("class_name": ")", bare, R"(", "registered_name": ")",
                       name)}) {
      for (const char* module :
           {"", R"("module": null, )", R"("module": "", )"}) {
        const std::string json =
            absl::StrCat("{", module, names, R"(", "config": {}})");
        EXPECT_EQ(Judge(json, {}, CheckKerasSavedMetadata).verdict, verdict)
            << json;
      }
    }
  }
}

TEST(SavedMetadataTest, JudgesSettingsByTheRegisteredNameToo) {
  const auto rules = [](std::string_view name, std::string_view settings) {
    return RuleIds(Judge(
        absl::StrCat(R"({"module": null, "class_name": ")", name,
                     R"(", "registered_name": "keras_nlp>BytePairTokenizer",)",
                     R"("config": )", settings, "}"),
        {}, CheckKerasSavedMetadata));
  };
  EXPECT_THAT(rules("BytePairTokenizer", "{}"), ElementsAre());
  EXPECT_THAT(rules("BytePairTokenizer", R"({"merges": "notes.txt"})"),
              ElementsAre("keras-path"));
  // Under these names, some settings would go unjudged.
  for (const char* name :
       {"Mine", "Sequential", "__keras_tensor__", "__slice__"})
    EXPECT_THAT(rules(name, "{}"), ElementsAre("keras-code")) << name;
}

std::string Preset(std::string_view weights) {
  return absl::StrCat(
      R"({"module": "keras_cv.src.models.task", "class_name": "Task", )",
      R"("config": {}, "weights": )", weights, "}");
}

TEST(FolderTest, JudgesOnlyWhatKerasCouldBuild) {
  const struct {
    std::string_view name;
    std::string text;
    std::vector<std::string> want;
  } cases[] = {
      {"config.json", std::string(kForeign), {"keras-code"}},
      {"config.json",
       absl::StrCat(R"({"a": [)", kForeign, "]}"),
       {"keras-code"}},
      {"config.json", R"({"activation": "gelu_new", "vocabulary": "a"})", {}},
      {"config.json", R"({"head": {"class_name": "Mine", "config": {}}})", {}},
      {"config.json",
       R"({"class_name": "Sequential", "config": {"layers": [
           {"class_name": "Lambda", "config": {"function": [""]}}]}})",
       {"keras-code"}},
      {"task.json", std::string(kForeign), {"keras-code"}},
      {"task.json", R"({"class_name": 1, "class_name": {"config": 2}})", {}},
      {"config.json", Preset(R"("model.weights.h5")"), {}},
      {"config.json", Preset("null"), {}},
      {"config.json", Preset(R"("../model.weights.h5")"), {"keras-path"}},
      {"config.json", Preset(R"("checkpoint")"), {"keras-path"}},
      {"tokenizer.json", Preset(R"(null, "assets": ["assets/a.txt"])"), {}},
      {"tokenizer.json", Preset(R"(null, "assets": ["../a"])"), {"keras-path"}},
      {"tokenizer.json",
       Preset(R"(null, "assets": {"/a": 1})"),
       {"keras-path"}},
      {"other.json", std::string(kForeign), {}},
      {"model.weights.json", R"({"dense": [0.5], "about": "weight_map"})", {}},
  };
  for (const auto& c : cases) {
    const TempFolder folder;
    folder.Write("model.safetensors", SafetensorsFile("{}"));
    folder.Write(c.name, c.text);
    std::vector<std::string> got;
    for (const FileReport& file : Check(folder / "").files) {
      for (const std::string& rule : RuleIds(file)) got.push_back(rule);
    }
    EXPECT_EQ(got, c.want) << c.text;
  }
}

TEST(ArchiveTest, GivesTheTensorsOfItsWeights) {
  for (const char* name :
       {"ok.stored.", "ok.deflated.", "keras-code.lambda."}) {
    const Model model = Must(OpenString(SeedNamed(name), {}, "model.keras"));
    EXPECT_EQ(model.report().format, "keras");
    ASSERT_THAT(Contents(model), ElementsAre(Key("layers/dense/vars/0")));
    EXPECT_THAT(ReadValues<float>(model.tensors()[0], DType::kF32),
                ElementsAre(1, 2));
    EXPECT_THAT(model.metadata(), Contains(Key("keras_version")));
  }
}

TEST(ArchiveTest, ReportsAFindingOnceAndInItsMember) {
  const FileReport report = CheckString(SeedNamed("keras-code.lambda."));
  ASSERT_THAT(RuleIds(report), ElementsAre("keras-code"));
  EXPECT_EQ(report.findings[0].member, "config.json");
}

TEST(ShardsTest, JoinsAGroupThatSpansShards) {
  const Model model =
      Must(OpenString(SeedNamed("ok.shards."), {}, "model.weights.json"));
  EXPECT_THAT(Contents(model),
              ElementsAre(Key("layers/dense/vars/0"),
                          Key("layers/dense/vars/1"), Key("vars/0")));
  EXPECT_THAT(model.report().findings, IsEmpty());
}

RC_GTEST_PROP(ConfigurationTest, FindsAForeignNameAtAnyDepth, ()) {
  const std::vector<std::pair<std::string, std::string>> wrappers = {
      {"[1, ", "]"},
      {R"({"name": )", "}"},
      {R"({"class_name": "Dense", "config": {"activation": )", "}}"},
      {R"({"class_name": "__tuple__", "items": [)", "]}"},
      {R"({"class_name": "__numpy__", "config": )", "}"},
      {R"({"class_name": "Model", "compile_config": )", "}"}};
  std::string json(kForeign);
  for (int depth = *rc::gen::inRange(0, 40); depth > 0; --depth) {
    const auto [before, after] = *rc::gen::elementOf(wrappers);
    json = absl::StrCat(before, json, after);
  }
  RC_ASSERT(Judge(json).verdict == Verdict::kUnsafe);
}

}  // namespace
}  // namespace tensorgate::test
