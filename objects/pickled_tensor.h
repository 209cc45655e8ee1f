// What a checkpoint says about one tensor, in whichever form it was pickled.
#ifndef TENSORGATE_OBJECTS_PICKLED_TENSOR_H_
#define TENSORGATE_OBJECTS_PICKLED_TENSOR_H_

#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "base/layout.h"
#include "objects/checkpoint.h"
#include "tensorgate/torch.h"

namespace tensorgate::objects {

struct PickledTensor {
  enum class Form : uint8_t {
    kDense,
    kSparse,
    kNested,
    kQuantized,
    kMeta,
    kWrapperSubclass
  };

  Form form = Form::kDense;
  TorchTensor::Origin origin = TorchTensor::Origin::kTensor;
  bool requires_grad = false;
  // Null for a NumPy array, and where the parts decide.
  const pickle::ElementType* element = nullptr;
  // In elements of `element`, with an offset from the start of `view`.
  Geometry geometry;
  // The data of a torch tensor, or else the bytes of a NumPy array.
  std::optional<StorageView> view;
  std::optional<Ref> bytes;
  DType dtype = DType::kUnknown;
  bool big_endian = false;
  bool negated = false;
  bool conjugated = false;
  // The type that torch.load would convert it to, if that is another.
  const pickle::ElementType* converted_to = nullptr;
  // The arguments of the innermost call, which name a composite's parts.
  std::span<const Ref> arguments;
  // The calls or the persistent id that make it, outermost first.
  absl::InlinedVector<Ref, 4> layers;
};

// `ref` passes IsTensor(). After a failure `pickled` has what was understood.
absl::Status ReadPickledTensor(const Checkpoint& checkpoint, Ref ref,
                               const Budget& budget, PickledTensor& pickled);

// A tuple of sizes, or a torch.Size.
absl::Status ReadShape(const Checkpoint& checkpoint, Ref ref,
                       std::string_view what, const Budget& budget, Shape& out);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_PICKLED_TENSOR_H_
