#ifndef TENSORGATE_FUZZ_WORKER_H_
#define TENSORGATE_FUZZ_WORKER_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "absl/status/status.h"

namespace tensorgate::fuzz {

// Runs a fuzz target in a child process, so that a failed FUZZ_CHECK, a crash
// or a hang becomes a result. One child serves every input until it dies,
// because a fork for each would be slow under ASan.
class Worker {
 public:
  using Target = int (*)(const uint8_t* data, size_t size);

  explicit Worker(Target target) : target_(target) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { Finish().IgnoreError(); }

  // A failure says how the child ended, and what it printed.
  absl::Status Run(std::string_view input);

  // Lets the child exit, which is when the sanitizers report leaks and races.
  absl::Status Finish();

 private:
  void Start();

  Target target_;
  // These three are valid while `child_` is not zero.
  pid_t child_ = 0;
  int channel_ = -1;
  std::FILE* printed_ = nullptr;
};

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_WORKER_H_
