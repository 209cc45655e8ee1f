// One call of the library on a remote place. While it runs, the functions of
// io/ that take a path turn here and never to the disk. So the checks are those
// of a local folder, and no name in a model can reach a local file.
#ifndef TENSORGATE_IO_REMOTE_REMOTE_CALL_H_
#define TENSORGATE_IO_REMOTE_REMOTE_CALL_H_

#include <sys/stat.h>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/opened_file.h"
#include "io/remote/remote_tree.h"
#include "tensorgate/transport.h"

namespace tensorgate {

// Any number of threads may use one.
class RemoteCall {
 public:
  explicit RemoteCall(RemoteTree& tree) : tree_(tree) {}

  void Run(absl::FunctionRef<void()> work);

  const RemoteListing& listing() const { return tree_.listing(); }

  // These take a path as reports show it, or a real path.
  absl::StatusOr<std::string> RealPath(std::string_view path) const;
  absl::StatusOr<OpenedFile> Open(const std::string& path);
  // A failure leaves its cause in errno.
  bool Stat(std::string_view path, struct stat& facts);
  std::vector<std::string> NamesIn(std::string_view folder) const;
  // Null unless the file has been listed or found.
  const RemoteFile* Listed(std::string_view path) const;

  // Runs `fetch` for the file at this path from the root down, and records its
  // failure. A check opens each file many times, so a file is not tried again,
  // and nor is any once a few have failed.
  absl::Status Attempt(const std::string& path,
                       absl::FunctionRef<absl::Status()> fetch);
  // By the path from the root down. For after Run().
  const std::map<std::string, absl::Status>& failures() const {
    return failures_;
  }

 private:
  // From the root down. Empty if the path lies outside.
  std::optional<std::string> Within(std::string_view path) const;
  absl::StatusOr<const RemoteTree::File*> Find(const std::string& path);

  RemoteTree& tree_;
  std::mutex mutex_;
  std::map<std::string, absl::Status> failures_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_IO_REMOTE_REMOTE_CALL_H_
