#ifndef TENSORGATE_LOADERS_TFLITE_FORMATS_H_
#define TENSORGATE_LOADERS_TFLITE_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kTfLiteFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TFLITE_FORMATS_H_
