// Loads every span that a checkpoint's metadata lists, file by file.
#ifndef TENSORGATE_LOADERS_DISTRIBUTED_DATA_FILES_H_
#define TENSORGATE_LOADERS_DISTRIBUTED_DATA_FILES_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "loaders/distributed/span.h"
#include "loaders/load_context.h"

namespace tensorgate::distributed {

// Is called for each span that lies within its file and overlaps no other.
using SpanLoader =
    absl::FunctionRef<absl::Status(const Input& file, const Span& span)>;

// Opens the files, scans the bytes that are in no span, and follows what other
// loaders would make of each file. A fault goes to LoadContext::Fail(), and the
// other spans are still loaded. Returns whether there was none.
bool LoadDataFiles(LoadContext& context, std::span<const Span> spans,
                   SpanLoader load);

}  // namespace tensorgate::distributed

#endif  // TENSORGATE_LOADERS_DISTRIBUTED_DATA_FILES_H_
