#ifndef TENSORGATE_CHECK_REMOTE_STATE_H_
#define TENSORGATE_CHECK_REMOTE_STATE_H_

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/findings.h"
#include "io/remote/fetcher.h"
#include "io/remote/remote_call.h"
#include "io/remote/remote_tree.h"
#include "tensorgate/remote.h"

namespace tensorgate {

// What stands behind a Remote. Any number of threads may use one.
class RemoteState {
 public:
  RemoteState(std::string name, std::shared_ptr<Transport> transport,
              const RemoteOptions& options);

  RemoteReport report();

  absl::StatusOr<Model> Open(const OpenOptions& options);

  // Runs `check`, in which `path` is the remote file or folder, and which must
  // fill `report`. Then adds all that went wrong in listing and fetching, so
  // that a check which overlooked a failure cannot pass.
  void Check(Report& report,
             absl::FunctionRef<void(const std::string& path)> check);

 private:
  // Lists the place, unless that has succeeded before.
  absl::Status List();
  std::string PathOf(std::string_view from_root) const;

  const std::string name_;
  const uint64_t max_entries_;
  const std::shared_ptr<Fetcher> fetcher_;
  std::mutex mutex_;
  // These two do not change once there is a tree.
  std::optional<RemoteTree> tree_;
  Findings listing_findings_;
};

// The threads for a remote place mostly wait, so the processors do not matter.
// Each may hold 32 MiB that it has read ahead.
OpenOptions ForRemote(OpenOptions options);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_REMOTE_STATE_H_
