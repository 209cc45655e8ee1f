#include "check/running_digests.h"

#include <algorithm>
#include <utility>

#include "base/ambient.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "check/digests_at_hand.h"

namespace tensorgate {

class RunningDigests::FeedingSource final : public WrappedSource {
 public:
  FeedingSource(std::shared_ptr<const Source> source, Running& running)
      : WrappedSource(std::move(source)), running_(running) {}

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    RETURN_IF_ERROR(inner().ReadAt(offset, out));
    return ResultWithLock(running_.mutex, [&] { return Feed(offset, out); });
  }

  // A short gap holds headers and padding, which we read now. After a long one
  // the loader is looking ahead, and will come back for what it skipped. But a
  // remote payload is not kept, so it must be hashed now.
  absl::Status Feed(uint64_t offset, ByteSpan bytes) const {
    constexpr uint64_t kShortGap = 4 << 10;
    std::optional<Digester>& digester = running_.digester;
    if (!digester) return absl::OkStatus();
    const bool is_fleeting = is_remote() && !CurrentAmbient().keeps_bytes;
    if (!is_fleeting &&
        offset >
            digester->position() + std::max<uint64_t>(bytes.size(), kShortGap))
      return absl::OkStatus();
    RETURN_IF_ERROR(digester->ReadTo(offset, inner()));
    digester->Update(DropPrefix(bytes, digester->position() - offset));
    return absl::OkStatus();
  }

  Running& running_;
};

void RunningDigests::Anticipate(const FoundFile& file,
                                const std::set<Hash>& kinds) {
  Running& running = by_real_path_[file.real_path];
  running.size = file.size;
  running.kinds.insert(kinds.begin(), kinds.end());
  running.digester.emplace(file.size, running.kinds, sharding_);
}

RunningDigests::Running* RunningDigests::Find(const OpenedFile& file) {
  return ResultWithLock(mutex_, [&]() -> Running* {
    if (for_others_ && !by_real_path_.contains(file.real_path)) {
      std::set<Hash> kinds = KindsFor(DigestsInListing(file.real_path));
      kinds.insert(*for_others_);
      Anticipate({.real_path = file.real_path, .size = file.source->size()},
                 kinds);
    }
    const auto found = by_real_path_.find(file.real_path);
    return found != by_real_path_.end() &&
                   found->second.size == file.source->size()
               ? &found->second
               : nullptr;
  });
}

std::shared_ptr<const Source> RunningDigests::Feeding(const OpenedFile& file) {
  Running* running = Find(file);
  if (running == nullptr) return file.source;
  return std::make_shared<FeedingSource>(file.source, *running);
}

Digester RunningDigests::Take(const OpenedFile& file,
                              const std::set<Hash>& kinds) {
  std::optional<Digester> fed;
  if (Running* running = Find(file)) {
    const std::scoped_lock lock(running->mutex);
    fed.swap(running->digester);
    if (!std::ranges::includes(running->kinds, kinds)) fed.reset();
  }
  return fed ? *std::move(fed)
             : Digester(file.source->size(), kinds, sharding_);
}

}  // namespace tensorgate
