#ifndef TENSORGATE_LOADERS_COREML_FORMATS_H_
#define TENSORGATE_LOADERS_COREML_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// A .mlmodel file.
extern const Format kCoreMlFormat;
// The Manifest.json of a .mlpackage folder.
extern const Format kCoreMlPackageFormat;
// An ML program's weight file, which means nothing without its model.
extern const Format kCoreMlWeightsFormat;
// The files of a .mlmodelc folder, which are not read.
extern const Format kCoreMlCompiledFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_COREML_FORMATS_H_
