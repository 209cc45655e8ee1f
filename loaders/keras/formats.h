#ifndef TENSORGATE_LOADERS_KERAS_FORMATS_H_
#define TENSORGATE_LOADERS_KERAS_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kKerasFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_KERAS_FORMATS_H_
