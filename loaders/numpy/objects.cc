#include "loaders/numpy/objects.h"

#include "objects/publish.h"
#include "objects/streams.h"

namespace tensorgate {

absl::Status LoadObjects(LoadContext& context, const Input& input,
                         std::string_view name, const torch::Region& region,
                         const std::shared_ptr<const Source>& inflated) {
  torch::Checkpoint checkpoint(context.limits());
  if (inflated != nullptr)
    checkpoint.in_memory.emplace(region.source, inflated);
  torch::CheckpointReader reader(checkpoint, PickleEnvironment(context));
  const absl::StatusOr<torch::Ref> root = torch::ReadSave(reader, region);
  if (!context.findings().Add(root.status())) return absl::OkStatus();
  checkpoint.root = *root;
  return torch::PublishBeneath(context, input, checkpoint, name);
}

}  // namespace tensorgate
