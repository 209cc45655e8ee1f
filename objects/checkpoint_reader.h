#ifndef TENSORGATE_OBJECTS_CHECKPOINT_READER_H_
#define TENSORGATE_OBJECTS_CHECKPOINT_READER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/region.h"
#include "base/scan_context.h"
#include "objects/checkpoint.h"
#include "tensorgate/options.h"

namespace tensorgate::objects {

// The storages that one pickle's persistent ids have declared, by key.
class StorageTable {
 public:
  // Only the legacy format has storage views and module classes among its ids.
  explicit StorageTable(bool is_legacy) : is_legacy_(is_legacy) {}

  bool is_legacy() const { return is_legacy_; }
  size_t size() const { return counted_.size() + others_.size(); }

  std::optional<uint32_t> Find(std::string_view key) const;
  // `key` is not in the table yet.
  void Add(std::string_view key, uint32_t index);

  // To torch.load, 1 and "1" are two keys, so a file may use only one type.
  absl::Status CheckKeyType(Ref key);
  // Fails if the key already means something else. torch.load keeps views and
  // storages in one table, and would use the earlier one.
  absl::Status AddView(std::string_view key, const StorageView& view);
  bool HasView(std::string_view key) const {
    return !views_.empty() && views_.contains(key);
  }

 private:
  bool is_legacy_;
  std::optional<bool> has_text_keys_;
  absl::flat_hash_map<std::string_view, StorageView> views_;
  // torch.save numbers its keys from "0" up, so those are found by index
  // instead of by hash.
  std::vector<uint32_t> counted_;
  absl::flat_hash_map<std::string_view, uint32_t> others_;
};

// Fills a Checkpoint from pickles. Every pickle passes the policy, and nested
// saves are read as they are met, also in a pickle that then fails.
class CheckpointReader {
 public:
  // Says what the persistent id `self` stands for.
  using Binder = absl::FunctionRef<absl::Status(Ref self, Ref id)>;

  CheckpointReader(Checkpoint& checkpoint, const ScanContext& scan)
      : checkpoint_(checkpoint),
        scan_(scan),
        scanner_(checkpoint.pickles, scan.options, scan.budget, scan.findings) {
    scanner_.policy().set_torchscript(scan.in_torchscript);
  }

  Checkpoint& checkpoint() { return checkpoint_; }
  const pickle::Graph& graph() const { return checkpoint_.graph(); }
  const ScanContext& scan() const { return scan_; }
  pickle::Scanner& scanner() { return scanner_; }

  pickle::Reader Open(const Region& region) {
    return scanner_.Open(*region.source, region.begin, region.end);
  }

  absl::StatusOr<Ref> ReadObject(pickle::Reader& reader, const Region& region,
                                 Binder bind, bool is_table_row = false);
  // With persistent ids as torch.save writes them.
  absl::StatusOr<Ref> ReadObject(pickle::Reader& reader, const Region& region,
                                 StorageTable& table);
  // A header or a table, which has no persistent ids.
  absl::StatusOr<Ref> ReadPlain(pickle::Reader& reader, const Region& region,
                                bool is_table_row = false);

  // Reads the saves nested in the calls from `first_call` on.
  absl::Status ReadNested(size_t first_call, const Region& outer);

  // Keeps unpacked bytes for as long as values may point into them.
  const Source& KeepAlive(Buffer bytes);

  // Makes room for a pickle of about this many tensors.
  absl::Status Reserve(uint64_t tensors);

  absl::StatusOr<uint32_t> AddStorage(const StorageRecord& record);
  absl::Status AddAlias(Ref ref, Ref target);
  // A storage's key, which is text or an integer, as text.
  absl::StatusOr<std::string_view> KeyText(Ref key);

 private:
  absl::Status BindStorage(Ref self, Ref id, StorageTable& table);
  absl::StatusOr<Ref> ReadNestedSave(Ref bytes, const Region& outer);

  Checkpoint& checkpoint_;
  ScanContext scan_;
  pickle::Scanner scanner_;
};

// `count` elements from `first` of a whole storage. Both are from the file.
absl::StatusOr<StorageView> PartOf(const pickle::Graph& graph,
                                   const StorageView& whole, Ref first,
                                   Ref count);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_CHECKPOINT_READER_H_
