#include "containers/zip_data.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "base/fault.h"
#include "base/parallel.h"
#include "base/read_ahead.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "kernels/crc32.h"
#include "parsers/codecs/stream.h"
#include "validators/zip/directory.h"

namespace tensorgate {
namespace {

// The work that a thread takes at a time.
constexpr uint64_t kBatchBytes = 8 << 20;

// A whole deflated member, or up to kBatchBytes of a stored one.
struct Piece {
  const ZipMember* member;
  uint64_t start;
  uint64_t length;
  absl::StatusOr<uint32_t> crc = 0;
};

std::vector<Piece> CutIntoPieces(std::span<const ZipMember* const> members) {
  std::vector<Piece> pieces;
  pieces.reserve(members.size());
  for (const ZipMember* member : members) {
    const uint64_t step = member->deflated() ? member->size : kBatchBytes;
    uint64_t start = 0;
    do {
      pieces.push_back({member, start, std::min(step, member->size - start)});
      start += step;
    } while (start < member->size);
  }
  return pieces;
}

std::vector<std::span<Piece>> GroupIntoBatches(std::span<Piece> pieces) {
  std::vector<std::span<Piece>> batches;
  while (!pieces.empty()) {
    size_t count = 0;
    for (uint64_t bytes = 0; count < pieces.size() && bytes < kBatchBytes;
         ++count)
      bytes += pieces[count].length;
    batches.push_back(Prefix(pieces, count));
    pieces = DropPrefix(pieces, count);
  }
  return batches;
}

absl::StatusOr<uint32_t> StoredCrc(const Piece& piece, ReadAhead& reader,
                                   uint64_t batch_end) {
  uint32_t crc = 0;
  uint64_t offset = piece.member->data_offset + piece.start;
  for (uint64_t left = piece.length; left != 0;) {
    ASSIGN_OR_RETURN(const ByteSpan bytes, reader.From(offset, 1, batch_end));
    const ByteSpan own = Prefix(bytes, left);
    crc = Crc32(own, crc);
    offset += own.size();
    left -= own.size();
  }
  return crc;
}

absl::StatusOr<uint32_t> InflatedCrc(const Source& source,
                                     const ZipMember& member) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream,
                   OpenZipMember(source, member));
  ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(std::min(
                                      member.size, ReadAhead::kCapacity)));
  uint32_t crc = 0;
  for (uint64_t left = member.size; left != 0;) {
    const MutableByteSpan bytes = Prefix(buffer.bytes(), left);
    RETURN_IF_ERROR(stream->Read(bytes));
    crc = Crc32(bytes, crc);
    left -= bytes.size();
  }
  RETURN_IF_ERROR(stream->Finish());
  return crc;
}

void ComputeCrcs(const Source& source, std::span<Piece> batch) {
  ReadAhead reader(source);
  const Piece& last = batch.back();
  const uint64_t end = last.member->data_offset + last.start + last.length;
  for (Piece& piece : batch) {
    piece.crc = piece.member->deflated() ? InflatedCrc(source, *piece.member)
                                         : StoredCrc(piece, reader, end);
  }
}

std::vector<Piece> ComputePieces(const Source& source,
                                 std::span<const ZipMember* const> members,
                                 unsigned threads) {
  std::vector<Piece> pieces = CutIntoPieces(members);
  const std::vector<std::span<Piece>> batches = GroupIntoBatches(pieces);
  // No task fails: each piece keeps its own error.
  ParallelFor(batches.size(), threads, [&](size_t i) {
    ComputeCrcs(source, batches[i]);
    return absl::OkStatus();
  }).IgnoreError();
  return pieces;
}

// `pieces` are all those of one member.
absl::Status CheckJoinedCrc(std::span<const Piece> pieces) {
  const ZipMember& member = *pieces.front().member;
  uint32_t crc = 0;
  for (const Piece& piece : pieces) {
    if (!piece.crc.ok()) return Within(member.label(), piece.crc.status());
    crc = piece.start == 0 ? *piece.crc
                           : JoinCrc32(crc, *piece.crc, piece.length);
  }
  return CheckZipCrc(member, crc);
}

}  // namespace

absl::StatusOr<std::unique_ptr<ByteStream>> OpenZipMember(
    const Source& source, const ZipMember& member) {
  RETURN_IF_ERROR(CheckZipReadable(member));
  if (member.deflated())
    return Inflate(source, member.data_offset, member.compressed_size);
  return std::make_unique<RangeStream>(source, member.data_offset);
}

absl::Status VerifyStoredData(const Source& data, const ZipMember& member,
                              unsigned threads) {
  ZipMember at_start = member;
  at_start.data_offset = 0;
  std::vector<Piece> pieces =
      ComputePieces(data, std::array{&std::as_const(at_start)}, threads);
  for (Piece& piece : pieces) piece.member = &member;
  return CheckJoinedCrc(pieces);
}

void VerifyZipMembers(
    const Source& source, std::span<const ZipMember* const> members,
    unsigned threads,
    absl::FunctionRef<void(const ZipMember&, const absl::Status&)> report) {
  // Reading ahead pays only in the file's order.
  std::vector<const ZipMember*> order(members.begin(), members.end());
  std::ranges::sort(order, {}, &ZipMember::data_offset);
  const std::vector<Piece> pieces = ComputePieces(source, order, threads);
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto last = std::find_if(
        first, pieces.end(),
        [&](const Piece& piece) { return piece.member != first->member; });
    if (const absl::Status status = CheckJoinedCrc({first, last}); !status.ok())
      report(*first->member, status);
    first = last;
  }
}

}  // namespace tensorgate
