// Models inside archives and compressed files.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "fuzz/bundle.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/archive/packers.h"
#include "tests/archive/zip_builder.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr char kCallsGetcwd[] = "\x80\x02\x63os\ngetcwd\n)R.";

std::string Small() {
  return ReadFile("corpus/safetensors/ok.small.safetensors");
}
std::string Checkpoint() { return ReadFile("corpus/torch/ok.training.ckpt"); }

// "verdict: rule rule".
std::string Summary(const FileReport& report) {
  const std::vector<std::string> ids = RuleIds(report);
  return absl::StrCat(Name(report.verdict), ids.empty() ? "" : ": ",
                      absl::StrJoin(std::set(ids.begin(), ids.end()), " "));
}

std::string Summary(const std::string& bytes, std::string_view name = "model") {
  return Summary(CheckString(bytes, {}, name));
}

std::vector<std::string> Names(const Model& model) {
  std::vector<std::string> names;
  for (const Tensor& tensor : model.tensors())
    names.emplace_back(tensor.name());
  return names;
}

// The files of a seed, which may be a bundle.
NamedBytes FilesOf(const Seed& seed) {
  NamedBytes files;
  for (const auto& [name, bytes] : fuzz::FilesOfBundle(seed.bytes))
    files.emplace_back(files.empty() ? seed.name : name, bytes);
  return files;
}

class WrapperTest : public testing::TestWithParam<Wrapper> {
 protected:
  static std::string Pack(const NamedBytes& members) {
    return GetParam().pack(members);
  }
  static FileReport CheckPacked(const NamedBytes& members) {
    return CheckString(Pack(members), {}, GetParam().name);
  }
  static absl::StatusOr<Model> OpenPacked(const NamedBytes& members,
                                          const OpenOptions& options = {}) {
    return OpenString(Pack(members), options, GetParam().name);
  }
};

INSTANTIATE_TEST_SUITE_P(All, WrapperTest, testing::ValuesIn(kWrappers),
                         [](const auto& info) {
                           return absl::StrReplaceAll(info.param.name,
                                                      {{".", "_"}});
                         });

TEST_P(WrapperTest, AMemberGetsTheVerdictThatItWouldGetAlone) {
  for (const Seed& seed : Seeds()) {
    if (seed.name.starts_with("raw.") || FilesOf(seed).size() > 1) continue;
    // A ZIP of arrays is an .npz, in which an array is named after its member.
    if (seed.name.ends_with(".npy") && GetParam().name.ends_with(".zip"))
      continue;
    const FileReport alone = CheckString(seed.bytes, {}, seed.name);
    const FileReport packed = CheckPacked(FilesOf(seed));
    EXPECT_EQ(Name(packed.verdict), Name(alone.verdict))
        << seed.name << "\n"
        << Summary(alone) << "\n"
        << Summary(packed);
  }
}

TEST_P(WrapperTest, AnOkModelKeepsItsTensorsAndMetadata) {
  for (const Seed& seed : Seeds("ok.")) {
    if (seed.name.ends_with(".npy") && GetParam().name.ends_with(".zip"))
      continue;
    SCOPED_TRACE(seed.name);
    const Model alone = Must(OpenString(seed.bytes, {}, seed.name));
    if (std::ranges::any_of(alone.tensors(), [](const Tensor& tensor) {
          return !tensor.readable().ok();
        }))
      continue;
    EXPECT_EQ(Summary(CheckPacked(FilesOf(seed))), "ok");
    const Model packed = Must(OpenPacked(FilesOf(seed)));
    EXPECT_EQ(packed.report().format, alone.report().format);
    EXPECT_EQ(Contents(packed), Contents(alone));
    EXPECT_EQ(ToJson(packed.metadata()), ToJson(alone.metadata()));
  }
}

TEST_P(WrapperTest, OtherFilesChangeNothing) {
  const NamedBytes members = {{"repo/README.md", "A model.\n"},
                              {"repo/config.json", "{}"},
                              {"repo/labels.txt", "one\ntwo\n"},
                              {"repo/empty", ""},
                              {"repo/data.zip", ZipOf({{"a.csv", "1,2\n"}})},
                              {"repo/model.safetensors", Small()}};
  EXPECT_EQ(Summary(CheckPacked(members)), "ok");
  EXPECT_THAT(Names(Must(OpenPacked(members))), ElementsAre("weight", "bias"));
}

TEST_P(WrapperTest, AModelThatAnotherTakesForDataStaysListed) {
  NamedBytes members = FilesOf(Seeds("ok.external.onnx").front());
  members.back().second = ReadFile("corpus/gguf/ok.alignment_8.gguf");
  EXPECT_THAT(Names(Must(OpenPacked(members))),
              testing::Contains(testing::StartsWith("w.bin/")));
}

TEST_P(WrapperTest, SeveralModelsAreNamedAfterTheirMembers) {
  const Model model = Must(
      OpenPacked({{"a/m.safetensors", Small()}, {"b.safetensors", Small()}}));
  EXPECT_THAT(Names(model),
              ElementsAre("a/m.safetensors/weight", "a/m.safetensors/bias",
                          "b.safetensors/weight", "b.safetensors/bias"));
  EXPECT_EQ(ReadBytes(model.tensors()[2]),
            ReadBytes(Must(OpenString(Small())).tensors()[0]));
}

TEST_P(WrapperTest, FindingsNameTheMember) {
  const NamedBytes members = {
      {"model.safetensors", Small()},
      {"more/inner.zip", ZipOf({{"notes.txt", kCallsGetcwd}})}};
  const FileReport report = CheckPacked(members);
  ASSERT_EQ(Summary(report), "unsafe: pickle-dangerous-global");
  EXPECT_EQ(report.findings[0].member, "more/inner.zip/notes.txt");
  EXPECT_THAT(report.findings[0].message, HasSubstr("\"notes.txt\""));
  EXPECT_THAT(Names(Must(OpenPacked(members))), ElementsAre("weight", "bias"));
}

TEST_P(WrapperTest, OneNamePolicyHoldsForEveryArchive) {
  EXPECT_EQ(Summary(CheckPacked({{"m.safetensors", Small()}, {"../x", "x"}})),
            "unsafe: unsafe-path");
  EXPECT_EQ(Summary(CheckPacked(
                {{"a/m.safetensors", Small()}, {"a//m.safetensors", Small()}})),
            "invalid: duplicate-name name-collision");
}

TEST_P(WrapperTest, AConfigurationIsCheckedAsInAFolder) {
  const FileReport report =
      CheckPacked({{"m.safetensors", Small()},
                   {"config.json", R"({"auto_map": {"AutoModel": "a.B"}})"}});
  ASSERT_EQ(Summary(report), "ok: remote-code");
  EXPECT_EQ(report.findings[0].member, "config.json");
}

TEST_P(WrapperTest, NamingAPickleAsAShardDoesNotHideIt) {
  EXPECT_EQ(CheckPacked({{"m.index.json", R"({"weight_map": {"w": "a.bin"}})"},
                         {"a.bin", kCallsGetcwd}})
                .verdict,
            Verdict::kUnsafe);
}

TEST_P(WrapperTest, AKeySelectsInsideTheMember) {
  const OpenOptions options{.key = "state_dict"};
  EXPECT_EQ(Contents(Must(OpenPacked({{"m.ckpt", Checkpoint()}}, options))),
            Contents(Must(OpenString(Checkpoint(), options))));
  EXPECT_EQ(RuleId(OpenPacked({{"m.safetensors", Small()}}, options).status()),
            "key-unsupported");
}

TEST_P(WrapperTest, AFolderSkipsAnArchiveOnlyIfItHoldsNoModel) {
  const TempFolder folder;
  folder.Write("m.safetensors", Small());
  const std::string data =
      folder.Write(GetParam().name, Pack({{"a.csv", "1,2\n"}}));
  EXPECT_THAT(Check(folder / "").skipped, ElementsAre(data));
  EXPECT_EQ(Summary(Check(data).files.at(0)), "unchecked: unknown-archive");

  folder.Write(GetParam().name, Pack({{"a.csv", kCallsGetcwd}}));
  EXPECT_EQ(Check(folder / "").verdict(), Verdict::kUnsafe);
}

TEST_P(WrapperTest, ConvertsFromDisk) {
  const TempFolder folder;
  const Model model = Must(
      Open(folder.Write(GetParam().name, Pack({{"m.ckpt", Checkpoint()}}))));
  Must(Convert(model, folder / "out.safetensors"));
  EXPECT_EQ(Contents(Must(Open(folder / "out.safetensors"))),
            Contents(Must(OpenString(Checkpoint()))));
}

TEST(WrappedTest, EveryCodecHoldsAModelOrATar) {
  for (const std::string_view codec : kCodecNames) {
    SCOPED_TRACE(codec);
    // zlib's magic occurs by chance, so it counts only around a pickle.
    if (codec == "zlib") continue;
    const std::string tar = Compress(codec, TarOf({{"m.ckpt", Checkpoint()}}));
    for (const std::string& file : {tar, Compress(codec, Checkpoint())}) {
      EXPECT_EQ(Summary(file, "m.bin"), "ok");
      EXPECT_EQ(Contents(Must(OpenString(file, {}, "m.bin"))),
                Contents(Must(OpenString(Checkpoint()))));
    }
    EXPECT_EQ(Summary(Compress(codec, kCallsGetcwd)),
              "unsafe: pickle-dangerous-global");
    if (codec == "lzma") continue;
    const std::string whole = TarOf({{"model.pkl", kCallsGetcwd}});
    EXPECT_EQ(Summary(Compress(codec, whole.substr(0, 5)) +
                      Compress(codec, whole.substr(5))),
              "unsafe: pickle-dangerous-global");
  }
}

TEST(WrappedTest, AFlippedBitInTheWrapperIsNeverReadAsWeights) {
  const std::string small = Small();
  std::string zip = ZipOf({{"m.safetensors", small}});
  zip[zip.find(small) + small.size() - 1] ^= 1;
  EXPECT_EQ(Summary(zip), "invalid: bad-crc");
  EXPECT_EQ(RuleId(OpenString(zip).status()), "bad-crc");

  std::string gzip = Compress("gzip", small);
  gzip[gzip.size() - 6] ^= 1;
  EXPECT_EQ(Summary(gzip), "invalid: bad-compression");
  EXPECT_EQ(RuleId(OpenString(gzip).status()), "bad-compression");
}

TEST(WrappedTest, NestingEndsAtSixLevels) {
  std::string file = Small();
  for (int level = 1; level <= 6; ++level) file = ZipOf({{"inner", file}});
  EXPECT_EQ(Summary(file), "ok");
  EXPECT_EQ(Summary(ZipOf({{"inner", file}})), "unchecked: nested-archive");
}

TEST(WrappedTest, NestingEarnsNoFurtherExpansion) {
  const std::string zeros = ZipOf({{"z", std::string(1 << 20, '\0')}}, true);
  NamedBytes members = {{"m.safetensors", Small()}};
  const OpenOptions options{.limits = {.max_expanded_bytes = 4 << 20}};
  for (int i = 0; i < 8; ++i) {
    members.emplace_back(absl::StrCat(i), zeros);
    if (i == 1)
      EXPECT_EQ(Summary(CheckString(ZipOf(members, true), options)), "ok");
  }
  EXPECT_EQ(Summary(CheckString(ZipOf(members, true), options)),
            "unchecked: over-limit");
}

TEST(WrappedTest, AMemberThatALimitCutShortIsNotCalledDamaged) {
  const std::string file = SafetensorsFile(
      R"({"w":{"dtype":"U8","shape":[1000000],"data_offsets":[0,1000000]}})",
      std::string(1'000'000, '\0'));
  EXPECT_EQ(Summary(CheckString(Compress("gzip", file),
                                {.limits = {.max_expanded_bytes = 200'000}})),
            "unchecked: over-limit");
}

TEST(WrappedTest, EachModelPaysForTheMembersThatItNames) {
  NamedBytes members = {
      {"a.safetensors",
       SafetensorsFile(
           R"({"w":{"dtype":"U8","shape":[1000000],"data_offsets":[0,1000000]}})",
           std::string(1'000'000, '\0'))}};
  for (int i = 0; i < 40; ++i)
    members.emplace_back(absl::StrCat(i, ".index.json"),
                         R"({"weight_map": {"w": "a.safetensors"}})");
  EXPECT_THAT(Describe(CheckString(ZipOf(members),
                                   {.limits = {.max_expanded_bytes = 0}})
                           .findings.at(0)),
              HasSubstr("reading the members that its models name"));
}

TEST(WrappedTest, AnArrayOrAPickleDoesNotTakeTheArchiveOver) {
  const std::string array = ReadFile("corpus/npy/ok.plain.npy");
  const NamedBytes with_array = {{"mean.npy", array},
                                 {"m.safetensors", Small()}};
  EXPECT_THAT(Names(Must(OpenString(ZipOf(with_array)))),
              ElementsAre("mean.npy/tensor", "m.safetensors/weight",
                          "m.safetensors/bias"));
  EXPECT_EQ(Summary(ZipOf(with_array), "m.npz"), "ok: unnamed-array");
  EXPECT_THAT(Names(Must(OpenString(ZipOf({{"run/data.pkl", "\x80\x02}."},
                                           {"run/m.safetensors", Small()}})))),
              ElementsAre("weight", "bias"));
}

TEST(WrappedTest, ANameCountsInEveryKindOfArchive) {
  const std::pair<std::string, std::string> jinja = {"m/a.jinja",
                                                     "{{ x.__class__ }}"};
  const std::pair<std::string, std::string> manifest = {
      "m//MAR-INF/MANIFEST.json", "{}"};
  for (const NamedBytes& model : std::vector<NamedBytes>{
           {{"m/a.npy", ReadFile("corpus/npy/ok.plain.npy")}},
           {{"m/data.pkl", "\x80\x02}."}, {"m/version", "3\n"}},
           {{"m/m.safetensors", Small()}}}) {
    const auto with = [&](const std::pair<std::string, std::string>& member) {
      NamedBytes members = model;
      members.push_back(member);
      return Summary(ZipOf(members));
    };
    EXPECT_THAT(with(jinja), HasSubstr("unsafe-template"));
    EXPECT_THAT(with(manifest), HasSubstr("unchecked-configuration"));
    for (const char* name : {"m/a.jinja;1", "m/a.jin\1ja", "m/a.p\rt"})
      EXPECT_THAT(with({name, "x"}), HasSubstr("zip-ambiguous"));
    EXPECT_THAT(with({"m/Icon\r", "x"}), testing::StartsWith("ok"));
  }
}

TEST(WrappedTest, NoUnpackerMayWriteTwoMembersToOneFile) {
  const auto beside = [](const ZipEntry& first, const ZipEntry& second) {
    const std::vector<ZipEntry> entries = {
        {"m.safetensors", Small()}, first, second};
    return Summary(BuildZip(entries).bytes);
  };
  for (const char* name : {"x/w;1", "x/w\xff", "x/\1/w", ".\1/x/w", ".\1./x/w"})
    EXPECT_EQ(beside({"./x/w", "a"}, {name, "b"}), "invalid: duplicate-name")
        << Quote(name);
  const ZipEntry accented{.name = "é", .data = "a", .flags = 1 << 11};
  EXPECT_EQ(beside(accented, {"\x82", "b"}), "invalid: duplicate-name");
  EXPECT_EQ(beside(accented, {"\x83\xff", "b"}), "ok");
}

TEST(WrappedTest, ALinkInAnExtraFieldCounts) {
  const auto with_mode = [](uint16_t mode) {
    const std::vector<ZipEntry> entries = {
        {.name = "m.safetensors",
         .data = Small(),
         .extra = "nu" + LittleEndian(14, 2) + LittleEndian(0, 4) +
                  LittleEndian(mode, 2) + LittleEndian(0, 8)}};
    return Summary(BuildZip(entries).bytes);
  };
  EXPECT_EQ(with_mode(0100644), "ok");
  EXPECT_EQ(with_mode(0120777), "unsafe: zip-link");
}

TEST_P(WrapperTest, ABackslashDoesNotDecideWhichFilesAModelGets) {
  EXPECT_EQ(Summary(CheckPacked({{"x\\m.safetensors", Small()}})), "ok");
  EXPECT_EQ(
      Summary(CheckPacked({{"x\\m.index.json",
                            R"({"weight_map": {"weight": "a", "bias": "a"}})"},
                           {"x/a", Small()}})),
      "unchecked: other-reading");
}

TEST(WrappedTest, TorchHubFindsAZipAtTheEndOfAnyFile) {
  const auto ending_in = [](const NamedBytes& members) {
    const std::string zip = ZipOf(members, true);
    return SafetensorsFile(
        absl::StrCat(R"({"w":{"dtype":"U8","shape":[)", zip.size(),
                     R"(],"data_offsets":[0,)", zip.size(), "]}}"),
        zip);
  };
  EXPECT_NE(
      CheckString(ending_in({{"m.pt", kCallsGetcwd}}), {}, "m.bin").verdict,
      Verdict::kOk);
  EXPECT_EQ(Summary(ending_in({{"m.pt", kCallsGetcwd}, {"b", ""}}), "m.bin"),
            "ok");
  EXPECT_EQ(
      Summary(ZipOf({{"a.npy", ReadFile("corpus/npy/ok.plain.npy")}}), "m.bin"),
      "ok");
}

TEST(WrappedTest, AnUnknownFileWithAnArchivesNameIsNotSkipped) {
  const TempFolder folder;
  folder.Write("m.safetensors", Small());
  folder.Write("empty.zip", "");
  EXPECT_EQ(Check(folder / "").verdict(), Verdict::kOk);
  for (const std::string& prefix :
       {std::string("\0junk", 5), std::string(5000, '#')}) {
    folder.Write("m.zip", prefix + ZipOf({{"m.pkl", kCallsGetcwd}}, true));
    EXPECT_EQ(Check(folder / "").verdict(), Verdict::kUnchecked);
  }
}

TEST(WrappedTest, JarsAndOfficeFilesAreSkipped) {
  const TempFolder folder;
  folder.Write("m.safetensors", Small());
  folder.Write("a.jar",
               ZipOf({{"META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\n"},
                      {"A.class", "\xCA\xFE\xBA\xBE"}}));
  folder.Write("a.xlsx", ZipOf({{"[Content_Types].xml", "<Types/>"},
                                {"xl/printerSettings1.bin", "\1\2\3"}}));
  const Report report = Check(folder / "");
  EXPECT_EQ(report.verdict(), Verdict::kOk);
  EXPECT_EQ(report.skipped.size(), 2);
}

// pickle.load takes the "c" of the first name for an import of "onfig".
TEST(WrappedTest, ATarThatReadsAsAnImportIsNotOk) {
  const std::string first = TarEntry("config.json", "{\n}\n");
  const std::string file = first + TarOf({{"m.safetensors", Small()}});
  EXPECT_EQ(Summary(file, "m.tar"), "unchecked: tar-first-name");
  const TempFolder out;
  Must(Convert(Must(Open(out.Write("m.tar", file))), out / "m.safetensors"));
  EXPECT_EQ(Names(Must(Open(out / "m.safetensors"))).size(), 2);
  EXPECT_EQ(CheckString(TarEntry("cos.x", "\n\n") + file).verdict,
            Verdict::kUnsafe);

  const TempFolder folder;
  folder.Write("m.safetensors", Small());
  folder.Write("data.tar", first + TarOf({}));
  EXPECT_EQ(Check(folder / "").verdict(), Verdict::kOk);
  folder.Write("data.pkl", first + TarOf({}));
  EXPECT_EQ(Check(folder / "").verdict(), Verdict::kUnchecked);
}

TEST(NemoTest, GivesItsWeightsAndStaysUnchecked) {
  const std::string tar = TarOf({{"model_config.yaml", "target: a.B\n"},
                                 {"model_weights.ckpt", Checkpoint()},
                                 {"vocab.txt", "a\nb\n"}});
  for (const std::string& file : {tar, Compress("gzip", tar)}) {
    const FileReport report = CheckString(file, {}, "m.nemo");
    ASSERT_EQ(Summary(report), "unchecked: unchecked-configuration");
    EXPECT_EQ(report.format, "nemo");
    EXPECT_EQ(report.findings[0].member, "model_config.yaml");
    EXPECT_EQ(Summary(file, "renamed.tar.gz"), Summary(report));

    const TempFolder folder;
    Must(Convert(Must(Open(folder.Write("m.nemo", file))),
                 folder / "m.safetensors"));
    EXPECT_EQ(Contents(Must(Open(folder / "m.safetensors"))),
              Contents(Must(OpenString(Checkpoint()))));
  }
}

TEST(WrappedTest, AnOnnxModelIsSavedFromAnArchive) {
  for (const Seed& seed : Seeds("ok.")) {
    if (!seed.name.ends_with(".onnx") || FilesOf(seed).size() == 1) continue;
    SCOPED_TRACE(seed.name);
    const TempFolder folder;
    const Model model = Must(Open(folder.Write("m.zip", ZipOf(FilesOf(seed)))));
    Must(Convert(model, folder / "out.onnx"));
    const Model saved = Must(Open(folder / "out.onnx"));
    EXPECT_THAT(saved.report().findings, IsEmpty());
    EXPECT_EQ(Contents(saved), Contents(model));
  }
}

TEST(LargeMemberTest, IsVerifiedBeforeAnyOfItsTensorsIsRead) {
  const std::string header =
      R"({"a":{"dtype":"U8","shape":[64],"data_offsets":[0,64]},)"
      R"("b":{"dtype":"U8","shape":[2000000],"data_offsets":[64,2000064]}})";
  BuiltZip zip =
      BuildZip({{{"w.safetensors",
                  SafetensorsFile(header, std::string(2'000'064, 'x'))}}});
  EXPECT_EQ(ReadBytes(Must(Must(OpenString(zip.bytes)).Find("a"))),
            std::string(64, 'x'));
  zip.bytes[1'000'000] ^= 1;
  const TempFolder folder;
  const std::string path = folder.Write("m.zip", zip.bytes);
  const Tensor intact = Must(Must(Open(path)).Find("a"));
  EXPECT_EQ(RuleId(intact.Map().status()), "bad-crc");
  EXPECT_EQ(RuleId(intact.Read().status()), "bad-crc");
  EXPECT_EQ(Summary(Check(path).files[0]), "invalid: bad-crc");
  EXPECT_EQ(Summary(Check(path, {.quick = true}).files[0]), "ok: not-verified");
}

}  // namespace
}  // namespace tensorgate::test
