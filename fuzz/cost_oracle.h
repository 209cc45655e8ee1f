// Counts what a model costs without asking the library's meter, and aborts if
// that outgrows the input. One step may take 1,024 bytes for each byte of
// input, and 64 MiB besides, of each of these:
//
//   reads        their bytes, and 512 for each
//   inflation    the bytes that decompressors put out
//   allocations  16 for each
//   output       findings, names and metadata as JSON, and converted bytes
//
// Each doubling of a cost per input byte is new coverage for the engine.
#ifndef TENSORGATE_FUZZ_COST_ORACLE_H_
#define TENSORGATE_FUZZ_COST_ORACLE_H_

#include <cstdint>

#include "fuzz/bundle.h"
#include "loaders/load_context.h"
#include "tensorgate/model.h"
#include "tensorgate/options.h"

namespace tensorgate::fuzz {

// Loads a bundle of `input_bytes` as Check() does, but leaves the model
// readable.
LoadContext::Result CheckAtBoundedCost(const Bundle& bundle,
                                       uint64_t input_bytes,
                                       const OpenOptions& options);

// Lists and converts a model that the above has loaded.
void UseAtBoundedCost(const Model& model, uint64_t input_bytes);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_COST_ORACLE_H_
