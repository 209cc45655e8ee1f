// Oracle: every instruction set of this machine agrees with the scalar version,
// and writes nothing outside its output.
#include <string>

#include "fuzz/oracle.h"
#include "tests/gguf/kernel_oracle.h"

// Input: a byte for the type, one for the output's alignment, then the blocks.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 2) return 0;
  static const std::vector<tensorgate::DType> types =
      tensorgate::QuantizedTypes();
  const tensorgate::DType dtype = types[data[0] % types.size()];
  const size_t block_bytes = tensorgate::Info(dtype).block_bytes;
  // The blocks end with the input, so that ASan sees a read past the last one.
  const size_t blocks = std::min<size_t>((size - 2) / block_bytes, 4);
  const std::string mismatch = tensorgate::FindKernelMismatch(
      dtype, std::span(data, size).last(blocks * block_bytes), data[1] % 16);
  FUZZ_CHECK(mismatch.empty(), mismatch);
  return 0;
}
