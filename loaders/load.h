#ifndef TENSORGATE_LOADERS_LOAD_H_
#define TENSORGATE_LOADERS_LOAD_H_

#include "absl/status/status.h"
#include "base/opened_file.h"
#include "loaders/load_context.h"
#include "validators/resolver.h"

namespace tensorgate {

// Loads the model whose own file is `file`: what Open() and Check() share.
LoadContext::Result Load(OpenedFile file, const Resolver& resolver,
                         const OpenOptions& options, const LoadMode& mode = {});

enum class Role { kModel, kShard };

// Identifies one file by its content, and runs that format's loader.
absl::Status LoadFile(LoadContext& context, const Input& input, Role role);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_LOAD_H_
