#ifndef TENSORGATE_LOADERS_ONNX_ONNX_LOADER_H_
#define TENSORGATE_LOADERS_ONNX_ONNX_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kOnnxFormat;
// Recognized so that it is reported, and never read.
extern const Format kOnnxTextFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ONNX_ONNX_LOADER_H_
