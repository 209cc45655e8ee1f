// Files that change in the middle of a check, and how many are checked at once.
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "openssl/sha.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

std::string ModelOf(std::string_view byte) {
  return SafetensorsFile(
      R"({"w":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}})", byte);
}

std::string Sha256(std::string_view bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest;
  SHA256(AsBytes(bytes).data(), bytes.size(), digest.data());
  return absl::BytesToHexString(AsText(digest));
}

// Makes `change` at the progress report with this number. Empty if the check
// has fewer.
std::optional<Report> CheckWhileChanging(const std::string& path,
                                         CheckOptions options, int moment,
                                         const std::function<void()>& change) {
  options.open.threads = 1;
  options.progress = [&](uint64_t, uint64_t) {
    if (moment-- == 0) change();
    return true;
  };
  Report report = Check(path, options);
  if (moment >= 0) return std::nullopt;
  return report;
}

TEST(ChangedFileTest, NoMomentGivesOneFilesVerdictAndAnothersHash) {
  const std::string other = ModelOf("b");
  const std::pair<std::string_view, void (*)(const TempFolder&)> changes[] = {
      {"renamed over",
       [](const TempFolder& folder) {
         fs::rename(folder / "other", folder / "real");
       }},
      {"rewritten",
       [](const TempFolder& folder) { folder.Write("real", ModelOf("b")); }},
      {"link turned",
       [](const TempFolder& folder) {
         fs::remove(folder / "model");
         folder.Link("model", "other");
       }},
      {"removed",
       [](const TempFolder& folder) { fs::remove(folder / "real"); }},
  };
  for (const auto& [name, change] : changes) {
    int moment = 0;
    for (;; ++moment) {
      const TempFolder folder;
      // An old file, so that a write moves its time whatever the clock's grain.
      fs::last_write_time(
          folder.Write("real", ModelOf("a")),
          fs::file_time_type::clock::now() - std::chrono::hours(1));
      folder.Write("other", other);
      const std::optional<Report> report = CheckWhileChanging(
          folder.Link("model", "real"), {.sha256 = Sha256(other)}, moment,
          [&] { change(folder); });
      if (!report) break;
      EXPECT_FALSE(report->ok()) << name << " at " << moment;
      EXPECT_THAT(
          RuleIds(report->files[0]),
          AllOf(Contains("file-changed"), Not(Contains("sha256-verified"))))
          << name << " at " << moment;
    }
    EXPECT_GT(moment, 2) << name;
  }
}

TEST(ChangedFileTest, AShardIsReportedWithItsModel) {
  const TempFolder folder;
  const std::string index =
      folder.Write("m.index.json", R"({"weight_map":{"w":"shard"}})");
  folder.Write("shard", ModelOf("a"));
  folder.Write("other", ModelOf("b"));
  bool replaced = false;
  // The total grows when the shard has been opened.
  const Report report = Check(
      index, {.progress = [&](uint64_t, uint64_t total) {
        if (total > fs::file_size(index) && !std::exchange(replaced, true))
          fs::rename(folder / "other", folder / "shard");
        return true;
      }});
  ASSERT_THAT(RuleIds(report.files.at(0)), ElementsAre("file-changed"));
  EXPECT_EQ(report.files[0].findings[0].file, "shard");
}

TEST(ChangedFileTest, AGrowingLogBesideAModelDoesNotMatter) {
  const TempFolder folder;
  folder.Write("model.safetensors", ModelOf("a"));
  std::string log = "step\n";
  folder.Write("a.log", log);
  EXPECT_TRUE(Check(folder / "", {.open = {.threads = 1},
                                  .progress =
                                      [&](uint64_t, uint64_t) {
                                        folder.Write("a.log", log += "step\n");
                                        return true;
                                      }})
                  .ok());
}

TEST(ModelsAtOnceTest, AreNoMoreThanFitInMemoryAtTheirLimit) {
  const TempFolder folder;
  for (int i = 0; i < 50; ++i) folder.Write(absl::StrCat(i), ModelOf("a"));
  std::set<std::thread::id> threads;
  EXPECT_TRUE(
      Check(folder / "",
            {.open = {.limits = {.max_memory_bytes = uint64_t{1} << 60}},
             .progress =
                 [&](uint64_t, uint64_t) {
                   threads.insert(std::this_thread::get_id());
                   std::this_thread::yield();
                   return true;
                 }})
          .ok());
  EXPECT_EQ(threads.size(), 1);
}

}  // namespace
}  // namespace tensorgate::test
