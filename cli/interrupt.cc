#include "cli/interrupt.h"

#include <chrono>
#include <csignal>

namespace tensorgate::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> caught_signal = 0;

std::atomic<std::chrono::steady_clock::time_point> caught_at;

void EndBy(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void Remember(int signal) {
  // `timeout` and other wrappers send one request twice, to the process and to
  // its group.
  constexpr std::chrono::milliseconds kEcho(20);
  const auto now = std::chrono::steady_clock::now();
  if (!interrupted) {
    caught_at = now;
    caught_signal = signal;
    interrupted = true;
  } else if (now - caught_at.load() > kEcho) {
    EndBy(signal);
  }
}

}  // namespace

const std::atomic<bool>* CatchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the parent has us ignore, as nohup does, stays ignored.
    if (std::signal(signal, Remember) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  return &interrupted;
}

void EndIfInterrupted() {
  if (interrupted) EndBy(caught_signal);
}

}  // namespace tensorgate::cli
