// Recognizes arrays that are pickled in a form which is not read as a tensor,
// so that they are reported and not lost.
#ifndef TENSORGATE_OBJECTS_FOREIGN_ARRAYS_H_
#define TENSORGATE_OBJECTS_FOREIGN_ARRAYS_H_

#include <optional>

#include "objects/checkpoint.h"

namespace tensorgate::objects {

// False if nothing that the pickles import could make such an array. It spares
// ordinary checkpoints the search.
bool MayHaveForeignArrays(const Checkpoint& checkpoint);

// If `ref` is such an array, the bytes or the list that holds its elements.
std::optional<Ref> ForeignArrayData(const Checkpoint& checkpoint, Ref ref);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_FOREIGN_ARRAYS_H_
