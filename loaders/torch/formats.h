#ifndef TENSORGATE_LOADERS_TORCH_FORMATS_H_
#define TENSORGATE_LOADERS_TORCH_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// Claims every ZIP archive, so other ZIP formats must come before it.
extern const Format kTorchZipFormat;
extern const Format kTorchTarFormat;
extern const Format kTorchLegacyFormat;
extern const Format kPickleFormat;

// torch.load tries any file that is not a ZIP as a TAR archive and then as a
// pickle. This does the same, unless the loader of `format`, which may be null,
// has done so already.
void CheckPolyglot(LoadContext& context, const Probe& probe,
                   const Format* format);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TORCH_FORMATS_H_
