// A container is a ZIP archive, a TAR archive or a compressed stream, seen as a
// list of members. It is opened once, before the format in it is detected, and
// applies the policy for names, duplicates and checksums for every format.
#ifndef TENSORGATE_CONTAINERS_CONTAINER_H_
#define TENSORGATE_CONTAINERS_CONTAINER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/opened_file.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

class TarArchive;
class ZipArchive;

enum class ZipNames : uint8_t {
  // As in Python: a Unicode Path field is a name too.
  kExact,
  // As in PyTorch: only raw names are found, and ASCII case does not count.
  kIgnoreCase,
};

// An open member, which a loader reads as it would a file.
struct Member {
  OpenedFile file;
  // Empty for the content of a compressed stream.
  std::string name;
  // Where it starts in the container, unless it was unpacked.
  std::optional<uint64_t> offset;
  // A fault that unpacking met. The bytes before it can still be scanned.
  absl::Status damage;
};

// Refers to all that it was opened with, and serves one loader while that runs.
class Container {
 public:
  virtual ~Container() = default;

  // "zip", "tar", or the codec's name.
  virtual std::string_view kind() const = 0;
  // Applies the policy for names and duplicates, if that depends on the format.
  // Call it once, after detection and before all but size() and PathOf().
  virtual absl::Status CheckNames(ZipNames /*names*/) {
    return absl::OkStatus();
  }

  virtual size_t size() const = 0;
  // The path that a member would be unpacked to. Empty for a folder.
  virtual std::string PathOf(size_t index) const = 0;
  // Whether a reader that asks for this name gets a member.
  virtual bool Has(std::string_view name) const = 0;

  // `whole` is the file that the container was opened on.
  absl::StatusOr<Member> OpenMember(const OpenedFile& whole, size_t index);

  // Compares a member with its checksum, unless that has been done.
  virtual absl::Status VerifyMember(size_t /*index*/, unsigned /*threads*/) {
    return absl::OkStatus();
  }
  // Leaves that to the next read of a member that has been opened, if it is a
  // large one. Returns whether it did.
  virtual bool VerifyAtFirstRead(size_t /*index*/, unsigned /*threads*/) {
    return false;
  }
  // Verifies all the rest, with faults as findings.
  virtual void VerifyRest(unsigned /*threads*/) {}

  // For the formats that are defined on one kind of archive. Null for another.
  virtual ZipArchive* zip() { return nullptr; }
  virtual const TarArchive* tar() const { return nullptr; }

 private:
  // Sets all but the file's paths and offset.
  virtual absl::StatusOr<Member> OpenData(
      const std::shared_ptr<const Source>& whole, size_t index) = 0;
};

// Whether torch.load or np.load would open these bytes as an archive.
bool StartsLikeArchive(ByteSpan head);

// A path without its empty and "." steps, and with slashes for backslashes.
std::string PlainPath(std::string_view path);

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_CONTAINER_H_
