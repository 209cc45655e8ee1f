#include "loaders/numpy/objects.h"

#include "base/record_reader.h"
#include "objects/publish.h"
#include "objects/streams.h"
#include "objects/trial.h"
#include "parsers/npy/header.h"

namespace tensorgate {

absl::Status LoadObjects(LoadContext& context, const Input& input,
                         std::string_view name, const Region& region,
                         const std::shared_ptr<const Source>& inflated) {
  objects::Checkpoint checkpoint(context.limits());
  if (inflated != nullptr)
    checkpoint.in_memory.emplace(region.source, inflated);
  objects::CheckpointReader reader(checkpoint, context.scan());
  const absl::StatusOr<objects::Ref> root = objects::ReadSave(reader, region);
  context.findings().Add(root.status());
  if (!root.ok()) return absl::OkStatus();
  checkpoint.root = *root;
  return objects::PublishBeneath(context.model(), input, checkpoint, name);
}

void TryDataAsPickle(const ScanContext& scan, Region array) {
  RecordReader records(*array.source, array.begin, array.end, scan.budget);
  const absl::StatusOr<uint64_t> length = records.Next(ParseNpyPrefix);
  absl::Status status = array.origin.Locate(length.status());
  if (status.ok()) {
    array.begin = records.offset() + *length;
    status = objects::TryAsPickle(scan, array).status();
  }
  objects::ReportUnscanned(status, scan.findings);
}

}  // namespace tensorgate
