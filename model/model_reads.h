#ifndef TENSORGATE_MODEL_MODEL_READS_H_
#define TENSORGATE_MODEL_MODEL_READS_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "model/storage.h"
#include "tensorgate/options.h"

namespace tensorgate {

// What all the reads of one model share: its limits, the work that its files
// allow, and a cache of storages. Any number of threads may use it.
//
// A storage enters the cache once reading it directly has cost twice as much as
// caching it would, so the cache can never make reads much slower.
class ModelReads {
 public:
  explicit ModelReads(const Limits& limits) : limits_(limits) {}

  // For tensors that are made from the caller's bytes.
  static const std::shared_ptr<ModelReads>& Default();

  const Limits& limits() const { return limits_; }
  uint64_t cache_bytes() const { return limits_.max_memory_bytes / 16; }

  // Set once the model is loaded. Until then reads are part of loading it.
  void set_allowance(uint64_t bytes) { allowance_ = bytes; }
  // How much text the metadata may have. It is escaped and printed.
  uint64_t max_text_bytes() const { return allowance_ / 32; }
  // Adds the model's allowance to this call's meter, once.
  void Admit() const;

  // The decoded and verified bytes of `storage`, or null if it is to be read
  // directly, which goes through `cost` of them. `source` is its pinned source.
  std::shared_ptr<const Source> Find(
      const Storage& storage, const std::shared_ptr<const Source>& source,
      uint64_t cost);
  // The same, but it caches the storage at once. It must have an unpacker.
  absl::StatusOr<std::shared_ptr<const Source>> Require(
      const Storage& storage, const std::shared_ptr<const Source>& source);

  // Whether the cache would hold all the bytes, and not just a way to them.
  bool WouldHold(const Storage& storage) const {
    return storage.length <= limits_.max_memory_bytes / 4;
  }
  // Whether it would leave room for others. A larger one is held alone.
  bool IsSmall(const Storage& storage) const {
    return storage.length <= cache_bytes() / 4;
  }

  // Lets go of what refers to `file`.
  void Forget(const ModelFile& file);

 private:
  struct Entry {
    const Storage* storage;
    const ModelFile* file;
    std::shared_ptr<const Source> bytes;
    uint64_t memory;
  };

  std::shared_ptr<const Source> Cached(const Storage& storage) const;
  absl::StatusOr<Entry> Decode(const Storage& storage,
                               std::shared_ptr<const Source> source) const;
  absl::StatusOr<std::shared_ptr<const Source>> Add(
      const Storage& storage, const std::shared_ptr<const Source>& source);

  const Limits limits_;
  uint64_t allowance_ = 0;
  std::mutex mutex_;
  std::deque<Entry> entries_;  // The oldest first.
  uint64_t used_bytes_ = 0;
};

// Runs a call that reads many tensors, so that they share one meter and the
// memory limit of `model`. `cancel` may be null.
absl::Status RunReads(const ModelReads& model, const std::atomic<bool>* cancel,
                      absl::FunctionRef<absl::Status()> reads);

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_MODEL_READS_H_
