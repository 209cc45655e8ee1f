// Each loader decides for itself what a file is, so a file can have more
// readings than the one that detection chose. `ok` must hold for all of them.
#ifndef TENSORGATE_LOADERS_READINGS_H_
#define TENSORGATE_LOADERS_READINGS_H_

#include "base/opened_file.h"
#include "base/scan_context.h"
#include "loaders/format.h"

namespace tensorgate {

// Reports what the loaders that would be handed `file` make of it, beyond what
// the loader of `content` has found. Without one, the name is not considered.
// `holds_no_model` is as in Outcome.
void FollowOtherReadings(const ScanContext& scan, const OpenedFile& file,
                         const Probe& probe, const Format* content,
                         bool holds_no_model = false);

// The readings come after a check has streamed a remote archive's payloads,
// which are not kept. This first reads what they will look for among those.
void KeepBytesForReadings(const Probe& probe);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_READINGS_H_
