#ifndef TENSORGATE_LOADERS_COREML_FORMATS_H_
#define TENSORGATE_LOADERS_COREML_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kCoreMlFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_COREML_FORMATS_H_
