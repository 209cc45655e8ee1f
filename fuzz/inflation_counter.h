#ifndef TENSORGATE_FUZZ_INFLATION_COUNTER_H_
#define TENSORGATE_FUZZ_INFLATION_COUNTER_H_

#include <cstdint>

namespace tensorgate::fuzz {

// All the bytes that the compression libraries have put out in this process.
uint64_t InflatedBytes();

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_INFLATION_COUNTER_H_
