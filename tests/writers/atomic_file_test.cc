#include "tensorgate/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <map>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/system_calls.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using Files = std::map<std::string, std::string>;

// What the replaced system calls do. They are function pointers, so it is
// global.
struct Plan {
  // The call with this number fails with `error`, or for zero kills the
  // process.
  int failing_call = -1;
  int error = 0;
  // No unnamed files and no rename flags, as on NFS.
  bool plain_file_system = false;
  bool short_writes = false;
  std::vector<std::string> calls;
} plan;
const SystemCalls kReal = System();

bool Fails(const char* call) {
  plan.calls.emplace_back(call);
  if (static_cast<int>(plan.calls.size()) - 1 != plan.failing_call)
    return false;
  if (plan.error == 0) raise(SIGKILL);
  errno = plan.error;
  return true;
}

void Follow(Plan next) {
  plan = std::move(next);
  System().openat = [](int folder, const char* name, int flags, mode_t mode) {
    if (plan.plain_file_system && (flags & O_TMPFILE) == O_TMPFILE)
      return errno = EOPNOTSUPP, -1;
    return Fails("open") ? -1 : kReal.openat(folder, name, flags, mode);
  };
  System().write = [](int file, const void* bytes, size_t length) {
    return Fails("write")
               ? -1
               : kReal.write(file, bytes,
                             plan.short_writes ? length / 2 + 1 : length);
  };
  System().fsync = [](int) { return Fails("sync") ? -1 : 0; };
  System().close = [](int file) {
    return kReal.close(file) != 0 || Fails("close") ? -1 : 0;
  };
  System().linkat = [](int a, const char* from, int b, const char* to,
                       int flags) {
    return Fails("link") ? -1 : kReal.linkat(a, from, b, to, flags);
  };
  System().renameat2 = [](int a, const char* from, int b, const char* to,
                          unsigned flags) {
    if (plan.plain_file_system && flags != 0) return errno = EINVAL, -1;
    return Fails("rename") ? -1 : kReal.renameat2(a, from, b, to, flags);
  };
}

Files FilesIn(const TempFolder& folder) {
  Files files;
  for (const std::string& name : folder.List())
    files[name] = ReadFile(folder / name);
  return files;
}

const std::string kLarge(300'000, 'n');

absl::Status WriteNew(Sink& sink) {
  absl::Status status = sink.Write(AsBytes("new "));
  status.Update(sink.Write(AsBytes(kLarge)));
  return status;
}

absl::Status WriteSet(const TempFolder& folder, const Files& files,
                      const WriteOptions& options) {
  FileSet set(options);
  for (const auto& [name, contents] : files) {
    if (absl::Status staged = set.Stage(folder / name, WriteNew); !staged.ok())
      return staged;
  }
  return set.Publish();
}

struct Scenario {
  Files before;
  Files after;
  WriteOptions options;
};

std::vector<Scenario> Scenarios() {
  const std::string fresh = "new " + kLarge;
  return {{{{"a", "old"}}, {{"a", fresh}}, {}},
          {{}, {{"a", fresh}}, {}},
          {{},
           {{"a", fresh}, {"b", fresh}, {"index", fresh}},
           {.overwrite = false}}};
}

class AtomicFileTest : public testing::Test {
 protected:
  ~AtomicFileTest() override { System() = kReal; }
  TempFolder folder;
};

TEST_F(AtomicFileTest, SyncsClosesRenamesAndSyncsTheFolder) {
  Follow({.plain_file_system = true});
  Must(WriteAtomically(folder / "a", WriteNew));
  EXPECT_THAT(plan.calls, ElementsAre("open", "write", "write", "sync", "close",
                                      "rename", "open", "sync"));
  Follow({});
  Must(WriteAtomically(folder / "a", WriteNew, {.sync = false}));
  EXPECT_THAT(plan.calls, testing::Not(testing::Contains("sync")));
}

// Returns false once `call` is past the last one.
bool TryFailure(const Scenario& scenario, int call, int error, bool plain) {
  const TempFolder folder;
  for (const auto& [name, contents] : scenario.before)
    folder.Write(name, contents);
  Follow({call, error, plain});
  const absl::Status status =
      WriteSet(folder, scenario.after, scenario.options);
  if (call >= static_cast<int>(plan.calls.size())) return false;
  SCOPED_TRACE(testing::Message() << plan.calls[call] << " #" << call
                                  << " fails with " << error << ": " << status);
  // An unnamed file is only tried, and falls back on a named one.
  const bool survivable =
      error == EINTR || (!plain && plan.calls[call] == "open");
  EXPECT_TRUE(error == EINTR ? status.ok()
                             : survivable || RuleId(status) == "io-error");
  // Without RENAME_EXCHANGE nothing brings a replaced file back.
  const bool irrevocable =
      plain && !scenario.before.empty() &&
      std::ranges::count(plan.calls.begin(), plan.calls.begin() + call,
                         "rename") > 0;
  EXPECT_TRUE(FilesIn(folder) ==
              (status.ok() || irrevocable ? scenario.after : scenario.before));
  return true;
}

TEST_F(AtomicFileTest, EachCallFailsInTurnAndTheOldStateIsWhole) {
  for (const Scenario& scenario : Scenarios()) {
    for (const int error : {ENOSPC, EIO, EINTR}) {
      for (const bool plain : {false, true}) {
        int call = 0;
        while (TryFailure(scenario, call, error, plain)) ++call;
        EXPECT_GE(call, 8);
      }
    }
  }
}

// Returns false once the writer outlives `call`.
bool TryKill(const Scenario& scenario, int call, bool plain) {
  const TempFolder folder;
  for (const auto& [name, contents] : scenario.before)
    folder.Write(name, contents);
  if (fork() == 0) {
    Follow({call, 0, plain});
    _exit(WriteSet(folder, scenario.after, scenario.options).ok() ? 0 : 1);
  }
  int outcome = 0;
  wait(&outcome);
  Files named = FilesIn(folder);
  std::erase_if(named, [](const auto& file) {
    return file.first.starts_with(".tensorgate-");
  });
  for (const auto& [name, contents] : named)
    EXPECT_TRUE(contents == scenario.after.at(name) || contents == "old")
        << name << call;
  EXPECT_GE(named.size(), scenario.before.size());
  EXPECT_TRUE(!named.contains("index") || named == scenario.after)
      << "the index comes last";
  return WIFSIGNALED(outcome);
}

TEST_F(AtomicFileTest, AKillAtAnyCallLeavesNoPartialFileUnderAFinalName) {
  for (const Scenario& scenario : Scenarios()) {
    for (const bool plain : {false, true}) {
      int call = 0;
      while (TryKill(scenario, call, plain)) ++call;
      EXPECT_GE(call, 8);
    }
  }
}

TEST_F(AtomicFileTest, ShortWritesAreCompleted) {
  Follow({.short_writes = true});
  Must(WriteAtomically(folder / "a", WriteNew));
  EXPECT_TRUE(ReadFile(folder / "a") == "new " + kLarge);
}

TEST_F(AtomicFileTest, ACallbackErrorOrCancellationLeavesNothing) {
  folder.Write("a", "old");
  EXPECT_TRUE(absl::IsAborted(WriteAtomically(folder / "a", [](Sink& sink) {
    return Must(WriteNew(sink)), absl::AbortedError("");
  })));
  std::atomic<bool> cancel = false;
  const auto cancelling = [&](Sink& sink) {
    return Must(WriteNew(sink)), cancel = true, absl::OkStatus();
  };
  EXPECT_TRUE(absl::IsCancelled(
      WriteAtomically(folder / "a", cancelling, {.cancel = &cancel})));
  EXPECT_EQ(FilesIn(folder), (Files{{"a", "old"}}));
}

TEST_F(AtomicFileTest, ANewFileFollowsTheUmaskAndAReplacedOneKeepsItsMode) {
  const mode_t before = umask(027);
  Must(WriteAtomically(folder / "new", WriteNew));
  fs::permissions(folder.Write("old", "old"), fs::perms{0604});
  Must(WriteAtomically(folder / "old", WriteNew));
  umask(before);
  EXPECT_EQ(fs::status(folder / "new").permissions(), fs::perms{0640});
  EXPECT_EQ(fs::status(folder / "old").permissions(), fs::perms{0604});
}

TEST_F(AtomicFileTest, ALinkIsReplacedNotWrittenThrough) {
  folder.Write("blob", "old");
  Must(WriteAtomically(folder.Link("model", "blob"), WriteNew));
  EXPECT_FALSE(fs::is_symlink(folder / "model"));
  EXPECT_EQ(ReadFile(folder / "blob"), "old");
}

TEST_F(AtomicFileTest, AFileThatAppearsDuringTheWriteIsNotOverwritten) {
  static std::string intruder;
  intruder = folder / "b";
  for (const bool plain : {false, true}) {
    Follow({.plain_file_system = plain});
    // It appears after every check, at the last moment before the rename.
    System().renameat2 = [](int a, const char* from, int b, const char* to,
                            unsigned flags) {
      if (to == intruder) close(open(to, O_CREAT | O_WRONLY, 0600));
      return plan.plain_file_system ? (errno = EINVAL, -1)
                                    : kReal.renameat2(a, from, b, to, flags);
    };
    EXPECT_TRUE(absl::IsAlreadyExists(
        WriteSet(folder, {{"a", ""}, {"b", ""}}, {.overwrite = false})));
    EXPECT_EQ(FilesIn(folder), (Files{{"b", ""}}));
    fs::remove(intruder);
  }
}

TEST_F(AtomicFileTest, WritesExclusivelyWithoutRenameFlagsOrHardLinks) {
  static std::string intruder;
  Follow({.plain_file_system = true});
  System().linkat = [](int, const char*, int, const char* to, int) {
    if (to == intruder) close(open(to, O_CREAT | O_WRONLY, 0600));
    return errno = EPERM, -1;
  };
  intruder = folder / "b";
  EXPECT_TRUE(absl::IsAlreadyExists(
      WriteSet(folder, {{"a", ""}, {"b", ""}}, {.overwrite = false})));
  EXPECT_EQ(FilesIn(folder), (Files{{"b", ""}}));
  fs::remove(std::exchange(intruder, ""));

  Must(WriteSet(folder, {{"a", ""}}, {.overwrite = false}));
  EXPECT_TRUE(FilesIn(folder) == (Files{{"a", "new " + kLarge}}));

  // The reserved name is given up if the rename fails.
  System().renameat2 = [](int, const char*, int, const char*, unsigned flags) {
    return errno = flags != 0 ? EINVAL : EIO, -1;
  };
  EXPECT_FALSE(WriteSet(folder, {{"c", ""}}, {.overwrite = false}).ok());
  EXPECT_THAT(folder.List(), ElementsAre("a"));
}

TEST_F(AtomicFileTest, RefusesADestinationThatIsNotAFile) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  for (const std::string& path : {folder / "pipe", folder.Link("link", "pipe"),
                                  folder / "", folder / "."}) {
    EXPECT_TRUE(absl::IsInvalidArgument(WriteAtomically(path, WriteNew)))
        << path;
  }
  EXPECT_THAT(
      WriteAtomically(folder / "absent/a", WriteNew).message(),
      testing::HasSubstr("absent/a: cannot create a file in its folder"));
}

}  // namespace

}  // namespace tensorgate::test
