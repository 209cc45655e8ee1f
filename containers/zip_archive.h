#ifndef TENSORGATE_CONTAINERS_ZIP_ARCHIVE_H_
#define TENSORGATE_CONTAINERS_ZIP_ARCHIVE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/huge_pages.h"
#include "base/source.h"
#include "parsers/zip/directory.h"

namespace tensorgate {

enum class ZipNames : uint8_t {
  // As in Python: a Unicode Path field is a name too.
  kExact,
  // As in PyTorch: only raw names are found, and ASCII case does not count.
  kIgnoreCase,
};

// What a wrong CRC of a member means for the model.
enum class ZipRole : uint8_t {
  kMetadata,  // It cannot be read.
  kExtra,     // It is invalid, and its tensors can be read.
};

// An open ZIP archive. It refers to all that Open() was given, and serves one
// loader while that runs.
class ZipArchive {
 public:
  // Fails if the members cannot be listed, or would inflate past the expansion
  // limit. Other faults go to `findings` and leave the archive usable, so that
  // a damaged file's pickles are still scanned. Names point into `arena`.
  static absl::StatusOr<ZipArchive> Open(const Source& source, ZipNames names,
                                         Arena& arena, Budget& budget,
                                         Findings& findings);

  // In the directory's order, folders included.
  std::span<const ZipMember> members() const { return members_; }
  size_t IndexOf(const ZipMember& member) const {
    return static_cast<size_t>(&member - members_.data());
  }

  // Whether backslashes, which some Windows tools write, became slashes.
  bool has_windows_names() const { return has_windows_names_; }

  // The first member of that name, or null.
  const ZipMember* Find(std::string_view name) const;

  // If every member that `counts` has CRC 0, notes that the archive was saved
  // without checksums, and takes any CRC of 0 as none. Call it before reading.
  void DetectMissingCrcs(absl::FunctionRef<bool(const ZipMember&)> counts);

  // A member's inflated bytes, charged to the budget. A wrong CRC goes to the
  // findings and the bytes are still returned, since PyTorch would use them.
  absl::StatusOr<ByteSpan> Read(const ZipMember& member, ZipRole role,
                                Arena& arena);

  // As many of a member's first bytes as it has and `out` takes, unverified.
  absl::StatusOr<ByteSpan> ReadHead(const ZipMember& member,
                                    MutableByteSpan out) const;

  // Verifies a readable member of ZipRole::kMetadata without keeping its bytes.
  void VerifyMetadata(const ZipMember& member, unsigned threads);

  // Verifies every member that has not been yet. `tensor_of` names the tensor
  // that a damaged one belongs to, if any.
  using TensorOf =
      absl::FunctionRef<std::optional<std::string_view>(const ZipMember&)>;
  void Verify(unsigned threads, TensorOf tensor_of);

 private:
  ZipArchive(const Source& source, ZipNames names,
             LargeVector<ZipMember> members, Budget& budget,
             Findings& findings);

  void Report(const absl::Status& fault, ZipRole role);
  absl::Status IndexNames(Arena& arena);
  absl::Status SettleBackslashes(Arena& arena);
  void CheckName(const ZipMember& member, std::string_view name);
  absl::Status Index(const ZipMember& member, std::string_view name,
                     Arena& arena);

  const Source* source_;
  Budget* budget_;
  Findings* findings_;
  ZipNames names_;
  bool has_windows_names_ = false;
  LargeVector<ZipMember> members_;
  std::vector<bool> verified_;
  using Name = std::string_view;
  absl::flat_hash_map<Name, size_t, absl::Hash<Name>, std::equal_to<>,
                      LargeAllocator<std::pair<const Name, size_t>>>
      by_name_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_ZIP_ARCHIVE_H_
