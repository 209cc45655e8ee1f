#include "cli/interrupt.h"

#include <csignal>

namespace tensorgate::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> caught_signal = 0;

void Remember(int signal) {
  caught_signal = signal;
  interrupted = true;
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
  if (!interrupted) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace tensorgate::cli
