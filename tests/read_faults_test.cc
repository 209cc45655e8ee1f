// Every format, on disk, while its reads fail and its files change.
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "containers/folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/file_source.h"
#include "io/system_calls.h"
#include "loaders/load.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

namespace fs = std::filesystem;

std::atomic<int> reads_until_failure = -1;

// Each `ok` seed, with its bundled siblings, in a folder of its own.
class ReadFaultsTest : public testing::Test {
 protected:
  ReadFaultsTest() {
    for (auto entry = fs::recursive_directory_iterator("corpus");
         entry != fs::end(entry); ++entry) {
      if (entry.depth() == 1 &&
          entry->path().filename().string().starts_with("ok."))
        Unbundle(entry->path());
    }
    System().pread = [](int file, void* out, size_t length,
                        off_t offset) -> ssize_t {
      return reads_until_failure-- == 0 ? (errno = EIO, -1)
                                        : pread(file, out, length, offset);
    };
  }
  ~ReadFaultsTest() override { System().pread = pread; }

  void Unbundle(const fs::path& seed) {
    const std::vector<std::string> parts =
        absl::StrSplit(ReadFile(seed), "\n@@file ");
    std::vector<std::string>& files = models.emplace_back();
    files.push_back(folder.Write((seed / seed.filename()).string(), parts[0]));
    for (size_t i = 1; i < parts.size(); ++i) {
      const std::pair<std::string, std::string> file =
          absl::StrSplit(parts[i], absl::MaxSplits("@@\n", 1));
      files.push_back(folder.Write((seed / file.first).string(), file.second));
    }
  }

  TempFolder folder;
  // The model's own file comes first.
  std::vector<std::vector<std::string>> models;
};

// The bytes of each readable tensor, or the rule that its read failed under.
std::vector<std::string> ReadAll(const Model& model) {
  std::vector<std::string> results;
  for (const Tensor& tensor : model.tensors()) {
    if (!tensor.readable().ok()) continue;
    const absl::StatusOr<Buffer> read = tensor.Read();
    results.push_back(read.ok() ? std::string(AsText(read->bytes()))
                                : RuleId(read.status()));
  }
  return results;
}

// Runs `work` with its first read failing, then its second, until none does.
template <typename Work>
void FailEachRead(Work work) {
  for (int read = 0; !testing::Test::HasFailure(); ++read) {
    SCOPED_TRACE(testing::Message() << "read " << read);
    reads_until_failure = read;
    work();
    if (reads_until_failure.exchange(-1) >= 0) return;
  }
}

TEST_F(ReadFaultsTest, ACheckThatLostAReadSaysSoAndIsNeverOk) {
  ASSERT_FALSE(models.empty());
  for (const auto& files : models) {
    SCOPED_TRACE(files[0]);
    FailEachRead([&] {
      // Check() itself first glances at a file, but only to order its work.
      const OpenedFile file = Must(OpenFile(files[0]));
      const FileReport report =
          Load(file, FolderResolver(file, {}), {}, {.verify_payloads = true})
              .report;
      const bool failed = reads_until_failure < 0;
      EXPECT_EQ(report.verdict != Verdict::kOk, failed);
      EXPECT_EQ(std::ranges::count(RuleIds(report), "io-error") > 0, failed);
    });
  }
}

TEST_F(ReadFaultsTest, AFailedReadFailsOnlyItsOwnTensor) {
  for (const auto& files : models) {
    SCOPED_TRACE(files[0]);
    const std::vector<std::string> expected = ReadAll(Must(Open(files[0])));
    FailEachRead([&] {
      // A model that is read again and again would cache its storages.
      const int read = reads_until_failure.exchange(-1);
      const Model model = Must(Open(files[0]));
      reads_until_failure = read;
      const std::vector<std::string> results = ReadAll(model);
      const auto failed = std::ranges::count(results, "io-error");
      EXPECT_LE(failed, reads_until_failure < 0 ? 1 : 0);
      // Tensors that share a decoded storage fill a cache, and read the file
      // again if that fails.
      if (!files[0].ends_with("ok.shared_groups.h5"))
        EXPECT_EQ(failed, reads_until_failure < 0 ? 1 : 0);
      for (size_t i = 0; i < results.size(); ++i)
        EXPECT_THAT(results[i], testing::AnyOf(expected[i], "io-error"));
    });
  }
}

TEST_F(ReadFaultsTest,
       RemovingChangesNothingAndTruncatingOrClosingGivesErrors) {
  for (const auto& files : models) {
    SCOPED_TRACE(files[0]);
    Model model = Must(Open(files[0]));
    const std::vector<std::string> expected = ReadAll(model);
    for (const std::string& file : files) fs::rename(file, file + ".moved");
    EXPECT_EQ(ReadAll(model), expected);
    for (const std::string& file : files) fs::resize_file(file + ".moved", 0);
    const std::vector<std::string> results = ReadAll(model);
    for (size_t i = 0; i < results.size(); ++i)
      EXPECT_THAT(results[i], testing::AnyOf(expected[i], "truncated"));
    model.Close();
    EXPECT_THAT(ReadAll(model), testing::Each("no rule"));
  }
}

}  // namespace

}  // namespace tensorgate::test
