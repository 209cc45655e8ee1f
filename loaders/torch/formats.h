#ifndef TENSORGATE_LOADERS_TORCH_FORMATS_H_
#define TENSORGATE_LOADERS_TORCH_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// Matches a ZIP archive that one of PyTorch's loaders might accept.
extern const Format kTorchZipFormat;
extern const Format kTorchTarFormat;
extern const Format kTorchLegacyFormat;
extern const Format kPickleFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TORCH_FORMATS_H_
