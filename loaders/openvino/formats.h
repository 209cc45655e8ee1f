#ifndef TENSORGATE_LOADERS_OPENVINO_FORMATS_H_
#define TENSORGATE_LOADERS_OPENVINO_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kOpenVinoFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_OPENVINO_FORMATS_H_
