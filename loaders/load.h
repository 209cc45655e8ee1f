// The path of every file and member: read its first bytes, detect the format,
// open the container if it is one, run the format's loader, and follow the
// readings that other loaders would give the same bytes.
#ifndef TENSORGATE_LOADERS_LOAD_H_
#define TENSORGATE_LOADERS_LOAD_H_

#include <cstdint>

#include "absl/status/status.h"
#include "base/opened_file.h"
#include "loaders/format.h"
#include "loaders/load_context.h"
#include "validators/resolver.h"

namespace tensorgate {

// Loads the model whose own file is `file`: what Open() and Check() share.
LoadContext::Result Load(OpenedFile file, const Resolver& resolver,
                         const OpenOptions& options, const LoadMode& mode = {});

// The context for a model's own file.
ScanContext OutermostScan(const OpenOptions& options, Budget& budget,
                          Findings& findings);

// Null if it is of no known format, or cannot be read.
const Format* DetectFormatOf(const OpenedFile& file);

enum class FileRole : uint8_t { kModel, kShard };

// Identifies one file by its content, and runs that format's loader.
absl::Status LoadFile(LoadContext& context, const Input& input,
                      FileRole role = FileRole::kModel);

// Runs one format's loader, whatever detection would say, and no other reading.
// For a container, that is the loader of the format in it.
absl::Status LoadAs(const Format& format, LoadContext& context,
                    const Input& input, const Probe& probe);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_LOAD_H_
