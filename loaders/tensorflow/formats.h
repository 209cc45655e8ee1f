#ifndef TENSORGATE_LOADERS_TENSORFLOW_FORMATS_H_
#define TENSORGATE_LOADERS_TENSORFLOW_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kTensorFlowFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TENSORFLOW_FORMATS_H_
