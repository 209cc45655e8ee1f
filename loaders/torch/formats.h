#ifndef TENSORGATE_LOADERS_TORCH_FORMATS_H_
#define TENSORGATE_LOADERS_TORCH_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// Claims every ZIP archive, so other ZIP formats must come before it.
extern const Format kTorchZipFormat;
extern const Format kTorchTarFormat;
extern const Format kTorchLegacyFormat;
extern const Format kPickleFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TORCH_FORMATS_H_
