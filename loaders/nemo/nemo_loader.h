#ifndef TENSORGATE_LOADERS_NEMO_NEMO_LOADER_H_
#define TENSORGATE_LOADERS_NEMO_NEMO_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kNemoFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NEMO_NEMO_LOADER_H_
