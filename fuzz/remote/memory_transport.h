// Serves files from memory, and remembers what it was asked for.
#ifndef TENSORGATE_FUZZ_REMOTE_MEMORY_TRANSPORT_H_
#define TENSORGATE_FUZZ_REMOTE_MEMORY_TRANSPORT_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "fuzz/oracle.h"
#include "tensorgate/transport.h"

namespace tensorgate::fuzz {

class MemoryTransport final : public Transport {
 public:
  struct Request {
    std::string path;
    uint64_t offset = 0;
    // Zero for Find().
    uint64_t length = 0;
  };

  // Lists all the files under "mem://place".
  explicit MemoryTransport(std::map<std::string, std::string> contents)
      : files(std::move(contents)) {
    for (const auto& [path, bytes] : files)
      listing.files.push_back({path, bytes.size()});
  }

  // Lists only this one, and leaves the rest to Find().
  void StartAt(const std::string& path) {
    listing.start = path;
    listing.files = {{path, files.at(path).size()}};
    listing.is_complete = false;
  }

  absl::StatusOr<RemoteListing> List() override { return listing; }

  absl::StatusOr<RemoteFile> Find(const std::string& path) override {
    const std::scoped_lock lock(mutex_);
    if (absl::Status status = Receive({path}); !status.ok()) return status;
    if (!files.contains(path)) return absl::NotFoundError("404");
    return RemoteFile{path, files.at(path).size()};
  }

  absl::Status Read(const std::string& path, uint64_t offset,
                    MutableByteSpan out) override {
    const std::scoped_lock lock(mutex_);
    if (absl::Status status = Receive({path, offset, out.size()}); !status.ok())
      return status;
    FUZZ_CHECK(files.contains(path) && !out.empty() &&
               offset + out.size() <= files.at(path).size());
    std::copy_n(AsBytes(files.at(path)).data() + offset, out.size(),
                out.data());
    return absl::OkStatus();
  }

  // Whether any byte was asked for twice.
  bool HasRepeats() const {
    std::vector<Request> sorted = requests;
    std::erase_if(sorted, [](const Request& each) { return each.length == 0; });
    std::ranges::sort(sorted, {}, [](const Request& each) {
      return std::pair(each.path, each.offset);
    });
    return std::ranges::adjacent_find(
               sorted, [](const Request& a, const Request& b) {
                 return a.path == b.path && a.offset + a.length > b.offset;
               }) != sorted.end();
  }

  std::map<std::string, std::string> files;
  RemoteListing listing{.root = "mem://place"};
  std::vector<Request> requests;
  // May change the files, or fail the request.
  std::function<absl::Status(const Request&)> before;

 private:
  absl::Status Receive(const Request& request) {
    requests.push_back(request);
    return before ? before(request) : absl::OkStatus();
  }

  std::mutex mutex_;
};

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_REMOTE_MEMORY_TRANSPORT_H_
