#ifndef TENSORGATE_OBJECTS_STORED_FORMS_H_
#define TENSORGATE_OBJECTS_STORED_FORMS_H_

#include <memory>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "objects/checkpoint.h"
#include "objects/quantized_stream.h"
#include "tensorgate/tensor.h"
#include "tensorgate/torch.h"

namespace tensorgate::objects {

// How a checkpoint's valid sparse and quantized tensors are stored, by their
// outermost calls. The model has only their dense forms.
struct StoredForms {
  struct Quantized {
    std::string_view dtype;
    Tensor integers;
    std::shared_ptr<const QuantizedForm> form;
  };

  absl::flat_hash_map<Ref, TorchTensor::Sparse> sparse;
  absl::flat_hash_map<Ref, Quantized> quantized;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_STORED_FORMS_H_
