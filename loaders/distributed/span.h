// One torch.save within a .distcp file.
#ifndef TENSORGATE_LOADERS_DISTRIBUTED_SPAN_H_
#define TENSORGATE_LOADERS_DISTRIBUTED_SPAN_H_

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "loaders/load_context.h"
#include "objects/distributed_metadata.h"

namespace tensorgate::distributed {

using Span = objects::DistributedMetadata::Span;

// Loads a span that lies within `file` as a model of its own, with the verdict
// that it would get as a file. Fails if its transforms cannot be undone.
absl::StatusOr<LoadContext::Result> LoadSpan(const LoadContext& context,
                                             const Input& file,
                                             const Span& span);

// A finding about a span alone, as one about its file.
Finding InSpan(Finding finding, const Span& span);

// Gives the model its own storage for one that was found in a span, so that the
// span's model need not be kept. `inner` has no decoder.
absl::StatusOr<Storage*> AddSpanStorage(ModelBuilder& model, const Input& file,
                                        const Span& span, const Storage& inner);

}  // namespace tensorgate::distributed

#endif  // TENSORGATE_LOADERS_DISTRIBUTED_SPAN_H_
