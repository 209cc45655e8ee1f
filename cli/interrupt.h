// Lets a command that writes files clean up after Ctrl-C.
#ifndef TENSORGATE_CLI_INTERRUPT_H_
#define TENSORGATE_CLI_INTERRUPT_H_

#include <atomic>

namespace tensorgate::cli {

// From now on SIGINT, SIGTERM and SIGHUP only set the returned flag. A second
// one ends the process at once.
const std::atomic<bool>* CatchInterrupts();

// Ends the process by the signal that was caught, if one was.
void EndIfInterrupted();

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_INTERRUPT_H_
