// A remote file is a map of extents, each the reply to one request. No two
// overlap, so every byte has one origin. An extent is in one of three states:
//
//   kept     It was read to judge the file (Ambient::keeps_bytes), and stays in
//            memory or in the scratch file.
//   held     It is a payload, and stays only until it has been read.
//   dropped  Only its SHA-256 is left. If it is wanted again, the same range is
//            fetched, and must have that digest.
//
// A read that finds no bytes also fetches some that follow, and the more the
// longer the reads have been in sequence. Its requests run side by side.
#include "io/remote/fetched_file.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/parallel.h"
#include "base/rules/folder.h"
#include "base/rules/remote.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "io/remote/remote_call.h"
#include "openssl/sha.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Fetching this much more takes less time than another request.
constexpr uint64_t kLeastAhead = 16 << 10;
constexpr uint64_t kAffordableWaste = 1 << 20;
constexpr uint64_t kMostAhead = 32 << 20;
constexpr uint64_t kLargestRequest = 8 << 20;
constexpr unsigned kRequestsAtOnce = 8;
// Most headers fit in the first size, and a file of the second is fetched
// whole.
constexpr uint64_t kFirstBytes = 64 << 10;
constexpr uint64_t kSmallFileBytes = 256 << 10;
// What we take in one piece from a server that ignores ranges.
constexpr uint64_t kLargestWholeFile = 64 << 20;

using Digest = std::array<uint8_t, SHA256_DIGEST_LENGTH>;

// Empty if OpenSSL fails.
std::optional<Digest> DigestOf(ByteSpan bytes) {
  Digest digest;
  if (SHA256(bytes.data(), bytes.size(), digest.data()) == nullptr)
    return std::nullopt;
  return digest;
}

absl::Status CheckSame(const std::optional<Digest>& before,
                       const std::optional<Digest>& now, uint64_t offset) {
  if (before && before == now) return absl::OkStatus();
  return Fault(rules::kFileChanged,
               "the server sent other bytes for this range than before",
               {offset});
}

// The run of reads that have followed each other.
class Streak {
 public:
  // Returns how much is worth fetching from `offset` on.
  uint64_t Note(uint64_t offset, uint64_t length, bool keeps_bytes) {
    // The threads that share a payload are a little out of order.
    const uint64_t slack =
        keeps_bytes ? kLeastAhead / 4
                    : std::clamp(bytes_, kSmallFileBytes, kMostAhead);
    if (std::exchange(keeps_bytes_, keeps_bytes) != keeps_bytes ||
        offset + slack < end_ || offset > end_ + slack) {
      bytes_ = 0;
      end_ = offset;
    }
    const uint64_t end = std::max(end_, offset + length);
    bytes_ += std::min(length, end - std::exchange(end_, end));
    // Metadata may end anywhere, and what follows it is wasted.
    const uint64_t ahead =
        keeps_bytes ? std::max(std::min(bytes_, kAffordableWaste), bytes_ / 4)
                    : bytes_;
    return std::clamp(std::max(length, ahead), kLeastAhead, kMostAhead);
  }

 private:
  uint64_t bytes_ = 0;
  uint64_t end_ = 0;
  bool keeps_bytes_ = true;
};

class DirectFile : public Source {
 public:
  DirectFile(std::shared_ptr<Fetcher> fetcher, const RemoteFile& file)
      : fetcher_(std::move(fetcher)), path_(file.path), size_(file.size) {}

  uint64_t size() const final { return size_; }

  // No file on disk has this device.
  std::optional<FileStamp> Stamp() const final {
    return FileStamp{UINT64_MAX, number_, static_cast<int64_t>(size_)};
  }

 protected:
  Fetcher& fetcher() const { return *fetcher_; }
  const std::string& path() const { return path_; }

  // A call must learn of every failure, also where a reader takes it for a file
  // of another kind.
  absl::Status Recorded(absl::FunctionRef<absl::Status()> fetch) const {
    RemoteCall* const call = CurrentAmbient().remote;
    return call != nullptr ? call->Attempt(path_, fetch) : fetch();
  }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    RETURN_IF_ERROR(ChargeWork(out.size() + kWorkPerRead));
    return Recorded([&] {
      return TransportFault(fetcher_->Read(path_, offset, out), "cannot read");
    });
  }

  static inline std::atomic<uint64_t> count_ = 0;

  const std::shared_ptr<Fetcher> fetcher_;
  const std::string path_;
  const uint64_t size_;
  const uint64_t number_ = count_++;
};

class CachedFile final : public DirectFile {
 public:
  using DirectFile::DirectFile;

  bool is_remote() const override { return true; }

  void Prefetch(std::span<const ByteRange> ranges) const override {
    WithLock(mutex_, [&] {
      // The reads that follow report any failure.
      FetchAll(ranges).IgnoreError();
    });
  }

 private:
  struct Extent {
    uint64_t length = 0;
    std::optional<Digest> digest;
    std::weak_ptr<FetchedChunk> chunk;
    bool is_kept = false;
    std::optional<uint64_t> scratch_offset;
  };
  using Extents = std::map<uint64_t, Extent>;

  struct Request {
    ByteRange range;
    std::shared_ptr<FetchedChunk> chunk;
    std::optional<Digest> digest;
  };

  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    return ResultWithLock(mutex_, [&] { return ReadLocked(offset, out); });
  }

  absl::Status ReadLocked(uint64_t offset, MutableByteSpan out) const {
    const Ambient& ambient = CurrentAmbient();
    uint64_t ahead = streak_.Note(offset, out.size(), ambient.keeps_bytes);
    // A check that reads a payload goes on to the end of the file.
    if (ambient.remote != nullptr && !ambient.keeps_bytes) ahead = kMostAhead;
    RETURN_IF_ERROR(ChargeWork(kWorkPerRead));
    // They keep their chunks alive, even if the store has no room.
    std::vector<Request> requests;
    while (!out.empty()) {
      const auto found = FirstEndingAfter(offset);
      const bool is_known = found != extents_.end() && found->first <= offset;
      const std::shared_ptr<FetchedChunk> chunk =
          is_known ? found->second.chunk.lock() : nullptr;
      if (chunk == nullptr && (!is_known || !found->second.scratch_offset)) {
        requests = PlanRead(offset, out.size(), ahead);
        RETURN_IF_ERROR(Fetch(requests));
        continue;
      }
      Extent& extent = found->second;
      const uint64_t skipped = offset - found->first;
      const MutableByteSpan part = Prefix(out, extent.length - skipped);
      if (chunk == nullptr) {
        RETURN_IF_ERROR(fetcher().store().ReadScratch(
            *extent.scratch_offset + skipped, part));
      } else {
        RETURN_IF_ERROR(ChargeWork(part.size()));
        std::copy_n(chunk->bytes.data() + skipped, part.size(), part.data());
        chunk->served += part.size();
        if (ambient.keeps_bytes) Keep(extent, chunk);
      }
      offset += part.size();
      out = DropPrefix(out, part.size());
    }
    return absl::OkStatus();
  }

  Extents::iterator FirstEndingAfter(uint64_t offset) const {
    const auto next = extents_.upper_bound(offset);
    if (next == extents_.begin()) return next;
    const auto before = std::prev(next);
    return before->first + before->second.length > offset ? before : next;
  }

  std::vector<Request> PlanRead(uint64_t offset, uint64_t length,
                                uint64_t ahead) const {
    const uint64_t needed_end = offset + std::min(length, kMostAhead);
    uint64_t end = offset + ahead;
    if (extents_.empty() && size() <= kSmallFileBytes) {
      offset = 0;
      end = size();
    } else if (offset == 0) {
      end = std::max(end, kFirstBytes);
    }
    std::vector<Request> requests;
    Plan(offset, needed_end, end, requests);
    return requests;
  }

  // Asks for what is not at hand from `offset` to `end`. A dropped extent is
  // fetched again only if it starts before `needed_end`.
  void Plan(uint64_t offset, uint64_t needed_end, uint64_t end,
            std::vector<Request>& requests) const {
    end = std::min(end, size());
    for (auto next = FirstEndingAfter(offset); offset < end;) {
      if (next == extents_.end() || next->first > offset) {
        const uint64_t stop =
            std::min({end, offset + kLargestRequest,
                      next == extents_.end() ? end : next->first});
        requests.push_back({{offset, stop - offset}});
        offset = stop;
        continue;
      }
      const auto& [start, extent] = *next++;
      // One that is at hand now may be dropped before it is read. The read then
      // comes here again.
      if (extent.chunk.expired() && !extent.scratch_offset) {
        if (start >= needed_end) return;
        requests.push_back({{start, extent.length}});
      }
      offset = start + extent.length;
    }
  }

  absl::Status FetchAll(std::span<const ByteRange> ranges) const {
    constexpr size_t kMostRequests = 32 * size_t{kRequestsAtOnce};
    std::vector<Request> requests;
    uint64_t planned = 0;
    uint64_t end = 0;
    for (size_t next = 0; next < ranges.size() && end < size();) {
      const uint64_t offset = std::max(end, ranges[next].offset);
      end = offset;
      do {
        const ByteRange& range = ranges[next++];
        end = std::max(end, std::min(range.offset, size()) +
                                std::min(range.length, kMostAhead));
      } while (next < ranges.size() && end - offset < kMostAhead &&
               ranges[next].offset <= end + kLeastAhead);
      Plan(offset, 0, end, requests);
      planned += end - offset;
      if (planned < kMostAhead && requests.size() < kMostRequests) continue;
      RETURN_IF_ERROR(Fetch(requests));
      requests.clear();
      planned = 0;
    }
    return Fetch(requests);
  }

  absl::Status Fetch(std::vector<Request>& requests) const {
    if (requests.empty()) return absl::OkStatus();
    for (const Request& request : requests)
      RETURN_IF_ERROR(ChargeWork(request.range.length));
    RETURN_IF_ERROR(Recorded([&] { return Download(requests); }));
    for (const Request& request : requests) {
      Extent& extent = extents_[request.range.offset];
      extent = {request.range.length, request.digest, request.chunk};
      if (CurrentAmbient().keeps_bytes) Keep(extent, request.chunk);
      if (!extent.is_kept) fetcher().store().HoldForNow(request.chunk);
    }
    return absl::OkStatus();
  }

  absl::Status Download(std::vector<Request>& requests) const {
    std::atomic<bool> has_ranges = true;
    absl::Status status =
        ParallelFor(requests.size(), kRequestsAtOnce, [&](size_t index) {
          Request& request = requests[index];
          RETURN_IF_ERROR(DownloadOne(request, has_ranges));
          const auto old = extents_.find(request.range.offset);
          return old == extents_.end() ? absl::OkStatus()
                                       : CheckSame(old->second.digest,
                                                   request.digest, old->first);
        });
    if (has_ranges) return status;
    requests = {{{0, size()}}};
    return DownloadWhole(requests.front());
  }

  absl::Status DownloadOne(Request& request,
                           std::atomic<bool>& has_ranges) const {
    request.chunk = std::make_shared<FetchedChunk>();
    Buffer& buffer = request.chunk->bytes;
    ASSIGN_OR_RETURN(buffer, Buffer::Allocate(request.range.length));
    const absl::Status read =
        fetcher().Read(path(), request.range.offset, buffer.bytes());
    if (absl::IsUnimplemented(read)) has_ranges = false;
    RETURN_IF_ERROR(
        At(TransportFault(read, "cannot fetch"), {request.range.offset}));
    request.digest = DigestOf(buffer.bytes());
    return absl::OkStatus();
  }

  // The one extent takes the place of all others, which it must agree with.
  absl::Status DownloadWhole(Request& whole) const {
    if (size() > kLargestWholeFile) {
      return Fault(
          rules::kFetchFailed,
          absl::StrCat("the server ignores ranges, and the file is "
                       "over ",
                       HumanBytes(kLargestWholeFile), "; download it first"));
    }
    std::atomic<bool> ignored;
    RETURN_IF_ERROR(DownloadOne(whole, ignored));
    const ByteSpan bytes = whole.chunk->bytes.bytes();
    for (const auto& [start, extent] : extents_) {
      const ByteSpan own = Prefix(DropPrefix(bytes, start), extent.length);
      RETURN_IF_ERROR(CheckSame(extent.digest, DigestOf(own), start));
    }
    extents_.clear();
    return absl::OkStatus();
  }

  void Keep(Extent& extent, const std::shared_ptr<FetchedChunk>& chunk) const {
    if (extent.is_kept) return;
    ChunkStore& store = fetcher().store();
    extent.is_kept = store.KeepInMemory(chunk);
    if (extent.is_kept) return;
    extent.scratch_offset = store.KeepInScratch(*chunk);
    extent.is_kept = extent.scratch_offset.has_value();
  }

  mutable std::mutex mutex_;
  mutable Extents extents_;
  mutable Streak streak_;
};

}  // namespace

std::shared_ptr<const Source> FetchedFile(std::shared_ptr<Fetcher> fetcher,
                                          const RemoteFile& file,
                                          bool is_local) {
  if (is_local) return std::make_shared<DirectFile>(std::move(fetcher), file);
  return std::make_shared<CachedFile>(std::move(fetcher), file);
}

}  // namespace tensorgate
