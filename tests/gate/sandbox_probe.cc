// Enters the command line's sandbox and says which of a few actions it can
// still take. It runs in a folder that the test made, with `out` and `kept` in
// it.
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "cli/sandbox.h"

namespace {

void Say(const char* action, bool succeeded) {
  std::printf("%s=%s\n", action, succeeded ? "allowed" : "refused");
  std::fflush(stdout);
}

bool StartThread() {
  pthread_t thread;
  return pthread_create(
             &thread, nullptr, [](void*) -> void* { return nullptr; },
             nullptr) == 0 &&
         pthread_join(thread, nullptr) == 0;
}

bool StartProcess() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  return child > 0;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  if (mode == "started") {
    Say("program", true);
    return 0;
  }
  if (mode == "remote") {
    tensorgate::cli::EnterSandbox(std::nullopt, {{"out"}});
  } else if (mode != "free") {
    tensorgate::cli::EnterSandbox(
        mode == "writer" ? std::optional<std::string>("out") : std::nullopt);
  }
  Say("read", open("kept", O_RDONLY) >= 0);
  Say("thread", StartThread());
  Say("create inside", open("out/new", O_WRONLY | O_CREAT, 0600) >= 0);
  Say("create outside", open("new", O_WRONLY | O_CREAT, 0600) >= 0);
  Say("overwrite", open("kept", O_WRONLY) >= 0);
  Say("truncate", truncate("kept", 0) == 0);
  Say("chmod", chmod("kept", 0600) == 0);
  Say("link", linkat(AT_FDCWD, "kept", AT_FDCWD, "out/link", 0) == 0);
  Say("remove", unlink("kept") == 0);
  Say("socket", socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
  Say("process", StartProcess());
  execl(argv[0], argv[0], "started", nullptr);
  Say("program", false);
}
