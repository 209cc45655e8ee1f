// Checkpoints that are a run of pickles: the legacy format and bare pickles.
#ifndef TENSORGATE_OBJECTS_STREAMS_H_
#define TENSORGATE_OBJECTS_STREAMS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "objects/checkpoint_reader.h"

namespace tensorgate::objects {

// Whether `value` is the legacy format's magic number. torch.load compares the
// first pickle's value, so no fixed bytes identify that format.
bool IsLegacyMagic(const pickle::Graph& graph, Ref value);

struct FirstSave {
  bool is_legacy = false;
  uint64_t end = 0;
};

// Whatever torch.load would make of the region: a legacy checkpoint, or else
// its first pickle. All that follows is scanned, and so is an archive. `first`
// is given for a whole file, which may also be joblib's.
absl::StatusOr<Ref> ReadSave(CheckpointReader& reader, const Region& region,
                             FirstSave* first = nullptr);

// Scans what `pickles` has left of the region. If nothing was expected there,
// that is a warning too.
void ScanRest(CheckpointReader& reader, pickle::Reader& pickles,
              const Region& region, bool expected_end);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_STREAMS_H_
