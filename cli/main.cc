#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "absl/strings/match.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"

namespace tensorgate::cli {
namespace {

// `bazel run` starts a program in its runfiles, and says where the user was.
void ReturnToUsersFolder() {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  std::error_code ignored;
  if (folder != nullptr &&
      absl::StrContains(std::filesystem::current_path(ignored).native(),
                        "/tensorgate.runfiles")) {
    std::filesystem::current_path(folder, ignored);
  }
}

// An open model holds a descriptor for each shard.
void RaiseDescriptorLimit() {
  rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A memory cap below the budget must read as `unchecked`, not as a crash.
void ExitOutOfMemory() {
  std::fputs(
      "tensorgate: out of memory; raise the process's limit or lower "
      "--max-memory\n",
      stderr);
  _exit(kTrouble);
}

int Main(int argc, char** argv) {
  std::set_new_handler(ExitOutOfMemory);
  // A file size limit then fails the write, which cleans up.
  std::signal(SIGXFSZ, SIG_IGN);
  ReturnToUsersFolder();
  RaiseDescriptorLimit();
  const int exit_code =
      std::visit([](const auto& command) { return Run(command); },
                 ParseArguments(argc, argv));
  EndIfInterrupted();
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return exit_code;
  return Fail(absl::UnavailableError("cannot write to standard output"));
}

}  // namespace
}  // namespace tensorgate::cli

int main(int argc, char** argv) { return tensorgate::cli::Main(argc, argv); }
