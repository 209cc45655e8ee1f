// What a caller supplies to have files read from anywhere; see remote.h.
#ifndef TENSORGATE_TRANSPORT_H_
#define TENSORGATE_TRANSPORT_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

struct RemoteFile {
  // From the root down, with slashes. It is not trusted.
  std::string path;
  uint64_t size = 0;
  // In hex, if they are known. A full check holds the file to them.
  std::string sha256;
  std::string git_hash;
};

struct RemoteListing {
  // What reports put before the files' paths, such as "hf://owner/name". No
  // model can name a file outside it.
  std::string root;
  // The file or folder that is meant, from the root down. Empty for the root.
  std::string start;
  // The commit that the listing and all reads are pinned to, if there is one.
  std::string revision;
  std::vector<RemoteFile> files;
  // If not, `start` must be a listed file, and Find() gives those beside it.
  bool is_complete = true;
  // Reads are cheap and the bytes cannot change, so nothing is kept, read ahead
  // or left out.
  bool is_local = false;
};

// Many threads call it at once. It does its own retrying, and must give up in
// the end. The message of a failure becomes that of a `fetch-failed` finding.
class Transport {
 public:
  virtual ~Transport() = default;

  // Called once, before the others.
  virtual absl::StatusOr<RemoteListing> List() = 0;

  // For a path that a model names and an incomplete listing lacks. NotFound
  // means that there is certainly no such file.
  virtual absl::StatusOr<RemoteFile> Find(const std::string& /*path*/) {
    return absl::NotFoundError("it is not listed");
  }

  // Fills `out`, which is not empty and lies within the listed size. Aborted
  // means that the file has changed, and Unimplemented that only all of it can
  // be read.
  virtual absl::Status Read(const std::string& path, uint64_t offset,
                            MutableByteSpan out) = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_TRANSPORT_H_
