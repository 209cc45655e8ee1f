// What a model is made of, beyond the list of its tensors.
#ifndef TENSORGATE_STRUCTURE_H_
#define TENSORGATE_STRUCTURE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tensorgate/model.h"

namespace tensorgate {

// For each tensor, the index of the first that is the same view of the same
// stored bytes, which is its own unless it is tied to an earlier one. Nothing
// is read, so equal copies are not tied. Nor are empty or unreadable tensors.
std::vector<size_t> FindTiedTensors(std::span<const Tensor> tensors);

// How often the model's graphs use each operator. Empty if it has no graph.
std::map<std::string, uint64_t> CountOperators(const Model& model);

// Whether a tensor's bytes have a checksum or an encoding that no read has gone
// through yet. If so, Check() can find damage that the model's report lacks.
bool HasUnverifiedPayloads(const Model& model);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_STRUCTURE_H_
