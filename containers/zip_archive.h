// A ZIP archive's members by name, and their verified bytes. PyTorch (through
// miniz) and Python's zipfile look names up differently, so the format in the
// archive says whose rules apply. Where the two could find different members
// under one name, the archive is invalid for both.
#ifndef TENSORGATE_CONTAINERS_ZIP_ARCHIVE_H_
#define TENSORGATE_CONTAINERS_ZIP_ARCHIVE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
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
#include "base/region.h"
#include "base/source.h"
#include "containers/container.h"
#include "containers/zip_late_crc.h"
#include "parsers/zip/directory.h"

namespace tensorgate {

// What a wrong CRC of a member means for the model.
enum class ZipRole : uint8_t {
  kMetadata,  // It cannot be read.
  kExtra,     // It is invalid, and its tensors can be read.
};

class ZipArchive final : public Container {
 public:
  // Fails if the members cannot be listed. Other faults go to `findings` and
  // leave the archive usable, so that a damaged file's pickles are still
  // scanned. Names point into `arena`. For `may_skip`, see CheckZipDirectory().
  static absl::StatusOr<ZipArchive> Open(const Source& source, Arena& arena,
                                         Budget& budget, Findings& findings,
                                         bool may_skip = false);

  std::string_view kind() const override { return "zip"; }
  // Also fails if the members would inflate past the expansion limit.
  absl::Status CheckNames(ZipNames names) override;
  size_t size() const override { return members_.size(); }
  std::string PathOf(size_t index) const override;
  bool Has(std::string_view name) const override {
    return Find(name) != nullptr;
  }
  absl::Status VerifyMember(size_t index, unsigned threads) override;
  bool VerifyAtFirstRead(size_t index, unsigned threads) override;
  void VerifyRest(unsigned threads) override;
  ZipArchive* zip() override { return this; }

  // In the directory's order, folders included.
  std::span<const ZipMember> members() const { return members_; }
  size_t IndexOf(const ZipMember& member) const {
    return static_cast<size_t>(&member - members_.data());
  }

  // A skipped member can only become a storage. Opening one, or CheckNames()
  // for any format but PyTorch's, reads the headers of all.
  size_t CountSkipped() const;
  absl::Status ReadSkippedHeaders();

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

  // Where a member of ZipRole::kMetadata lies, once verified. `whole` is the
  // archive. A deflated member is inflated into the arena, and sets `inflated`.
  absl::StatusOr<Region> RegionOf(const Region& whole, const ZipMember& member,
                                  unsigned threads,
                                  std::shared_ptr<const Source>& inflated);

  // As many of a member's first bytes as it has and `out` takes, unverified.
  absl::StatusOr<ByteSpan> ReadHead(const ZipMember& member,
                                    MutableByteSpan out) const;

  // Verifies every member that has not been yet. `tensor_of` names the tensor
  // that a damaged one belongs to, if any.
  using TensorOf =
      absl::FunctionRef<std::optional<std::string_view>(const ZipMember&)>;
  void Verify(unsigned threads, TensorOf tensor_of);

 private:
  ZipArchive(const Source& source, LargeVector<ZipMember> members, Arena& arena,
             Budget& budget, Findings& findings);

  absl::StatusOr<Member> OpenData(const std::shared_ptr<const Source>& whole,
                                  size_t index) override;
  void Report(const absl::Status& fault, ZipRole role);
  bool NeedsVerifying(const ZipMember& member) const;
  absl::Status IndexNames();
  absl::Status SettleBackslashes();
  void CheckName(const ZipMember& member, std::string_view name);
  absl::Status Index(const ZipMember& member, std::string_view name);

  Arena* arena_;
  const Source* source_;
  Budget* budget_;
  Findings* findings_;
  ZipNames names_ = ZipNames::kExact;
  bool has_windows_names_ = false;
  LargeVector<ZipMember> members_;
  std::vector<bool> verified_;
  // For the large, stored members that have been opened.
  absl::flat_hash_map<size_t, std::shared_ptr<LateVerifiedMember>> late_;
  using Name = std::string_view;
  absl::flat_hash_map<Name, size_t, absl::Hash<Name>, std::equal_to<>,
                      LargeAllocator<std::pair<const Name, size_t>>>
      by_name_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_ZIP_ARCHIVE_H_
