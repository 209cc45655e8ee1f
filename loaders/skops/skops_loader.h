#ifndef TENSORGATE_LOADERS_SKOPS_SKOPS_LOADER_H_
#define TENSORGATE_LOADERS_SKOPS_SKOPS_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kSkopsFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_SKOPS_SKOPS_LOADER_H_
