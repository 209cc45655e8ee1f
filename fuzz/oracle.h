#ifndef TENSORGATE_FUZZ_ORACLE_H_
#define TENSORGATE_FUZZ_ORACLE_H_

#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tensorgate/options.h"

// Aborts, which every engine reports, and which fuzz/worker.h turns into a
// failed test. More arguments say what went wrong.
#define FUZZ_CHECK(condition, ...)                                         \
  ((condition) ? void()                                                    \
               : ::tensorgate::fuzz::Abort(__FILE__, __LINE__, #condition, \
                                           ::absl::StrCat(__VA_ARGS__)))

namespace tensorgate::fuzz {

[[noreturn]] inline void Abort(const char* file, int line,
                               const char* condition,
                               const std::string& detail) {
  std::fprintf(stderr, "%s:%d: oracle failed: %s %s\n", file, line, condition,
               detail.c_str());
  std::abort();
}

// Input may be refused, but never through a bug of ours.
inline void CheckNotInternal(const absl::Status& status) {
  FUZZ_CHECK(!absl::IsInternal(status), status.ToString());
}

// Low enough for small inputs to reach, so that the limits are fuzzed too.
inline constexpr Limits kLimits = {
    .max_memory_bytes = 32 << 20,
    .max_header_bytes = 1 << 20,
    .max_tensors = 10'000,
    .max_files = 16,
    .max_expanded_bytes = 1 << 20,
    .max_work_bytes = 16 << 20,
};

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_ORACLE_H_
