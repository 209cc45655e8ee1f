#ifndef TENSORGATE_FUZZ_MODEL_ORACLE_H_
#define TENSORGATE_FUZZ_MODEL_ORACLE_H_

#include <optional>
#include <string_view>

#include "tensorgate/buffer.h"
#include "tensorgate/model.h"

namespace tensorgate::fuzz {

// kLimits, one thread, and two admitted globals: one foreign, one listed.
const OpenOptions& FuzzOptions();

// Checks, opens, reads and converts a bundle whose first file is called `name`,
// and aborts unless: check and open agree; no fault is internal or unprintable;
// the laws of hardship.h hold; every view lies within its storage; an `ok`
// model reads fully, the same by every route; and conversion to safetensors
// round-trips. Returns the model, if it opens, for further checks.
std::optional<Model> ExerciseModel(ByteSpan bytes, std::string_view name);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_MODEL_ORACLE_H_
