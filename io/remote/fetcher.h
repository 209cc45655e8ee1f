// The way to one remote place, which all its files share.
#ifndef TENSORGATE_IO_REMOTE_FETCHER_H_
#define TENSORGATE_IO_REMOTE_FETCHER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "io/remote/chunk_store.h"
#include "tensorgate/transport.h"

namespace tensorgate {

// Any number of threads may use one.
class Fetcher {
 public:
  Fetcher(std::shared_ptr<Transport> transport, uint64_t max_kept_bytes,
          uint64_t max_scratch_bytes)
      : transport_(std::move(transport)),
        store_(max_kept_bytes, max_scratch_bytes) {}

  Transport& transport() const { return *transport_; }
  ChunkStore& store() { return store_; }
  uint64_t requests() const { return requests_; }
  uint64_t bytes_fetched() const { return bytes_fetched_; }

  // Counts the request. The status is the transport's own.
  absl::Status Read(const std::string& path, uint64_t offset,
                    MutableByteSpan out);

 private:
  const std::shared_ptr<Transport> transport_;
  ChunkStore store_;
  std::atomic<uint64_t> requests_ = 0;
  std::atomic<uint64_t> bytes_fetched_ = 0;
};

// The fault for a transport's status. `action` reads like "cannot fetch".
absl::Status TransportFault(const absl::Status& status,
                            std::string_view action);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_REMOTE_FETCHER_H_
