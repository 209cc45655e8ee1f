// The files of a remote place, as a tree without links. Paths here go from its
// root down, and the root's own is empty.
#ifndef TENSORGATE_IO_REMOTE_REMOTE_TREE_H_
#define TENSORGATE_IO_REMOTE_REMOTE_TREE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/source.h"
#include "io/remote/fetcher.h"
#include "tensorgate/transport.h"

namespace tensorgate {

// Any number of threads may use one.
class RemoteTree {
 public:
  struct File {
    RemoteFile listed;
    std::shared_ptr<const Source> source;
  };

  // `listing` has passed validators/listing.h.
  RemoteTree(std::shared_ptr<Fetcher> fetcher, RemoteListing listing);

  // All but its files.
  const RemoteListing& listing() const { return listing_; }
  uint64_t bytes_listed();

  bool IsFolder(std::string_view path);
  std::vector<std::string> NamesIn(std::string_view folder);

  // Null if there is certainly no such file. The result lasts as long as the
  // tree.
  absl::StatusOr<const File*> Find(const std::string& path);
  // The same without asking the transport.
  const File* FindKnown(std::string_view path);
  bool MayBeUnlisted(std::string_view path);

 private:
  const File& Add(RemoteFile file);

  const std::shared_ptr<Fetcher> fetcher_;
  RemoteListing listing_;
  std::mutex mutex_;
  std::map<std::string, File, std::less<>> files_;
  std::set<std::string, std::less<>> absent_;
  uint64_t bytes_listed_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_IO_REMOTE_REMOTE_TREE_H_
