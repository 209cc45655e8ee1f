// Breaks a save at each of its system calls in turn.
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "io/system_calls.h"
#include "tensorgate/onnx.h"
#include "tests/onnx/proto_builder.h"
#include "tests/support/support.h"

namespace tensorgate::proto {
namespace {

using test::Must;

enum class Mishap {
  kKill,
  kOneFailure,
  kLastingFailure,
  kFailureWithoutExchange
};
// How the child process ends.
enum Outcome { kUndisturbed, kKilled, kFailed, kSurvived };

// Only the child process sets these.
struct {
  SystemCalls real;
  Mishap mishap;
  int calls_left;
} plan;

template <auto Member, typename Result, typename... Arguments>
Result Disturbed(Arguments... arguments) {
  const int left = plan.calls_left--;
  if (left > 0 || (left < 0 && plan.mishap != Mishap::kLastingFailure))
    return (plan.real.*Member)(arguments...);
  if (plan.mishap == Mishap::kKill) _exit(kKilled);
  errno = EIO;
  return -1;
}

int RenameWithoutExchange(int from_folder, const char* from, int to_folder,
                          const char* to, unsigned flags) {
  if (flags != RENAME_EXCHANGE)
    return Disturbed<&SystemCalls::renameat2, int>(from_folder, from, to_folder,
                                                   to, flags);
  errno = EINVAL;
  return -1;
}

Outcome SaveInChild(const Model& model, const std::string& path,
                    const SaveSafetensorsOptions& options, Mishap mishap,
                    int step) {
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    EXPECT_TRUE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return static_cast<Outcome>(WEXITSTATUS(status));
  }
  plan = {System(), mishap, step};
  // Whether data reaches the disk makes no difference here.
  plan.real.fsync = [](int) { return 0; };
  System().openat = Disturbed<&SystemCalls::openat>;
  System().pread = Disturbed<&SystemCalls::pread>;
  System().write = Disturbed<&SystemCalls::write>;
  System().fsync = Disturbed<&SystemCalls::fsync>;
  System().close = Disturbed<&SystemCalls::close>;
  System().linkat = Disturbed<&SystemCalls::linkat>;
  System().renameat2 = Disturbed<&SystemCalls::renameat2>;
  if (mishap == Mishap::kFailureWithoutExchange)
    System().renameat2 = RenameWithoutExchange;
  const bool saved = SaveSafetensors(model, path, options).ok();
  _exit(!saved ? kFailed : plan.calls_left < 0 ? kSurvived : kUndisturbed);
}

// Saving swaps the two tensors in the data file, so a model with the other's
// data reads wrong.
std::string WriteOldModel(const test::TempFolder& folder,
                          const std::string& data_name) {
  std::filesystem::permissions(
      folder.Write(data_name, std::string(300, 'k') + std::string(600, 'w')),
      std::filesystem::perms(0600));
  return folder.Write(
      "m.onnx", ModelOf(Constant("k", ExternalBytes("c", data_name, 0, 300)) +
                        Initializer(ExternalBytes("w", data_name, 300, 600))));
}

void BreakEveryStep(const std::string& data_name,
                    const SaveSafetensorsOptions& options, Mishap mishap,
                    size_t distinct_models) {
  std::set<size_t> model_sizes;
  for (int step = 0;; ++step) {
    SCOPED_TRACE(absl::StrCat("mishap ", mishap, ", step ", step));
    const test::TempFolder folder;
    const std::string path = WriteOldModel(folder, data_name);
    const std::string old_bytes = test::ReadFile(path);
    const std::vector<std::string> old_files = folder.List();
    const Model model = Must(Open(path));
    const Outcome outcome = SaveInChild(model, path, options, mishap, step);

    const Model found = Must(Open(path));
    ASSERT_EQ(test::Contents(found), test::Contents(model));
    model_sizes.insert(test::ReadFile(path).size());
    if (outcome == kFailed && mishap == Mishap::kOneFailure) {
      EXPECT_EQ(test::ReadFile(path), old_bytes);
      EXPECT_EQ(folder.List(), old_files);
    }
    if (data_name == "m.safetensors") {  // The spare is as private as the file
                                         // that it stands in for.
      EXPECT_EQ(std::filesystem::status(found.report().parts[0]).permissions(),
                std::filesystem::perms(0600));
    }
    if (outcome == kUndisturbed) break;
  }
  if (mishap == Mishap::kKill) EXPECT_EQ(model_sizes.size(), distinct_models);
}

TEST(OnnxInterruptionTest, TheOldModelOrTheNewOneAlwaysLoads) {
  for (const Mishap mishap :
       {Mishap::kKill, Mishap::kOneFailure, Mishap::kLastingFailure,
        Mishap::kFailureWithoutExchange}) {
    BreakEveryStep("m.safetensors", {}, mishap, /*distinct_models=*/3);
    BreakEveryStep("m.onnx_data", {}, mishap, 2);
    BreakEveryStep("m.onnx_data",
                   {.max_shard_size_bytes = 600, .convert_attributes = true},
                   mishap, 2);
  }
}

}  // namespace
}  // namespace tensorgate::proto
