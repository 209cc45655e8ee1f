// The parent sends a length and that many bytes, and the child answers with one
// byte once the target has returned. A channel that closes instead means that
// the child died. Its standard error goes to a file, which the parent then
// reads.
#include "fuzz/worker.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "fuzz/oracle.h"

namespace tensorgate::fuzz {
namespace {

// The engines call an input that takes this long a hang too.
constexpr unsigned kHangSeconds = 25;

bool Send(int channel, const void* data, size_t size) {
  return send(channel, data, size, MSG_NOSIGNAL) == static_cast<ssize_t>(size);
}

bool Receive(int channel, void* data, size_t size) {
  // Receiving nothing would wait for the next message.
  return size == 0 ||
         recv(channel, data, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

[[noreturn]] void Serve(Worker::Target target, int channel) {
  size_t size = 0;
  while (Receive(channel, &size, sizeof(size))) {
    // An exact allocation lets ASan see an overread.
    std::vector<uint8_t> input(size);
    FUZZ_CHECK(Receive(channel, input.data(), size));
    alarm(kHangSeconds);
    target(input.data(), size);
    alarm(0);
    FUZZ_CHECK(Send(channel, "", 1));
  }
  // Unlike _exit(), this runs the leak check.
  std::exit(0);
}

std::string Ending(int wait_status) {
  if (WIFEXITED(wait_status))
    return absl::StrCat("exited with ", WEXITSTATUS(wait_status));
  if (WTERMSIG(wait_status) == SIGALRM) return "hung";
  return absl::StrCat("died: ", strsignal(WTERMSIG(wait_status)));
}

std::string ReadAndClose(std::FILE* file) {
  std::string text;
  FUZZ_CHECK(std::fseek(file, 0, SEEK_SET) == 0);
  for (int c = std::getc(file); c != EOF; c = std::getc(file))
    text += static_cast<char>(c);
  std::fclose(file);
  return text;
}

}  // namespace

void Worker::Start() {
  int ends[2];
  FUZZ_CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  printed_ = std::tmpfile();
  FUZZ_CHECK(printed_ != nullptr);
  // The child would print our buffered output a second time.
  std::fflush(nullptr);
  child_ = fork();
  FUZZ_CHECK(child_ >= 0);
  if (child_ == 0) {
    close(ends[0]);
    dup2(fileno(printed_), STDERR_FILENO);
    Serve(target_, ends[1]);
  }
  close(ends[1]);
  channel_ = ends[0];
}

absl::Status Worker::Run(std::string_view input) {
  if (child_ == 0) Start();
  const size_t size = input.size();
  char answer = 0;
  if (Send(channel_, &size, sizeof(size)) &&
      Send(channel_, input.data(), size) && Receive(channel_, &answer, 1))
    return absl::OkStatus();
  const absl::Status ending = Finish();
  return ending.ok() ? absl::AbortedError("the target called exit()") : ending;
}

absl::Status Worker::Finish() {
  if (child_ == 0) return absl::OkStatus();
  close(channel_);
  int wait_status = 0;
  FUZZ_CHECK(waitpid(std::exchange(child_, 0), &wait_status, 0) > 0);
  const std::string printed = ReadAndClose(printed_);
  if (wait_status == 0) return absl::OkStatus();
  return absl::AbortedError(
      absl::StrCat("the target ", Ending(wait_status), "\n", printed));
}

}  // namespace tensorgate::fuzz
