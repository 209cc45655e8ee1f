#include "model/storage.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "kernels/crc32.h"
#include "model/model_reads.h"
#include "tensorgate/text.h"
#include "validators/checksum.h"

namespace tensorgate {
namespace {

class VerifyingStream final : public ByteStream {
 public:
  VerifyingStream(const Storage& storage, std::unique_ptr<ByteStream> inner)
      : storage_(storage), inner_(std::move(inner)) {}

  absl::Status Read(MutableByteSpan out) override {
    RETURN_IF_ERROR(inner_->Read(out));
    if (storage_.crc32) crc_ = Crc32(out, crc_);
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    RETURN_IF_ERROR(inner_->Finish());
    return CheckCrc(storage_, crc_);
  }

 private:
  const Storage& storage_;
  std::unique_ptr<ByteStream> inner_;
  uint32_t crc_ = 0;
};

// Reads `length` bytes and keeps nothing but, if asked, their CRC.
absl::Status Drain(ByteStream& stream, uint64_t length,
                   uint32_t* crc = nullptr) {
  if (length == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(Buffer scratch,
                   Buffer::Allocate(std::min(length, kChunkBytes)));
  while (length > 0) {
    const MutableByteSpan chunk =
        scratch.bytes().first(std::min(length, kChunkBytes));
    RETURN_IF_ERROR(stream.Read(chunk));
    if (crc != nullptr) *crc = Crc32(chunk, *crc);
    length -= chunk.size();
  }
  return absl::OkStatus();
}

absl::Status VerifyInParts(const Storage& storage, const Source& source,
                           unsigned threads) {
  // Few parts, since each allocates its scratch anew.
  const uint64_t part_bytes = std::max(kPartBytes, storage.length / 32);
  std::vector<uint32_t> crcs((storage.length + part_bytes - 1) / part_bytes);
  const auto length_of = [&](size_t part) {
    return std::min(part_bytes, storage.length - part * part_bytes);
  };
  RETURN_IF_ERROR(ParallelFor(crcs.size(), threads, [&](size_t part) {
    RangeStream stream(source, storage.offset + part * part_bytes);
    return Drain(stream, length_of(part), &crcs[part]);
  }));
  uint32_t crc = crcs.empty() ? 0 : crcs[0];
  for (size_t part = 1; part < crcs.size(); ++part)
    crc = JoinCrc32(crc, crcs[part], length_of(part));
  return CheckCrc(storage, crc);
}

}  // namespace

ModelFile::ModelFile(const OpenedFile& file, unsigned threads,
                     const std::shared_ptr<ModelReads>& reads)
    : path_(file.outermost_path()),
      own_path_(file.path),
      offset_(file.offset),
      threads_(file.offset ? threads : 1),
      reads_(reads != nullptr ? reads : ModelReads::Default()),
      source_(file.source) {}

absl::StatusOr<std::shared_ptr<const Source>> ModelFile::Pin() const {
  std::unique_lock lock(mutex_);
  if (source_ != nullptr) return source_;
  lock.unlock();
  return absl::FailedPreconditionError("the model is closed");
}

void ModelFile::Close() {
  WithLock(mutex_, [this] { source_.reset(); });
  reads_->Forget(*this);
}

absl::StatusOr<std::shared_ptr<const Source>> Pin(const Storage& storage) {
  ASSIGN_OR_RETURN(std::shared_ptr<const Source> source, storage.file->Pin());
  RETURN_IF_ERROR(storage.fault);
  return storage.in_memory != nullptr ? storage.in_memory : source;
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenStream(const Storage& storage,
                                                       const Source& source,
                                                       uint64_t begin,
                                                       bool whole) {
  std::unique_ptr<ByteStream> stream;
  if (storage.decoder) {
    ASSIGN_OR_RETURN(stream, storage.decoder(source));
    RETURN_IF_ERROR(Drain(*stream, begin));
  } else {
    stream = std::make_unique<RangeStream>(source, storage.offset + begin);
  }
  if (whole)
    return std::make_unique<VerifyingStream>(storage, std::move(stream));
  return stream;
}

absl::Status CheckCrc(const Storage& storage, uint32_t actual) {
  if (storage.crc32)
    RETURN_IF_ERROR(
        CheckCrc("its data", *storage.crc32, actual, storage.offset));
  storage.verified = true;
  return absl::OkStatus();
}

absl::Status VerifyPinned(const Storage& storage, const Source& source,
                          unsigned threads) {
  if (storage.verified || (!storage.decoder && !storage.crc32))
    return absl::OkStatus();
  if (!storage.decoder)
    return VerifyInParts(storage, source,
                         threads > 0 ? threads : storage.file->threads());
  ASSIGN_OR_RETURN(const auto stream,
                   OpenStream(storage, source, 0, /*whole=*/true));
  RETURN_IF_ERROR(Drain(*stream, storage.length));
  return stream->Finish();
}

absl::Status Verify(const Storage& storage, unsigned threads) {
  return InStorage(storage, Metered([&] {
                     ASSIGN_OR_RETURN(const auto source, Pin(storage));
                     storage.file->reads().Admit();
                     // Only the first attempt is free, since a damaged storage
                     // fails again.
                     if (!storage.was_tried.exchange(true))
                       EarnWork(storage.length);
                     return VerifyPinned(storage, *source, threads);
                   }));
}

absl::Status InStorage(const Storage& storage, const absl::Status& status) {
  if (status.ok() || storage.name.empty()) return status;
  return Within(absl::StrCat("storage ", Quote(storage.name)), status);
}

}  // namespace tensorgate
