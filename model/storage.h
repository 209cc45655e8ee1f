#ifndef TENSORGATE_MODEL_STORAGE_H_
#define TENSORGATE_MODEL_STORAGE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/opened_file.h"
#include "base/source.h"

namespace tensorgate {

class ModelReads;

// One file or member of a model. A read pins the source, so that Close() takes
// effect only when the reads in flight have ended.
class ModelFile {
 public:
  // Bytes that are unpacked come out in order, so one thread reads them.
  // Without `reads`, the default limits hold and nothing is cached.
  ModelFile(const OpenedFile& file, unsigned threads,
            const std::shared_ptr<ModelReads>& reads = nullptr);
  ModelFile(const ModelFile&) = delete;
  ModelFile& operator=(const ModelFile&) = delete;
  ~ModelFile() { Close(); }

  ModelReads& reads() const { return *reads_; }
  const std::string& path() const { return path_; }
  // The last step of its own name, also if it is a member.
  std::string_view name() const { return BaseName(own_path_); }
  // Where its bytes start in path(), unless they were unpacked.
  std::optional<uint64_t> offset() const { return offset_; }
  unsigned threads() const { return threads_; }

  // Whether other files of the model are useless without this one. Set while
  // the model is loaded.
  bool is_part() const { return is_part_; }
  void MarkAsPart() { is_part_ = true; }

  // FailedPrecondition once closed.
  absl::StatusOr<std::shared_ptr<const Source>> Pin() const;
  void Close();

 private:
  const std::string path_;
  const std::string own_path_;
  const std::optional<uint64_t> offset_;
  const unsigned threads_;
  const std::shared_ptr<ModelReads> reads_;
  bool is_part_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<const Source> source_;
};

// Starts a stream of a storage's decoded bytes. The source outlives the stream.
// A decoder must not hold on to a file's Source, or Close() could not close it.
using Decoder =
    std::function<absl::StatusOr<std::unique_ptr<ByteStream>>(const Source&)>;

// Verifies a storage, and gives its decoded bytes in any order.
using Unpacker = std::function<absl::StatusOr<std::shared_ptr<const Source>>(
    std::shared_ptr<const Source>, Budget&)>;

// A run of bytes that tensors are views of.
struct Storage {
  const ModelFile* file = nullptr;
  // Read instead of the file, for bytes that were unpacked from its metadata.
  std::shared_ptr<const Source> in_memory;
  // For errors, where storages have names. Must live as long as the model.
  std::string_view name;
  // Where the bytes start in the source. With a decoder, only for errors.
  uint64_t offset = 0;
  // After decoding.
  uint64_t length = 0;
  // Set if the bytes are not stored as they are.
  Decoder decoder;
  // May be set with a decoder.
  Unpacker unpacker;
  // Whether the decoder computes the bytes from other tensors of the model.
  bool is_derived = false;
  // How much longer the encoded bytes are than the decoded ones, if at all.
  uint64_t padding = 0;
  // Of all the decoded bytes.
  std::optional<uint32_t> crc32;
  // Fails every read, for a storage that is missing or short.
  absl::Status fault;
  mutable std::atomic<bool> verified = false;
  mutable std::atomic<bool> was_tried = false;
  // The work spent on reading this storage without the cache. ModelReads
  // updates it under its own lock.
  mutable uint64_t spent = 0;
};

// The source to read a storage from, or why it cannot be read.
absl::StatusOr<std::shared_ptr<const Source>> Pin(const Storage& storage);

// Streams a storage from `begin`. If `whole`, begin is 0, and Finish() verifies
// the checksum and the end of the encoding.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenStream(const Storage& storage,
                                                       const Source& source,
                                                       uint64_t begin,
                                                       bool whole);

// Compares the CRC of a storage's bytes with the one it declares.
absl::Status CheckCrc(const Storage& storage, uint32_t actual);

// Reads a storage that has a checksum or a decoder through, unless a read has
// done so already. Uses `threads` threads, or for zero the model's setting.
absl::Status Verify(const Storage& storage, unsigned threads = 0);

// The same on a source that is pinned already, without naming the storage.
absl::Status VerifyPinned(const Storage& storage, const Source& source,
                          unsigned threads = 0);

// Names the storage in a fault that a read of it met.
absl::Status InStorage(const Storage& storage, const absl::Status& status);

// Large enough to hide a system call, and small enough to stay in L2 cache for
// the checksum and the conversion that follow it.
inline constexpr uint64_t kChunkBytes = 256 << 10;
// The share of a large read that a thread takes at a time.
inline constexpr uint64_t kPartBytes = 2 << 20;

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_STORAGE_H_
