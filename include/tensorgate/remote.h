// Opens and checks files that a Transport fetches, with the same validation,
// containment and limits as on disk.
//
// What is read to judge a file is kept, and never fetched again. A payload is
// not kept; if it is read twice, it must have the same SHA-256 both times.
#ifndef TENSORGATE_REMOTE_H_
#define TENSORGATE_REMOTE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/admit.h"
#include "tensorgate/check.h"
#include "tensorgate/model.h"
#include "tensorgate/report.h"
#include "tensorgate/transport.h"

namespace tensorgate {

struct RemoteOptions {
  // What is kept stays in memory up to the first size, and then goes to a
  // nameless temporary file up to the second. The rest is treated as a payload.
  uint64_t max_kept_bytes = uint64_t{64} << 20;
  uint64_t max_scratch_bytes = uint64_t{16} << 30;
  // The files and folders of the listing.
  uint64_t max_entries = 500'000;
};

class RemoteState;

// One file or folder, as it was when it was first listed. Copies share it, a
// model keeps it alive, and many threads may use it at once.
class Remote {
 public:
  // `name` stands for it in a report if it cannot be listed. Nothing is fetched
  // yet, but the temporary file is made, so that a sandbox may follow.
  Remote(std::string name, std::shared_ptr<Transport> transport,
         const RemoteOptions& options = {});

  // The totals so far.
  RemoteReport report() const;

  // For the library's own use.
  RemoteState& state() const { return *state_; }

 private:
  std::shared_ptr<RemoteState> state_;
};

// The tensors are fetched when they are read.
absl::StatusOr<Model> Open(const Remote& remote,
                           const OpenOptions& options = {});

// Unless it is `quick`, this streams each file once, reports its SHA-256, and
// holds it to the listing's digests.
Report Check(const Remote& remote, const CheckOptions& options = {});

// The paths on disk, and then each of the remotes.
Report CheckAll(std::span<const std::string> paths,
                std::span<const Remote> remotes,
                const CheckOptions& options = {});

// The lock is a file on disk. It serves for the remote and for its downloads.
absl::StatusOr<Admission> LockFolder(const Remote& folder,
                                     const std::string& lock_path,
                                     const std::vector<Waiver>& waivers = {},
                                     const AdmitOptions& options = {});
absl::StatusOr<Admission> VerifyLock(const Remote& folder,
                                     const std::string& lock_path,
                                     const AdmitOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_REMOTE_H_
