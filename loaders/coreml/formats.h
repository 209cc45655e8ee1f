#ifndef TENSORGATE_LOADERS_COREML_FORMATS_H_
#define TENSORGATE_LOADERS_COREML_FORMATS_H_

#include <string_view>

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

// Whether this is a weight file from which no loader gets anything as a TAR
// archive, even if its first block has a right checksum.
bool IsWeightFileAndNoTar(ByteSpan head, std::string_view path);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_COREML_FORMATS_H_
