// Where the fetched bytes of one remote place are held.
#ifndef TENSORGATE_IO_REMOTE_CHUNK_STORE_H_
#define TENSORGATE_IO_REMOTE_CHUNK_STORE_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "io/descriptor.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// The reply to one request.
struct FetchedChunk {
  Buffer bytes;
  // How much has been copied out, which tells whether it is used up.
  std::atomic<uint64_t> served = 0;
};

// Owns chunks, to which the files have weak pointers. Any number of threads may
// use one.
class ChunkStore {
 public:
  ChunkStore(uint64_t max_kept_bytes, uint64_t max_scratch_bytes);

  // Holds a chunk until it is used up, or newer ones need the room.
  void HoldForNow(std::shared_ptr<FetchedChunk> chunk);

  // The two ways to keep one for good. Each fails if there is no room.
  bool KeepInMemory(std::shared_ptr<FetchedChunk> chunk);
  std::optional<uint64_t> KeepInScratch(const FetchedChunk& chunk);
  absl::Status ReadScratch(uint64_t offset, MutableByteSpan out) const;

 private:
  std::mutex mutex_;
  std::deque<std::shared_ptr<FetchedChunk>> recent_;
  std::vector<std::shared_ptr<FetchedChunk>> kept_;
  uint64_t memory_left_;

  std::mutex scratch_mutex_;
  const Descriptor scratch_;
  uint64_t scratch_end_ = 0;
  uint64_t scratch_left_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_IO_REMOTE_CHUNK_STORE_H_
