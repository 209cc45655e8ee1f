#ifndef TENSORGATE_LOADERS_FLAX_FORMATS_H_
#define TENSORGATE_LOADERS_FLAX_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kFlaxFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_FLAX_FORMATS_H_
