#ifndef TENSORGATE_LOADERS_TORCH_EXPORT_LOADER_H_
#define TENSORGATE_LOADERS_TORCH_EXPORT_LOADER_H_

#include <string_view>

#include "absl/status/status.h"
#include "containers/zip_archive.h"
#include "loaders/load_context.h"

namespace tensorgate::torch {

// Loads what torch.export.save writes. `root` is its folder, with the slash.
absl::Status LoadExport(LoadContext& context, const Input& input,
                        ZipArchive& archive, std::string_view root);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_EXPORT_LOADER_H_
