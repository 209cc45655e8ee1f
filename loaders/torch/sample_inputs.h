#ifndef TENSORGATE_LOADERS_TORCH_SAMPLE_INPUTS_H_
#define TENSORGATE_LOADERS_TORCH_SAMPLE_INPUTS_H_

#include "absl/status/status.h"
#include "objects/checkpoint.h"

namespace tensorgate::torch {

// .module() pastes the path to each of a program's sample inputs into Python
// code, so their keys must be plain. Fails with `program-code` if one is not.
absl::Status CheckSampleInputs(const objects::Checkpoint& inputs);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_SAMPLE_INPUTS_H_
