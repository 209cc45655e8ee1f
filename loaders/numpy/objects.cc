#include "loaders/numpy/objects.h"

#include "objects/publish.h"
#include "objects/streams.h"

namespace tensorgate {

absl::Status LoadObjects(LoadContext& context, const Input& input,
                         std::string_view name, const Region& region,
                         const std::shared_ptr<const Source>& inflated) {
  torch::Checkpoint checkpoint(context.limits());
  if (inflated != nullptr)
    checkpoint.in_memory.emplace(region.source, inflated);
  torch::CheckpointReader reader(checkpoint, context.scan());
  const absl::StatusOr<torch::Ref> root = torch::ReadSave(reader, region);
  context.findings().Add(root.status());
  if (!root.ok()) return absl::OkStatus();
  checkpoint.root = *root;
  return torch::PublishBeneath(context.model(), input, checkpoint, name);
}

}  // namespace tensorgate
