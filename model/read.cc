#include "model/read.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "base/fault.h"
#include "base/memory_lease.h"
#include "base/parallel.h"
#include "base/prefault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "kernels/convert.h"
#include "kernels/crc32.h"
#include "kernels/normalize.h"
#include "model/gather.h"
#include "model/model_reads.h"

namespace tensorgate {
namespace {

using SharedSource = std::shared_ptr<const Source>;

constexpr uint64_t kLargerThanCache = 32 << 20;

bool IsVerifiedByReading(const TensorRecord& record) {
  return record.storage->crc32 && SpansStorage(record);
}

// Turns `count` stored elements into the caller's, a cache-sized chunk at a
// time.
class Pump {
 public:
  Pump(const Layout& layout, DType dtype, uint64_t count,
       Stores stores = Stores::kCached)
      : layout_(layout), dtype_(dtype), stores_(stores), left_(count) {}

  absl::Status Fill(MutableByteSpan out,
                    absl::FunctionRef<absl::Status(MutableByteSpan)> fetch) {
    const bool converting = dtype_ != layout_.dtype;
    const uint64_t chunk = ChunkElements(layout_.dtype, dtype_);
    if (converting && scratch_.size() == 0) {
      ASSIGN_OR_RETURN(scratch_, Buffer::Allocate(*ByteLength(
                                     layout_.dtype, std::min(chunk, left_))));
    }
    while (!out.empty() && left_ > 0) {
      const uint64_t count = std::min(chunk, left_);
      const MutableByteSpan target = out.first(*ByteLength(dtype_, count));
      const MutableByteSpan stored =
          converting ? scratch_.bytes().first(*ByteLength(layout_.dtype, count))
                     : target;
      RETURN_IF_ERROR(fetch(stored));
      Normalize(layout_, stored);
      if (converting)
        RETURN_IF_ERROR(ConvertElements(layout_.dtype, stored, dtype_, target,
                                        count, stores_));
      out = out.subspan(target.size());
      left_ -= count;
    }
    return absl::OkStatus();
  }

 private:
  const Layout& layout_;
  const DType dtype_;
  const Stores stores_;
  uint64_t left_;
  Buffer scratch_;
};

class RecordStream final : public ByteStream {
 public:
  RecordStream(const TensorRecord& record, DType dtype, SharedSource source,
               std::unique_ptr<ByteStream> stored, bool verify)
      : source_(std::move(source)),
        stored_(std::move(stored)),
        pump_(record.layout, dtype, record.elements),
        verify_(verify) {}

  absl::Status Read(MutableByteSpan out) override {
    return pump_.Fill(
        out, [&](MutableByteSpan chunk) { return stored_->Read(chunk); });
  }
  absl::Status Finish() override {
    return verify_ ? stored_->Finish() : absl::OkStatus();
  }

 private:
  SharedSource source_;
  std::unique_ptr<ByteStream> stored_;
  Pump pump_;
  bool verify_;
};

// Random access to the elements of a strided view.
struct ViewBytes {
  SharedSource source;
  uint64_t first;
  unsigned threads;
};

absl::StatusOr<ViewBytes> HoldExtent(const TensorRecord& record,
                                     const Source& source) {
  const Storage& storage = *record.storage;
  const uint64_t extent = *ExtentBytes(record.layout);
  const bool whole = SpansStorage(record);
  TakeMemory(extent);
  ASSIGN_OR_RETURN(
      const auto stream,
      OpenStream(storage, source, record.layout.byte_offset, whole));
  ASSIGN_OR_RETURN(SharedSource held, HeldSource::Read(*stream, extent));
  if (whole) RETURN_IF_ERROR(stream->Finish());
  return ViewBytes{std::move(held), 0, storage.file->threads()};
}

ViewBytes InCache(const TensorRecord& record, SharedSource cached) {
  const ModelFile& file = *record.storage->file;
  // Bytes that are unpacked come out in order, so one thread reads them.
  return {std::move(cached), record.layout.byte_offset,
          file.reads().WouldHold(*record.storage) ? file.threads() : 1};
}

absl::StatusOr<ViewBytes> OpenView(const TensorRecord& record,
                                   SharedSource source) {
  // Known in advance, so a view that would take too long is refused at once.
  RETURN_IF_ERROR(ChargeWork(GatherWork(record.layout)));
  const Storage& storage = *record.storage;
  ModelReads& reads = storage.file->reads();
  const uint64_t extent = *ExtentBytes(record.layout);
  const bool is_sparse = extent / 4 > record.bytes;
  const bool is_small = extent <= reads.cache_bytes();

  if (storage.decoder) {
    // A diff holds two views at once.
    const bool is_dense_and_fits =
        !is_sparse && extent <= reads.limits().max_memory_bytes / 2;
    if (is_dense_and_fits && !reads.IsSmall(storage))
      return HoldExtent(record, *source);
    if (SharedSource cached =
            reads.Find(storage, source, record.layout.byte_offset + extent))
      return InCache(record, std::move(cached));
    if (is_small || !storage.unpacker) return HoldExtent(record, *source);
    ASSIGN_OR_RETURN(SharedSource cached, reads.Require(storage, source));
    return InCache(record, std::move(cached));
  }

  const bool reads_outweigh_extent = record.elements >= extent / kWorkPerRead;
  const bool is_scattered = IsInterleaved(record.layout);
  if (is_sparse || is_scattered) {
    const uint64_t cost =
        reads_outweigh_extent ? extent : record.elements * kWorkPerRead;
    if (SharedSource cached = reads.Find(storage, source, cost))
      return InCache(record, std::move(cached));
  }
  if (is_scattered && is_small && reads_outweigh_extent)
    return HoldExtent(record, *source);
  if (IsVerifiedByReading(record))
    RETURN_IF_ERROR(VerifyPinned(storage, *source));
  return ViewBytes{std::move(source), StartOf(record), storage.file->threads()};
}

// Each band of a transposed matrix passes over all of it, so they are few.
uint64_t BandBytes(const TensorRecord& record) {
  const uint64_t most =
      record.storage->file->reads().limits().max_memory_bytes / 4;
  return std::min(
      record.bytes,
      std::max<uint64_t>(16 << 20, std::min(record.bytes / 32, most)));
}

absl::StatusOr<std::unique_ptr<ByteStream>> StreamContiguous(
    const TensorRecord& record, DType dtype, SharedSource source) {
  const Storage& storage = *record.storage;
  ModelReads& reads = storage.file->reads();
  const bool whole = SpansStorage(record);
  // An empty tensor may claim any offset, and needs none.
  const uint64_t begin = record.elements > 0 ? record.layout.byte_offset : 0;
  if (storage.decoder && (!whole || reads.IsSmall(storage))) {
    if (SharedSource cached =
            reads.Find(storage, source, begin + record.bytes)) {
      auto stored = std::make_unique<RangeStream>(*cached, begin);
      return std::make_unique<RecordStream>(record, dtype, std::move(cached),
                                            std::move(stored),
                                            /*verify=*/false);
    }
  }
  ASSIGN_OR_RETURN(auto stored, OpenStream(storage, *source, begin, whole));
  return std::make_unique<RecordStream>(record, dtype, std::move(source),
                                        std::move(stored), whole);
}

// Pins the source, and allows the work that reading `bytes` of it once takes.
absl::StatusOr<SharedSource> BeginRead(const Storage& storage, uint64_t bytes) {
  storage.file->reads().Admit();
  EarnWork(
      (CheckedU64(bytes) * kWorkPerDecodedByte + 2 * kWorkPerRead).Saturated());
  RETURN_IF_ERROR(ChargeWork(0));
  return Pin(storage);
}

absl::StatusOr<SharedSource> BeginRead(const TensorRecord& record) {
  return BeginRead(*record.storage, record.bytes);
}

absl::StatusOr<uint32_t> PumpPart(
    const TensorRecord& record, DType dtype, uint64_t count, Stores stores,
    absl::FunctionRef<absl::Status(MutableByteSpan)> fetch,
    MutableByteSpan out) {
  const bool verify = IsVerifiedByReading(record);
  uint32_t crc = 0;
  RETURN_IF_ERROR(Pump(record.layout, dtype, count, stores)
                      .Fill(out, [&](MutableByteSpan chunk) -> absl::Status {
                        RETURN_IF_ERROR(fetch(chunk));
                        if (verify) crc = Crc32(chunk, crc);
                        return absl::OkStatus();
                      }));
  return crc;
}

absl::StatusOr<uint32_t> FillPart(const TensorRecord& record,
                                  const Source& source, DType dtype, Part part,
                                  Stores stores, MutableByteSpan out) {
  RangeStream stored(
      source, StartOf(record) + *ByteLength(record.layout.dtype, part.first));
  return PumpPart(
      record, dtype, part.count, stores,
      [&](MutableByteSpan chunk) { return stored.Read(chunk); }, out);
}

uint64_t PartElements(const TensorRecord& record, DType dtype) {
  return ChunkElements(record.layout.dtype, dtype) * (kPartBytes / kChunkBytes);
}

// Threads share a plain run, each taking the CRC of its parts.
absl::Status ReadInParts(const TensorRecord& record, const Source& source,
                         DType dtype, MutableByteSpan out, Memory memory) {
  const uint64_t part_elements = PartElements(record, dtype);
  const Stores stores =
      out.size() > kLargerThanCache ? Stores::kStreaming : Stores::kCached;
  const auto part_of = [&](size_t index) -> Part {
    const uint64_t first = index * part_elements;
    return {first, std::min(part_elements, record.elements - first)};
  };
  // An empty tensor has one part too, since its storage has a checksum.
  absl::InlinedVector<uint32_t, 4> crcs(std::max<uint64_t>(
      1, (record.elements + part_elements - 1) / part_elements));
  FreshBuffer fresh(out);
  const auto read = [&](size_t index) -> absl::Status {
    const Part part = part_of(index);
    const MutableByteSpan target = out.subspan(*ByteLength(dtype, part.first),
                                               *ByteLength(dtype, part.count));
    if (memory == Memory::kFresh) fresh.Prepare(target);
    ASSIGN_OR_RETURN(crcs[index],
                     FillPart(record, source, dtype, part, stores, target));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ParallelFor(crcs.size(), record.storage->file->threads(), read));
  PartChecker checker;
  for (size_t index = 0; index < crcs.size(); ++index)
    RETURN_IF_ERROR(checker.Add(record, part_of(index), crcs[index]));
  return absl::OkStatus();
}

}  // namespace

uint64_t ChunkElements(DType from, DType to) {
  const auto width = [](DType dtype) {
    return std::max(1U, Info(dtype).block_bytes / Info(dtype).block_elements);
  };
  return kChunkBytes / std::max(width(from), width(to));
}

bool SpansStorage(const TensorRecord& record) {
  return record.layout.byte_offset == 0 &&
         ExtentBytes(record.layout) == record.storage->length;
}

absl::StatusOr<uint64_t> LengthAs(const TensorRecord& record, DType dtype) {
  RETURN_IF_ERROR(record.unreadable);
  RETURN_IF_ERROR(CheckConvertible(record.layout.dtype, dtype));
  const std::optional<uint64_t> length = ByteLength(dtype, record.elements);
  if (!length)
    return Fault(rules::kShapeOverflow,
                 "the converted byte length overflows 64 bits");
  return *length;
}

bool IsPlainRun(const TensorRecord& record) {
  return !record.storage->decoder && IsContiguous(record.layout);
}

absl::StatusOr<uint32_t> ReadPart(const TensorRecord& record, DType dtype,
                                  Part part, MutableByteSpan out) {
  ASSIGN_OR_RETURN(
      const SharedSource source,
      BeginRead(*record.storage, *ByteLength(record.layout.dtype, part.count)));
  return FillPart(record, *source, dtype, part, Stores::kCached, out);
}

absl::Status ReadRecordFrom(ByteSpan stored, const TensorRecord& record,
                            DType dtype, MutableByteSpan out) {
  const auto fetch = [&](MutableByteSpan chunk) {
    std::ranges::copy(stored.first(chunk.size()), chunk.begin());
    stored = stored.subspan(chunk.size());
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const uint32_t crc, PumpPart(record, dtype, record.elements,
                                                Stores::kCached, fetch, out));
  return PartChecker().Add(record, {0, record.elements}, crc);
}

absl::Status ReadAround(const Storage& storage, uint64_t offset,
                        uint64_t wanted_bytes, MutableByteSpan out) {
  ASSIGN_OR_RETURN(const SharedSource source, BeginRead(storage, wanted_bytes));
  return source->ReadAt(offset, out);
}

absl::Status PartChecker::Add(const TensorRecord& record, Part part,
                              uint32_t crc) {
  if (!IsVerifiedByReading(record)) return absl::OkStatus();
  crc_ =
      part.first == 0
          ? crc
          : JoinCrc32(crc_, crc, *ByteLength(record.layout.dtype, part.count));
  if (part.first + part.count < record.elements) return absl::OkStatus();
  return CheckCrc(*record.storage, crc_);
}

absl::Status ReadRecord(const TensorRecord& record, DType dtype,
                        MutableByteSpan out, Memory memory) {
  if (IsPlainRun(record)) {
    ASSIGN_OR_RETURN(const SharedSource source, BeginRead(record));
    return ReadInParts(record, *source, dtype, out, memory);
  }
  if (!IsContiguous(record.layout) && dtype == record.layout.dtype) {
    ASSIGN_OR_RETURN(SharedSource source, BeginRead(record));
    ASSIGN_OR_RETURN(const ViewBytes view, OpenView(record, std::move(source)));
    RETURN_IF_ERROR(
        Gather(*view.source, view.first, record.layout, out, view.threads));
    Normalize(record.layout, out);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const auto stream, StreamRecord(record, dtype));
  const uint64_t part_bytes = *ByteLength(dtype, PartElements(record, dtype));
  FreshBuffer fresh(out);
  for (MutableByteSpan rest = out; !rest.empty();) {
    const MutableByteSpan part = Prefix(rest, part_bytes);
    if (memory == Memory::kFresh) fresh.Prepare(part);
    RETURN_IF_ERROR(stream->Read(part));
    rest = DropPrefix(rest, part.size());
  }
  return stream->Finish();
}

absl::StatusOr<std::unique_ptr<ByteStream>> StreamRecord(
    const TensorRecord& record, DType dtype) {
  ASSIGN_OR_RETURN(SharedSource source, BeginRead(record));
  if (IsContiguous(record.layout))
    return StreamContiguous(record, dtype, std::move(source));
  ASSIGN_OR_RETURN(ViewBytes view, OpenView(record, std::move(source)));
  TakeMemory(BandBytes(record));
  auto stored = GatherInBands(*view.source, view.first, record.layout,
                              view.threads, BandBytes(record));
  return std::make_unique<RecordStream>(record, dtype, std::move(view.source),
                                        std::move(stored), /*verify=*/false);
}

bool IsMappable(const TensorRecord& record) {
  const DTypeInfo& info = Info(record.layout.dtype);
  // The largest power of two that divides the block: an element's own size.
  const uint64_t alignment = uint64_t{1}
                             << std::min(std::countr_zero(info.block_bytes),
                                         info.block_elements > 1 ? 2 : 4);
  return record.bytes > 0 && StartOf(record) % alignment == 0 &&
         IsPlainRun(record) && !NeedsNormalizing(record.layout);
}

absl::StatusOr<std::optional<Buffer>> MapRecord(const TensorRecord& record) {
  RETURN_IF_ERROR(record.unreadable);
  ASSIGN_OR_RETURN(const SharedSource source, Pin(*record.storage));
  if (!IsMappable(record)) return std::nullopt;
  return source->Map(StartOf(record), record.bytes);
}

}  // namespace tensorgate
