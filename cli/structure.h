#ifndef TENSORGATE_CLI_STRUCTURE_H_
#define TENSORGATE_CLI_STRUCTURE_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tensorgate/tensor.h"

namespace tensorgate::cli {

// Tensors of one shape, whose names differ only in numbered steps.
struct TensorGroup {
  // Like "layers.[0-29].mlp.up", which stands for exactly these tensors. Not
  // escaped.
  std::string name;
  // The one with the lowest numbers.
  const Tensor* first = nullptr;
  uint64_t count = 0;
  // The bytes and elements of tied tensors count only under their first name.
  bool is_tied = false;
  uint64_t elements = 0;
  std::map<DType, uint64_t> bytes_by_dtype;

  uint64_t bytes() const;
  // "F16", or "Q4_K+Q6_K".
  std::string DTypes() const;
};

// Sorted by name, with numbers as numbers.
std::vector<TensorGroup> FoldRepeatedLayers(std::span<const Tensor> tensors);

inline uint64_t SaturatedSum(uint64_t a, uint64_t b) {
  return a + std::min(b, UINT64_MAX - a);
}

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_STRUCTURE_H_
