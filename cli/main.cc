#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "absl/functional/overload.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/sandbox.h"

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

// The file that the command writes. Empty if it writes none.
std::string_view OutputOf(const Command& command) {
  std::string_view file;
  if (const auto* convert = std::get_if<ConvertArguments>(&command))
    file = convert->destination;
  if (const auto* extract = std::get_if<ExtractArguments>(&command);
      extract != nullptr && extract->output != "-")
    file = extract->output;
  if (const auto* lock = std::get_if<LockArguments>(&command))
    file = lock->output;
  if (const auto* check = std::get_if<CheckArguments>(&command))
    file = check->report.html;
  if (const auto* verify = std::get_if<VerifyArguments>(&command))
    file = verify->report.html;
  return file;
}

bool WritesFolder(const Command& command) {
  const auto* convert = std::get_if<ConvertArguments>(&command);
  return convert != nullptr && convert->writes_folder;
}

std::optional<std::string> WritableFolder(const Command& command) {
  std::string_view file = OutputOf(command);
  if (file.empty()) return std::nullopt;
  if (WritesFolder(command))
    file = file.substr(0, file.find_last_not_of('/') + 1);
  return absl::StrCat(file.substr(0, file.rfind('/') + 1), ".");
}

using Paths = std::vector<std::string>;

Paths ModelsOf(const Command& command) {
  return std::visit(
      absl::Overload{
          [](const CheckArguments& check) { return check.paths; },
          [](const LockArguments& lock) { return Paths{lock.folder}; },
          [](const VerifyArguments& verify) { return Paths{verify.folder}; },
          [](const InspectArguments& inspect) { return Paths{inspect.path}; },
          [](const ExtractArguments& extract) { return Paths{extract.path}; },
          [](const ConvertArguments& convert) { return Paths{convert.source}; },
          [](const DiffArguments& diff) { return Paths{diff.a, diff.b}; },
          [](const auto& /*other*/) { return Paths(); }},
      command);
}

// The offsets that we fetch could carry a secret to the server, so a command
// that reads only URLs gets no other files. Models on disk may link anywhere.
std::optional<Paths> ReadablePaths(const Command& command) {
  const Paths models = ModelsOf(command);
  if (models.empty() || !std::ranges::all_of(models, IsUrl))
    return std::nullopt;
  Paths paths = {"/proc/self", "/sys/fs/cgroup"};
  if (const auto* check = std::get_if<CheckArguments>(&command))
    paths.insert(paths.end(), check->checksum_files.begin(),
                 check->checksum_files.end());
  if (const auto* verify = std::get_if<VerifyArguments>(&command))
    paths.push_back(verify->lock.value_or(""));
  // Writers look at what they would replace, and at its data file.
  if (const std::optional<std::string> folder = WritableFolder(command)) {
    const std::string stem = std::filesystem::path(OutputOf(command)).stem();
    std::error_code ignored;
    for (std::filesystem::directory_iterator entry(*folder, ignored);
         entry != end(entry); entry.increment(ignored)) {
      if (entry->is_regular_file(ignored) &&
          entry->path().filename().native().starts_with(stem))
        paths.push_back(entry->path());
    }
  }
  return paths;
}

void Confine(const Arguments& arguments) {
  const SandboxState state = EnterSandbox(WritableFolder(arguments.command),
                                          ReadablePaths(arguments.command),
                                          WritesFolder(arguments.command));
  if (arguments.verbose)
    Terminal::Err().PrintLine(absl::StrCat("sandbox: Landlock ", state.landlock,
                                           ", seccomp ", state.seccomp));
}

int Main(int argc, char** argv) {
  std::set_new_handler(ExitOutOfMemory);
  // A file size limit then fails the write, which cleans up.
  std::signal(SIGXFSZ, SIG_IGN);
  ReturnToUsersFolder();
  RaiseDescriptorLimit();
  const Arguments arguments = ParseArguments(argc, argv);
  const absl::StatusOr<Inputs> inputs =
      Inputs::Prepare(ModelsOf(arguments.command));
  if (!inputs.ok()) return Fail(inputs.status());
  Confine(arguments);
  const int exit_code =
      std::visit([&](const auto& command) { return Run(command, *inputs); },
                 arguments.command);
  EndIfInterrupted();
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return exit_code;
  return Fail(absl::UnavailableError("cannot write to standard output"));
}

}  // namespace
}  // namespace tensorgate::cli

int main(int argc, char** argv) { return tensorgate::cli::Main(argc, argv); }
