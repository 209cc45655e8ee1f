// Each loader decides for itself what a file is, so a file can have more
// readings than the one that detection chose. `ok` must hold for all of them.
#ifndef TENSORGATE_LOADERS_READINGS_H_
#define TENSORGATE_LOADERS_READINGS_H_

#include "base/findings.h"
#include "base/opened_file.h"
#include "loaders/format.h"
#include "tensorgate/options.h"

namespace tensorgate {

// Reports what the loaders that would be handed `file` make of it, beyond what
// the loader of `content` has found. Without one, the name is not considered.
void FollowOtherReadings(const OpenedFile& file, const Probe& probe,
                         const Format* content, const OpenOptions& options,
                         Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_READINGS_H_
