#ifndef TENSORGATE_VALIDATORS_DISTRIBUTED_WHOLE_FILE_H_
#define TENSORGATE_VALIDATORS_DISTRIBUTED_WHOLE_FILE_H_

#include "absl/status/status.h"
#include "base/source.h"

namespace tensorgate::distributed {

// For a file of several saves that starts like a ZIP archive. Fails with
// `other-reading` if torch.load, handed all of it, could find a pickle that is
// not one of theirs. `is_plain` says that each of its bytes belongs to a member
// or a record of a ZIP archive that has been checked.
absl::Status ValidateAsOneArchive(const Source& file, bool is_plain);

}  // namespace tensorgate::distributed

#endif  // TENSORGATE_VALIDATORS_DISTRIBUTED_WHOLE_FILE_H_
