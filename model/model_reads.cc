#include "model/model_reads.h"

#include <algorithm>
#include <utility>

#include "base/ambient.h"
#include "base/checked.h"
#include "base/made_once.h"
#include "base/memory_lease.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/gather.h"
#include "tensorgate/cancel.h"

namespace tensorgate {
namespace {

// Keeps the entries few enough to search in order.
constexpr uint64_t kLeastEntryBytes = 256 << 10;
// What starting a read costs, as the bytes that take as long.
constexpr uint64_t kStartBytes = 4 << 10;

}  // namespace

const std::shared_ptr<ModelReads>& ModelReads::Default() {
  return MadeOnce([] {
    auto made = std::make_shared<ModelReads>(Limits());
    made->set_allowance(Limits().max_work_bytes);
    return made;
  });
}

void ModelReads::Admit() const {
  tensorgate::Admit(this, allowance_, limits_.max_work_bytes);
}

std::shared_ptr<const Source> ModelReads::Find(
    const Storage& storage, const std::shared_ptr<const Source>& source,
    uint64_t cost) {
  // The caller may change its own bytes between reads.
  if (this == Default().get() || (!WouldHold(storage) && !storage.unpacker))
    return nullptr;
  // Decoding it reads other storages, which would wait for our lock.
  if (storage.is_derived) return nullptr;
  if (WouldHold(storage) && !IsSmall(storage)) TakeMemory(storage.length);
  const CheckedU64 overhead = CheckedU64(storage.padding) + kStartBytes;
  return ResultWithLock(mutex_, [&]() -> std::shared_ptr<const Source> {
    if (auto cached = Cached(storage)) return cached;
    if (storage.spent / 2 < (overhead + storage.length).Saturated()) {
      storage.spent = (overhead + cost + storage.spent).Saturated();
      return nullptr;
    }
    // A direct read reports the damage, if it reaches that far.
    return Add(storage, source).value_or(nullptr);
  });
}

absl::StatusOr<std::shared_ptr<const Source>> ModelReads::Require(
    const Storage& storage, const std::shared_ptr<const Source>& source) {
  return ResultWithLock(mutex_,
                        [&]() -> absl::StatusOr<std::shared_ptr<const Source>> {
                          if (auto cached = Cached(storage)) return cached;
                          return Add(storage, source);
                        });
}

void ModelReads::Forget(const ModelFile& file) {
  if (this == Default().get()) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.file == &file) used_bytes_ -= entry.memory;
    return entry.file == &file;
  });
}

std::shared_ptr<const Source> ModelReads::Cached(const Storage& storage) const {
  const auto found = std::ranges::find(entries_, &storage, &Entry::storage);
  return found != entries_.end() ? found->bytes : nullptr;
}

absl::StatusOr<ModelReads::Entry> ModelReads::Decode(
    const Storage& storage, std::shared_ptr<const Source> source) const {
  Entry entry{&storage, storage.file};
  if (WouldHold(storage)) {
    ASSIGN_OR_RETURN(const auto stream,
                     OpenStream(storage, *source, 0, /*whole=*/true));
    ASSIGN_OR_RETURN(entry.bytes, HeldSource::Read(*stream, storage.length));
    RETURN_IF_ERROR(stream->Finish());
    entry.memory = storage.length;
    return entry;
  }
  // Of this, an unpacker keeps a sixteenth for its restart points.
  Budget budget(
      {.max_memory_bytes = std::max<uint64_t>(4 * cache_bytes(), 1 << 20)});
  ASSIGN_OR_RETURN(entry.bytes, storage.unpacker(std::move(source), budget));
  storage.verified = true;
  entry.memory = budget.used();
  return entry;
}

absl::StatusOr<std::shared_ptr<const Source>> ModelReads::Add(
    const Storage& storage, const std::shared_ptr<const Source>& source) {
  storage.spent = 0;
  // Other tasks wait for our lock, so we must not wait for their memory.
  Ambient ambient = CurrentAmbient();
  ambient.lease = nullptr;
  absl::StatusOr<Entry> entry;
  RunIn(ambient, [&] { entry = Decode(storage, source); });
  RETURN_IF_ERROR(entry.status());
  // An entry would keep a file open that was closed meanwhile.
  if (!storage.file->Pin().ok()) return entry->bytes;

  entry->memory = std::max(entry->memory, kLeastEntryBytes);
  used_bytes_ += entry->memory;
  for (; !entries_.empty() && used_bytes_ > cache_bytes(); entries_.pop_front())
    used_bytes_ -= entries_.front().memory;
  return entries_.emplace_back(*std::move(entry)).bytes;
}

absl::Status RunReads(const ModelReads& model, const std::atomic<bool>* cancel,
                      absl::FunctionRef<absl::Status()> reads) {
  absl::Status status;
  // Reads pass their own failures on, and a write that is done must not fail.
  Metered([&] {
    model.Admit();
    RunCancellable(cancel, [&] {
      WithMemoryLimit(model.limits().max_memory_bytes,
                      [&] { status = reads(); });
    });
    return absl::OkStatus();
  }).IgnoreError();
  return status;
}

}  // namespace tensorgate
