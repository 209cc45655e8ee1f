// Loads a checkpoint (parsers/tensorflow/bundle.cc has the layout).
//
//   1. Open each shard, and hold the entries that lie in it against its size.
//      A full check reads them through now, since the shard may then be closed.
//   2. Add the tensors in the order of their keys. The slices of a partitioned
//      variable are joined.
#include "loaders/tensorflow/checkpoint.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/joined.h"
#include "validators/download.h"
#include "validators/tensorflow/tensors.h"

namespace tensorgate::tensorflow {
namespace {

// The one string that TensorFlow keeps for itself.
constexpr std::string_view kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

// A shard that is too short may be a Git LFS pointer or a web page.
absl::Status Explained(const absl::Status& fault, const Source& shard) {
  if (RuleOf(fault) != &rules::kTruncated) return fault;
  std::array<uint8_t, 512> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, shard.ReadUpTo(0, buffer));
  const absl::Status cause = CheckNotFailedDownload(head, shard.size());
  return cause.ok() || RuleOf(cause) == &rules::kZeroFilled ? fault : cause;
}

class CheckpointLoader {
 public:
  CheckpointLoader(LoadContext& context, const Input& input,
                   const BundleIndex& index, Details& details)
      : context_(context),
        model_(context.model()),
        input_(input),
        index_(index),
        details_(details) {}

  absl::Status Load(std::string_view prefix) {
    RETURN_IF_ERROR(context_.budget().Charge(
        CheckedU64(index_.entries.size() + index_.shards) * 64,
        "memory for the index"));
    data_.resize(index_.entries.size());
    if (!OpenShards(prefix)) return absl::OkStatus();
    RETURN_IF_ERROR(model_.ReserveTensors(index_.entries.size()));
    for (const BundleEntry& entry : index_.entries) {
      if (!entry.is_slice())
        RETURN_IF_ERROR(At(Add(entry), {.tensor = entry.key}));
    }
    for (const BundleEntry& entry : index_.entries) {
      if (entry.is_slice() && !DataOf(entry).is_joined) {
        return Fault(rules::kTensorFlowIndex, "this slice is part of no tensor",
                     {.tensor = entry.key});
      }
    }
    details_.Set("shards", index_.shards);
    return absl::OkStatus();
  }

 private:
  struct Data {
    // Null for strings, and where the entry's size does not fit.
    const Storage* storage = nullptr;
    bool is_joined = false;
  };

  Data& DataOf(const BundleEntry& entry) {
    return data_[&entry - index_.entries.data()];
  }

  bool OpenShards(std::string_view prefix) {
    std::vector<std::vector<const BundleEntry*>> by_shard(index_.shards);
    for (const BundleEntry& entry : index_.entries) {
      if (entry.slices.empty()) by_shard[entry.shard].push_back(&entry);
    }
    for (uint64_t shard = 0; shard < index_.shards; ++shard) {
      const std::string name =
          absl::StrCat(prefix, ".data-", absl::Dec(shard, absl::kZeroPad5),
                       "-of-", absl::Dec(index_.shards, absl::kZeroPad5));
      // TensorFlow opens a shard only to read a tensor from it.
      if (by_shard[shard].empty()) {
        CountWork(kWorkPerRead);
        if (!context_.resolver().Open(name).ok()) continue;
      }
      if (!context_.WithSibling(name, [&](const Input& file) {
            return LoadShard(file, by_shard[shard]);
          }))
        return false;
    }
    return true;
  }

  absl::Status LoadShard(const Input& shard,
                         std::vector<const BundleEntry*>& entries) {
    RETURN_IF_ERROR(Explained(
        ValidateShard(entries, shard.source->size(), context_.findings()),
        *shard.source));
    const bool verify = context_.mode().verify_payloads;
    for (const BundleEntry* entry : entries) {
      absl::Status verified;
      if (entry->type_code == kStringCode) {
        if (verify)
          verified = VerifyStrings(*shard.source, *entry, context_.budget());
      } else if (ValidateEntrySize(*entry).ok()) {
        ASSIGN_OR_RETURN(Storage* const storage,
                         model_.AddStorage(shard, entry->offset, entry->size));
        storage->decoder = [offset = entry->offset,
                            crc = entry->masked_crc](const Source& source) {
          return StreamEntry(source, offset, crc);
        };
        DataOf(*entry).storage = storage;
        if (verify) KeepingBytes(false, [&] { verified = Verify(*storage); });
      }
      context_.findings().Add(At(verified, {.tensor = entry->key}));
    }
    return absl::OkStatus();
  }

  TensorClaim ClaimOf(const BundleEntry& entry, std::string_view name) {
    const Storage* storage = DataOf(entry).storage;
    return {.name = name,
            .layout = {.dtype = FindDataType(entry.type_code).dtype,
                       .big_endian = index_.endianness == 1,
                       .shape = *entry.shape},
            .storage = storage,
            .unreadable = storage != nullptr ? absl::OkStatus()
                                             : ValidateEntrySize(entry)};
  }

  absl::Status Add(const BundleEntry& entry) {
    std::vector<Partition> partitions;
    if (!entry.slices.empty()) {
      ASSIGN_OR_RETURN(partitions,
                       FindPartitions(index_, entry, context_.budget()));
    }
    for (const Partition& partition : partitions)
      DataOf(*partition.entry).is_joined = true;
    if (entry.type_code == kStringCode) {
      if (entry.key == kObjectGraphKey) return absl::OkStatus();
      return details_.AddStrings(entry.key, *entry.shape, context_.scan());
    }
    if (partitions.empty()) return model_.AddTensor(ClaimOf(entry, entry.key));
    return Join(entry, partitions);
  }

  absl::Status Join(const BundleEntry& whole,
                    const std::vector<Partition>& partitions) {
    TensorClaim claim{.name = whole.key,
                      .layout = {.dtype = FindDataType(whole.type_code).dtype,
                                 .shape = *whole.shape}};
    std::vector<JoinedChunk> chunks;
    CheckedU64 length;
    for (const auto& [entry, box] : partitions) {
      ASSIGN_OR_RETURN(
          const Tensor slice,
          model_.AddHeldTensor(ClaimOf(*entry, whole.key), /*listed=*/false));
      claim.unreadable.Update(slice.record().unreadable);
      length += entry->size;
      if (entry->size > 0)
        chunks.push_back({&slice.record(), box.offsets, box.sizes});
    }
    ASSIGN_OR_RETURN(claim.storage,
                     chunks.empty() || !claim.unreadable.ok()
                         ? model_.AddStorage(input_, 0, 0)
                         : model_.AddDerivedStorage(
                               input_, length.Saturated(),
                               JoinChunks(*whole.shape, std::move(chunks))));
    return model_.AddTensor(std::move(claim));
  }

  LoadContext& context_;
  ModelBuilder& model_;
  const Input& input_;
  const BundleIndex& index_;
  Details& details_;
  // One for each entry.
  std::vector<Data> data_;
};

}  // namespace

absl::StatusOr<BundleIndex> ReadIndex(LoadContext& context,
                                      const Input& input) {
  if (IsFirstVersion(*input.source)) {
    return Fault(rules::kUnsupportedVersion,
                 "this is a checkpoint of the format that TensorFlow wrote "
                 "before version 0.12; restore it and save it again");
  }
  ASSIGN_OR_RETURN(BundleIndex index,
                   ParseBundleIndex(*input.source, context.model().arena(),
                                    context.budget()));
  RETURN_IF_ERROR(ValidateIndex(index, context.budget()));
  return index;
}

absl::Status AddCheckpoint(LoadContext& context, const Input& input,
                           const BundleIndex& index, std::string_view prefix,
                           Details& details) {
  return CheckpointLoader(context, input, index, details).Load(prefix);
}

}  // namespace tensorgate::tensorflow
