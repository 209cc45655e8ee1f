#ifndef TENSORGATE_IO_PATH_CACHE_H_
#define TENSORGATE_IO_PATH_CACHE_H_

#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/shared_map.h"
#include "base/source.h"

namespace tensorgate {

inline constexpr size_t kMostLinks = 40;  // As in Linux.

// The part of the file system that one call has seen, as a tree of names. Any
// number of threads may use one.
class PathCache {
 public:
  struct Resolved {
    std::string real_path;
    // Of the targets of all the links on the way.
    size_t link_bytes = 0;
  };

  // `path` is absolute.
  absl::StatusOr<Resolved> Resolve(std::string_view path);

  // What real_path.cc has worked out, by location and by real path.
  std::optional<std::string> NextLocation(const std::string& link);
  void SetNextLocation(const std::string& link, const std::string& next);
  std::optional<FileStamp::Identity> Folder(std::string_view real_path);
  void SetFolder(std::string_view real_path, FileStamp::Identity identity);

 private:
  struct Node;

  // Where a walk has got to, and what that took.
  struct Walk {
    Node* node;
    // The steps below `node` that do not exist, each after a slash.
    std::string missing;
    size_t links = 0;
    size_t link_bytes = 0;
  };

  struct Node {
    Node* parent = nullptr;
    std::string name;
    size_t path_length = 0;
    // For a link: its target, and then the walk along it or why that fails.
    std::string target;
    std::optional<Walk> followed;
    int error = 0;
    // It is known to take more links than this.
    size_t too_few_links = 0;
  };

  // These return an errno, or zero.
  int Advance(Walk& walk, std::string_view path, size_t most_links);
  int Follow(Walk& walk, Node& link, size_t most_links);

  // Null if there is none.
  Node* Child(Node& folder, std::string_view name);
  static std::string PathOf(const Node& node);

  std::mutex mutex_;
  Node root_;
  std::deque<Node> nodes_;
  SharedMap<std::pair<const Node*, std::string_view>, Node*> children_;
  SharedMap<std::string, std::string> next_locations_;
  SharedMap<std::string, FileStamp::Identity> folders_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_IO_PATH_CACHE_H_
