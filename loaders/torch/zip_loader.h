#ifndef TENSORGATE_LOADERS_TORCH_ZIP_LOADER_H_
#define TENSORGATE_LOADERS_TORCH_ZIP_LOADER_H_

#include "absl/status/status.h"
#include "containers/container.h"
#include "loaders/load_context.h"

namespace tensorgate::torch {

// Loads what torch.save, torch.jit.save and torch.export.save write. PyTorch's
// other archives are scanned for pickles, and then fail.
absl::Status LoadZip(LoadContext& context, const Input& input,
                     Container& members);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_ZIP_LOADER_H_
