#ifndef TENSORGATE_FUZZ_MODEL_ORACLE_H_
#define TENSORGATE_FUZZ_MODEL_ORACLE_H_

#include <optional>
#include <string_view>

#include "tensorgate/buffer.h"
#include "tensorgate/model.h"

namespace tensorgate::fuzz {

// kLimits, one thread, and two admitted globals: one foreign, one listed.
const OpenOptions& FuzzOptions();

// Whether this input gets the costly oracles. One in 32 does, by its hash,
// and every one if FUZZ_EVERY_ORACLE is set.
bool GetsEveryOracle(ByteSpan input);

// Checks a bundle whose first file is called `name`, and aborts if a fault is
// internal or unprintable, a view leaves its storage, or the cost is beyond
// that of cost_oracle.h. The costly oracles also open, read and convert it:
// check and open agree; the laws of hardship.h hold; an `ok` model reads fully,
// the same by every route; and conversion to safetensors round-trips. Returns
// the model, if a check loads it, for further checks.
std::optional<Model> ExerciseModel(ByteSpan bytes, std::string_view name);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_MODEL_ORACLE_H_
