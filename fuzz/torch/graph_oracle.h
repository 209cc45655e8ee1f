#ifndef TENSORGATE_FUZZ_TORCH_GRAPH_ORACLE_H_
#define TENSORGATE_FUZZ_TORCH_GRAPH_ORACLE_H_

#include "tensorgate/model.h"

namespace tensorgate::fuzz {

// Aborts unless the model's TorchGraph, if it has one, refers only to what it
// holds, and each view of a storage gives the bytes that its tensor reads as.
void ExerciseTorchGraph(const Model& model);

// Opens `file` again with keys taken from the names in `model`, and aborts
// unless a key that is not there is an error, and none hides code.
void ExerciseKeys(ByteSpan file, const Model& model);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_TORCH_GRAPH_ORACLE_H_
