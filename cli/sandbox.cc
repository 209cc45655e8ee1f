#include "cli/sandbox.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "cli/system_call_filter.h"

namespace tensorgate::cli {
namespace {

#ifdef TENSORGATE_SANITIZER
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

// Landlock's interface, which is newer than the headers that we build with.
constexpr int kCreateRuleset = 444;
constexpr int kAddRule = 445;
constexpr int kRestrictSelf = 446;
constexpr unsigned kAskVersion = 1;
constexpr int kPathBeneathRule = 1;

struct [[gnu::packed]] PathBeneath {
  uint64_t allowed_access;
  int32_t folder;
};

constexpr uint64_t kWriteFile = 1 << 1;
constexpr uint64_t kReadFile = 1 << 2;
constexpr uint64_t kReadFolder = 1 << 3;
constexpr uint64_t kRemoveFolder = 1 << 4;
constexpr uint64_t kRemoveFile = 1 << 5;
constexpr uint64_t kMakeFolder = 1 << 7;
constexpr uint64_t kMakeFile = 1 << 8;
constexpr uint64_t kMakeLink = 1 << 12;

// Version 1 has 13 rights; 2 adds moving between folders and 3 truncating.
uint64_t KnownRights(int64_t version) {
  return (uint64_t{1} << (version >= 3 ? 15 : 12 + version)) - 1;
}

std::string Off(int error) {
  return absl::StrCat("off (", std::strerror(error), ")");
}

// A path that cannot be opened gets no rule: using it fails in any case.
bool Allow(int ruleset, const std::string& path, uint64_t rights, int flags) {
  const int place = open(path.c_str(), O_PATH | O_CLOEXEC | flags);
  if (place < 0) return true;
  const absl::Cleanup close_place = [place] { close(place); };
  const PathBeneath rule = {rights, place};
  return syscall(kAddRule, ruleset, kPathBeneathRule, &rule, 0) == 0;
}

std::string ApplyLandlock(
    const std::optional<std::string>& writable_folder,
    const std::optional<std::vector<std::string>>& readable,
    bool makes_folders) {
  const int64_t version = syscall(kCreateRuleset, nullptr, 0, kAskVersion);
  if (version < 1) return Off(errno);
  const uint64_t restricted =
      KnownRights(version) & ~kReadFolder & ~(readable ? 0 : kReadFile);
  const auto ruleset = static_cast<int>(
      syscall(kCreateRuleset, &restricted, sizeof restricted, 0));
  if (ruleset < 0) return Off(errno);
  const absl::Cleanup close_ruleset = [ruleset] { close(ruleset); };
  // Exchanging the new file with a link counts as making a link.
  if (writable_folder &&
      !Allow(ruleset, *writable_folder,
             kWriteFile | kRemoveFile | kMakeFile | kMakeLink |
                 (makes_folders ? kMakeFolder | kRemoveFolder : 0),
             O_DIRECTORY))
    return Off(errno);
  // A pipe takes no rule, and is not restricted either.
  for (const std::string& path : readable.value_or(std::vector<std::string>()))
    Allow(ruleset, path, kReadFile, 0);
  return syscall(kRestrictSelf, ruleset, 0) == 0 ? "active" : Off(errno);
}

}  // namespace

SandboxState EnterSandbox(
    const std::optional<std::string>& writable_folder,
    const std::optional<std::vector<std::string>>& readable,
    bool makes_folders) {
  // The sanitizers start a symbolizer and trace the process.
  if (kSanitized) return {"off (sanitizer build)", "off (sanitizer build)"};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    return {Off(errno), Off(errno)};
  SandboxState state = {
      .landlock = ApplyLandlock(writable_folder, readable, makes_folders)};
  state.seccomp = FilterSystemCalls(writable_folder.has_value(), makes_folders)
                      ? "active"
                      : Off(errno);
  return state;
}

}  // namespace tensorgate::cli
