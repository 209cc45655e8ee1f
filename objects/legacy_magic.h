// torch.load knows the legacy format by the value of the file's first pickle,
// which can be spelled in any number of ways.
#ifndef TENSORGATE_OBJECTS_LEGACY_MAGIC_H_
#define TENSORGATE_OBJECTS_LEGACY_MAGIC_H_

#include "objects/checkpoint.h"

namespace tensorgate::objects {

bool IsLegacyMagic(const pickle::Graph& graph, Ref value);

// Whether a value that is no plain integer could compare equal to it, as a
// NumPy scalar or an array of one element can.
bool MayEqualLegacyMagic(const Checkpoint& checkpoint, Ref value);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_LEGACY_MAGIC_H_
