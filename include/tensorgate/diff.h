#ifndef TENSORGATE_DIFF_H_
#define TENSORGATE_DIFF_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/check.h"
#include "tensorgate/model.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

struct DiffOptions {
  // Without it, equal tensors have the same dtype and bytes. With it, their
  // values lie at most this far apart, whatever the dtypes; NaN equals NaN.
  std::optional<double> atol;
  // Zero chooses by the machine.
  unsigned threads = 0;
  ByteProgress progress;
  const std::atomic<bool>* cancel = nullptr;
};

// The tensors of one name, where they are not identical.
struct TensorDiff {
  std::string name;
  // Empty for the model that lacks the name.
  std::optional<Tensor> a;
  std::optional<Tensor> b;
  // Whether they are equal within `atol`.
  bool tolerated = false;
  // Set if values were compared, which takes equal shapes. Infinite where only
  // one side is NaN.
  std::optional<double> max_abs_difference;
  // How many lie further apart than `atol`, or than zero without it.
  uint64_t differing_elements = 0;
  // Why the values could not be read.
  absl::Status error;
};

struct DiffReport {
  // In the first model's order, then the names that only the second has.
  std::vector<TensorDiff> tensors;
  uint64_t identical_count = 0;
  // Set if a model holds an array that it does not list, and which so was not
  // compared (the rule `unnamed-array`).
  absl::Status uncompared;

  // Whether every array was compared, and is identical or tolerated.
  bool equal() const;
};

// Compares tensors by name, in bounded memory, and verifies their checksums.
// Metadata is not compared. Fails only if cancelled, or for a negative `atol`.
absl::StatusOr<DiffReport> Diff(const Model& a, const Model& b,
                                const DiffOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_DIFF_H_
