// Every rule in the table has an input that triggers it: a seed, or one of the
// situations here, which a lone file in memory cannot be.
#include <atomic>
#include <filesystem>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "check/differences.h"
#include "fuzz/remote/memory_transport.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/system_calls.h"
#include "loaders/load.h"
#include "openssl/sha.h"
#include "tensorgate/tensorgate.h"
#include "tests/onnx/proto_builder.h"
#include "tests/support/support.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::test {
namespace {

std::string Floats(const std::vector<float>& values) {
  return SafetensorsFile(
      absl::StrFormat(
          R"({"w":{"dtype":"F32","shape":[%d],"data_offsets":[0,%d]}})",
          values.size(), 4 * values.size()),
      Pack(values));
}

std::string Sha256(std::string_view bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest;
  SHA256(AsBytes(bytes).data(), bytes.size(), digest.data());
  return absl::BytesToHexString(AsText(digest));
}

// A source with a bug: it fails under no rule.
class BuggySource final : public Source {
  uint64_t size() const override { return 8; }
  absl::Status ReadRange(uint64_t, MutableByteSpan) const override {
    return absl::UnknownError("a bug");
  }
};

class RulesTest : public testing::Test {
 protected:
  void Note(const FileReport& report) {
    for (std::string& id : RuleIds(report)) triggered.insert(std::move(id));
  }
  void Note(const Report& report) {
    for (const FileReport& file : report.files) Note(file);
  }
  void Note(const absl::Status& status) { triggered.insert(RuleId(status)); }

  void CheckFolders() {
    folder.Write("empty/README", "text");
    Note(CheckAll(
        std::vector{folder / "empty", folder.Write("beside.bin", model)}));
    folder.Write("repository/model-00001-of-00002.safetensors", model);
    folder.Write("repository/modeling.py", "pass\n");
    folder.Write("repository/adapter_config.json",
                 R"({"base_model_name_or_path": "owner/base"})");
    // No piece is the unknown one, the trainer is missing, and the trie is cut.
    folder.Write("repository/spiece.model", "\n\3\n\1a\x1A\3\x12\1\1");
    folder.Write("repository/words.txt", "cat\ndog\n");
    folder.Link("repository/out.bin", folder.Write("outside.bin", model));
    Note(Check(folder / "repository"));
    const std::atomic<bool> stop = true;
    Note(Check(folder / "repository", {.cancel = &stop}));
    Note(Open(folder / "repository").status());
  }

  void CheckHashesAndValues() {
    const std::string path = folder.Write("model.safetensors", model);
    Note(Check(path, {.sha256 = Sha256(model)}));
    Note(Check(path, {.sha256 = Sha256("")}));
    Note(Check(path, {.checksums = {{"other", Sha256(""), folder / ""}}}));
    Note(ReadChecksums(path).status());
    Note(Check("corpus/torch/ok.views.pt", {.quick = true}));
    std::vector<float> stopped(1 << 20);
    stopped[0] = std::numeric_limits<float>::quiet_NaN();
    stopped[1] = std::numeric_limits<float>::infinity();
    Note(Check(folder.Write("stopped.safetensors", Floats(stopped)),
               {.values = true}));
    Note(Check(
        folder.Write("zero.safetensors", Floats(std::vector<float>(1 << 20))),
        {.values = true}));
  }

  void CheckDigestsAtHand() {
    const std::string wrong(40, '0');
    folder.Write("hub/models--a--b/blobs/" + wrong, model);
    // The Git hash of an empty file.
    Note(Check(folder.Write(
        "hub/models--a--b/blobs/e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
        "")));
    folder.Write("hub/a", model);
    folder.Write("hub/.cache/huggingface/download/a.metadata",
                 "commit\n" + wrong + "\n0\n");
    Note(Check(folder / "hub"));
    folder.Write("listed/config.json", "{}");
    Note(Check(
        folder / "listed",
        {.checksums = {{folder.Write("listed/a", model), Sha256(model)}}}));
    folder.Write("store/oci-layout", "{}");
    folder.Write("store/blobs/sha256/" + Sha256(model), model);
    folder.Write("store/blobs/sha256-" + Sha256(model) + "-partial", model);
    folder.Write(
        "store/index.json",
        absl::StrFormat(R"({"layers":[{"digest":"sha256:%s","size":1},)"
                        R"({"digest":"other:a"},{"digest":"a"}]})",
                        Sha256(model)));
    Note(Check(folder / "store"));
    std::filesystem::copy_file("corpus/wrapped/missing-file.shard.zip",
                               folder / ("store/blobs/sha256/" + Sha256("")));
    folder.Write(
        "store/index.json",
        absl::StrFormat(R"({"layers":[{"mediaType":"a.tar"},)"
                        R"({"mediaType":"a.tar","digest":"sha256:%s"}]})",
                        Sha256("")));
    Note(Check(folder / "store"));
  }

  void AdmitFolders() {
    const std::string admitted = folder / "admitted";
    const std::string lock = folder / "lock";
    folder.Write("admitted/changed", model);
    folder.Write("admitted/removed", model);
    Note(LockFolder(admitted, folder / "admitted/lock", {{"a", "gap", "why"}})
             .status());
    ASSERT_TRUE(Must(LockFolder(admitted, lock)).passed());
    folder.Write("admitted/changed", Floats({2, 1}));
    std::filesystem::rename(folder / "admitted/removed",
                            folder / "admitted/added");
    Note(Must(VerifyLock(admitted, lock)).report);
    const std::string key = "corpus/signature/raw.key.pem";
    Note(VerifyLock(admitted, key).status());
    Note(VerifySignature(admitted, lock, lock).status());
    Note(Must(VerifySignature(admitted, lock, key)).report);
    Note(VerifySignature(admitted, "corpus/signature/raw.sigstore.json", key)
             .status());
    // As for a signature whose maker ignored every path.
    Inventory inventory{.files = {{"a", {.verdict = "ok"}}}};
    ReportDifferences({.leaves_out = [](std::string_view) { return true; }},
                      inventory);
    Note(inventory.admission.report);
  }

  void UseOptions() {
    Note(Open("corpus/torch/ok.views.pt", {.key = "absent"}).status());
    Note(CheckString("cmy\nConfig\n.", {.allow_globals = {"my.Config"}},
                     "a.pkl"));
    Note(CheckString(model, {.allow_globals = {"my.*"}}));
    Note(CheckString(model, {.key = "w"}));
    Note(Convert(Must(Open("corpus/torch/ok.training.ckpt")),
                 folder / "training.safetensors",
                 {.on_warning = [this](const Finding& finding) {
                   triggered.emplace(finding.rule->id);
                 }}));
    CastScaledWeights();
    CleanRepository();
  }

  void CleanRepository() {
    folder.Write("tied/tokenizer.json", "");
    std::filesystem::copy_file("corpus/torch/ok.views.pt",
                               folder / "tied/pytorch_model.bin");
    Must(ConvertFolder(folder / "tied", folder / "clean",
                       {.on_warning =
                            [this](const Finding& finding) {
                              triggered.emplace(finding.rule->id);
                            },
                        .tied = Tied::kOnce,
                        .strip_prefixes = {"absent."}}));
    Must(Convert(Must(Open("corpus/gguf/ok.small.gguf")), folder / "set.gguf",
                 {.edits = {{"new", "1"}},
                  .on_output_finding = [this](auto, const Finding& finding) {
                    triggered.emplace(finding.rule->id);
                  }}));
  }

  void CastScaledWeights() {
    const std::string header =
        R"({"w":{"dtype":"F8_E4M3","shape":[],"data_offsets":[0,1]},)"
        R"("w_scale":{"dtype":"U8","shape":[],"data_offsets":[1,2]}})";
    const Model scaled =
        Must(OpenString(Pack<uint64_t>({header.size()}) + header + "ab"));
    if (const auto warning =
            FindUnappliedScales(scaled, scaled.tensors(), DType::kF32))
      triggered.emplace(warning->rule->id);
  }

  void UseOnnxFiles() {
    const std::string path = folder.Write(
        "onnx/m.onnx", proto::ModelOf(proto::Initializer(
                           proto::ExternalBytes("__metadata__", "w", 0, 1))));
    folder.Write("onnx/w", "x");
    Note(SaveSafetensors(Must(Open(path)), folder / "out.onnx",
                         {.size_threshold_bytes = 0}));
    Note(SaveSafetensors(Must(Open(path)), folder / "out.safetensors"));
    Note(CheckOutsideModel(Must(Open(path)), folder / "onnx/w"));
    std::filesystem::create_hard_link(folder / "onnx/w", folder / "twin");
    Note(Check(path));
  }

  void CheckRemotes() {
    std::vector<ZipEntry> storages;
    std::vector<std::string> tensors;
    for (int key = 1; key < 12; ++key) {
      const std::string name = absl::StrCat(key);
      storages.push_back({"data/" + name, std::string(20'000, 'x')});
      tensors.push_back(
          opcodes::View(opcodes::Storage(name, 5000), 0, {1}, {1}));
    }
    tensors.push_back(opcodes::Element(0));
    const auto server = std::make_shared<fuzz::MemoryTransport>(
        std::map<std::string, std::string>{
            {"m.pt", opcodes::Zip(opcodes::List(tensors), storages)},
            {"../x", ""}});
    Note(Check(Remote("", server), {.quick = true}));
    server->before = [](const auto&) { return absl::UnavailableError(""); };
    Note(Check(Remote("", server)));
  }

  void MeetTrouble() {
    Note(Buffer::Allocate(uint64_t{1} << 60).status());
    Note(Load({"model", std::make_shared<BuggySource>()}, MemoryResolver(), {})
             .report);
    std::string growing = model;
    Note(Check(folder.Write("growing", growing),
               {.progress = [&](uint64_t, uint64_t) {
                 folder.Write("growing", growing += ' ');
                 return true;
               }}));
    const auto working = std::exchange(
        System().pread,
        [](int, void*, size_t, off_t) -> ssize_t { return errno = EIO, -1; });
    Note(Open("corpus/torch/ok.views.pt").status());
    System().pread = working;
  }

  const std::string model = Floats({1, 2});
  TempFolder folder;
  std::set<std::string> triggered;
};

TEST_F(RulesTest, EveryRuleHasAnInputThatTriggersIt) {
  for (const Seed& seed : Seeds()) Note(CheckString(seed.bytes, {}, seed.name));
  CheckFolders();
  CheckHashesAndValues();
  CheckDigestsAtHand();
  AdmitFolders();
  UseOptions();
  UseOnnxFiles();
  CheckRemotes();
  MeetTrouble();
  std::vector<std::string_view> silent;
  for (const Rule* rule : AllRules()) {
    if (!triggered.contains(std::string(rule->id))) silent.push_back(rule->id);
  }
  EXPECT_THAT(silent, testing::IsEmpty())
      << "add a seed named RULE.about.extension, or a situation here";
}

}  // namespace

}  // namespace tensorgate::test
