// Oracle: a lock that we accept is written out, and reads the same again.
#include <cstddef>
#include <cstdint>
#include <string>

#include "fuzz/oracle.h"
#include "parsers/lock/lock_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::ParseLockFile;
  tensorgate::Budget budget(tensorgate::fuzz::kLimits);
  const auto lock = ParseLockFile({data, size}, budget);
  if (!lock.ok()) {
    FUZZ_CHECK(tensorgate::RuleOf(lock.status())->id == "lock-syntax",
               lock.status().ToString());
    return 0;
  }
  const std::string text = LockFileText(*lock);
  tensorgate::Budget ample({});
  const auto again = ParseLockFile(tensorgate::AsBytes(text), ample);
  FUZZ_CHECK(again.ok(), again.status().ToString());
  FUZZ_CHECK(again->files == lock->files && again->waivers == lock->waivers &&
                 LockFileText(*again) == text,
             text);
  return 0;
}
