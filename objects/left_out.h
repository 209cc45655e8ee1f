// Accounts for every array of a checkpoint that is not among its listed
// tensors.
//
// One outside a module's state_dict() gets a note, and one outside the subtree
// that a key selected gets nothing. Any other is `unnamed-array`, since a
// conversion or a comparison would lose it.
#ifndef TENSORGATE_OBJECTS_LEFT_OUT_H_
#define TENSORGATE_OBJECTS_LEFT_OUT_H_

#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "model/builder.h"
#include "objects/checkpoint.h"
#include "objects/tensor_maker.h"

namespace tensorgate::objects {

class LeftOutArrays {
 public:
  LeftOutArrays(ModelBuilder& model, const Checkpoint& checkpoint,
                TensorMaker& maker)
      : model_(model), checkpoint_(checkpoint), maker_(maker) {}

  // An array in a foreign form, which the walk met where a tensor would have
  // been listed. Its fields are listed if they can be.
  absl::Status AddForeign(std::string_view name, Ref ref);

  // A tensor or a foreign array that a module holds besides its state.
  absl::Status AddOutsideState(std::string_view name, Ref ref);

  // Once the walk is done: validates and reports whatever it did not meet.
  absl::Status AddTheRest();

 private:
  // Whether `ref` is a foreign array whose data has not been reported yet.
  bool TakeForeign(Ref ref);

  ModelBuilder& model_;
  const Checkpoint& checkpoint_;
  TensorMaker& maker_;
  absl::flat_hash_set<Ref> reported_data_;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_LEFT_OUT_H_
