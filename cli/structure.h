#ifndef TENSORGATE_CLI_STRUCTURE_H_
#define TENSORGATE_CLI_STRUCTURE_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tensorgate/tensor.h"

namespace tensorgate::cli {

// Tensors of one type and shape, whose names differ only in numbered steps.
struct TensorGroup {
  // Like "layers.[0-29].mlp.up". Not escaped.
  std::string name;
  const Tensor* first = nullptr;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// In the order of their first tensors.
std::vector<TensorGroup> FoldRepeatedLayers(std::span<const Tensor> tensors);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_STRUCTURE_H_
