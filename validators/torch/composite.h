// Checks tensors that are made of several dense ones. PyTorch trusts their
// indices, so one that is out of bounds reads or writes other memory.
#ifndef TENSORGATE_VALIDATORS_TORCH_COMPOSITE_H_
#define TENSORGATE_VALIDATORS_TORCH_COMPOSITE_H_

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/layout.h"

namespace tensorgate::torch {

using IndexConsumer = absl::FunctionRef<absl::Status(int64_t)>;

// A dense part whose view has been validated.
struct IndexPart {
  const Layout& layout;
  // Passes each element, in row-major order.
  absl::FunctionRef<absl::Status(IndexConsumer)> read;
};

absl::Status CheckIndex(int64_t index, uint64_t extent);

// Takes compressed indices in turn. Each batch has `length` of them, which rise
// from zero to the number of entries.
class PointerChecker {
 public:
  PointerChecker(uint64_t length, uint64_t entries)
      : length_(length), entries_(entries) {}

  absl::Status Take(int64_t pointer);

 private:
  uint64_t length_;
  uint64_t entries_;
  uint64_t place_ = 0;
  uint64_t previous_ = 0;
};

absl::Status CheckCoo(const Shape& shape, const IndexPart& indices,
                      const Shape& values);

// CSR, CSC, BSR or BSC.
struct Compression {
  bool by_column = false;
  bool blocked = false;
};

absl::Status CheckCompressed(const Shape& shape, Compression compression,
                             const IndexPart& compressed,
                             const IndexPart& plain, const Shape& values);

// Each of a nested tensor's members is a view of one buffer. `sizes` and
// `strides` have a row for each of the `offsets`.
absl::Status CheckNested(uint64_t buffer_elements,
                         std::span<const int64_t> sizes,
                         std::span<const int64_t> strides,
                         std::span<const int64_t> offsets);

// A jagged tensor's members are runs along the axis before `ragged_axis` of its
// `values`. Without `lengths`, each ends where the next starts.
absl::Status CheckJagged(std::span<const uint64_t> values, uint64_t ragged_axis,
                         std::span<const int64_t> offsets,
                         std::span<const int64_t> lengths);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_VALIDATORS_TORCH_COMPOSITE_H_
