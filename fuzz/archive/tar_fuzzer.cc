// Oracle: the laws of UnpackTar, on the input as it is and with the checksum of
// every block repaired, which mutation seldom gets right.
#include <string>

#include "fuzz/oracle.h"
#include "parsers/tar/header.h"
#include "tests/archive/oracles.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::kTarBlockBytes;
  std::string bytes(tensorgate::AsText({data, size}));
  std::string violation = tensorgate::test::UnpackTar(bytes).violation;
  for (size_t at = 0; at + kTarBlockBytes <= size; at += kTarBlockBytes) {
    if (bytes[at] == '\0') continue;
    tensorgate::test::FixTarChecksum(bytes, at);
    FUZZ_CHECK(
        tensorgate::HasTarChecksum(tensorgate::AsBytes(bytes).subspan(at)));
  }
  violation += tensorgate::test::UnpackTar(bytes).violation;
  FUZZ_CHECK(violation.empty(), violation);
  return 0;
}
