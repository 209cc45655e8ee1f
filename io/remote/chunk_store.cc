#include "io/remote/chunk_store.h"

#include <fcntl.h>

#include <filesystem>
#include <utility>

#include "base/ambient.h"
#include "base/slice.h"
#include "io/file_source.h"
#include "io/system_calls.h"

namespace tensorgate {
namespace {

// Room for the read-ahead of a few streams, and for readers that step back.
constexpr uint64_t kMostRecentBytes = 192 << 20;
constexpr uint64_t kMostUsedUpBytes = 16 << 20;
constexpr size_t kMostRecentChunks = 4096;

Descriptor OpenScratch() {
  std::error_code ignored;
  return Descriptor(System().openat(
      AT_FDCWD, std::filesystem::temp_directory_path(ignored).c_str(),
      O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600));
}

}  // namespace

ChunkStore::ChunkStore(uint64_t max_kept_bytes, uint64_t max_scratch_bytes)
    : memory_left_(max_kept_bytes),
      scratch_(max_scratch_bytes > 0 ? OpenScratch() : Descriptor()),
      scratch_left_(scratch_.valid() ? max_scratch_bytes : 0) {}

void ChunkStore::HoldForNow(std::shared_ptr<FetchedChunk> chunk) {
  WithLock(mutex_, [&] {
    recent_.push_front(std::move(chunk));
    uint64_t total = 0;
    uint64_t used_up = 0;
    size_t count = 0;
    for (std::shared_ptr<FetchedChunk>& each : recent_) {
      const uint64_t size = each->bytes.size();
      const bool is_used_up = each->served >= size;
      if (is_used_up) used_up += size;
      if (is_used_up && used_up > kMostUsedUpBytes) {
        each.reset();
        continue;
      }
      total += size;
      ++count;
      if (total > kMostRecentBytes || count > kMostRecentChunks) each.reset();
    }
    std::erase(recent_, nullptr);
  });
}

bool ChunkStore::KeepInMemory(std::shared_ptr<FetchedChunk> chunk) {
  return ResultWithLock(mutex_, [&] {
    if (chunk->bytes.size() > memory_left_) return false;
    memory_left_ -= chunk->bytes.size();
    kept_.push_back(std::move(chunk));
    return true;
  });
}

std::optional<uint64_t> ChunkStore::KeepInScratch(const FetchedChunk& chunk) {
  const std::scoped_lock lock(scratch_mutex_);
  ByteSpan rest = chunk.bytes.bytes();
  if (rest.size() > scratch_left_) return std::nullopt;
  while (!rest.empty()) {
    const ssize_t written = Retrying([&] {
      return System().write(scratch_.get(), rest.data(), rest.size());
    });
    if (written <= 0) {
      scratch_left_ = 0;
      return std::nullopt;
    }
    rest = DropPrefix(rest, written);
  }
  scratch_left_ -= chunk.bytes.size();
  return std::exchange(scratch_end_, scratch_end_ + chunk.bytes.size());
}

absl::Status ChunkStore::ReadScratch(uint64_t offset,
                                     MutableByteSpan out) const {
  return ReadFully(scratch_.get(), offset, out);
}

}  // namespace tensorgate
