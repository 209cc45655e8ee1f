#ifndef TENSORGATE_LOADERS_KERAS_FORMATS_H_
#define TENSORGATE_LOADERS_KERAS_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// The .keras archive, and the map of sharded weights.
extern const Format kKerasFormat;
extern const Format kKerasShardsFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_KERAS_FORMATS_H_
