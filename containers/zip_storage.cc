#include "containers/zip_storage.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/unpack.h"
#include "kernels/crc32.h"
#include "parsers/codecs/stream.h"
#include "validators/checksum.h"
#include "validators/zip/directory.h"

namespace tensorgate {
namespace {

Decoder Inflater(const ZipMember& member, uint64_t skipped) {
  return
      [offset = member.data_offset, length = member.compressed_size, skipped](
          const Source& source) -> absl::StatusOr<std::unique_ptr<ByteStream>> {
        ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> stream,
                         Inflate(source, offset, length));
        std::array<uint8_t, 512> unused;
        for (uint64_t done = 0; done < skipped; done += unused.size()) {
          RETURN_IF_ERROR(stream->Read(Prefix(unused, skipped - done)));
        }
        return stream;
      };
}

Unpacker UnpackerOf(const ZipMember& member, uint64_t skipped) {
  return [offset = member.data_offset, length = member.compressed_size,
          size = member.size,
          crc = member.has_crc ? std::optional(member.crc) : std::nullopt,
          skipped](
             std::shared_ptr<const Source> source,
             Budget& budget) -> absl::StatusOr<std::shared_ptr<const Source>> {
    ASSIGN_OR_RETURN(
        const UnpackedBytes bytes,
        Unpack({&kRawDeflate, std::move(source), offset, length, size},
               budget));
    RETURN_IF_ERROR(bytes.damage);
    if (crc) RETURN_IF_ERROR(CheckCrc("its data", *crc, bytes.crc, offset));
    return std::make_shared<SliceSource>(bytes.source, skipped, size - skipped);
  };
}

// Few loaders look into a storage, so only those pay for finding it.
Decoder Finder(const ZipMember& member, uint64_t skipped) {
  return [header_offset = member.header_offset, skipped](const Source& source)
             -> absl::StatusOr<std::unique_ptr<ByteStream>> {
    ASSIGN_OR_RETURN(const uint64_t offset, FindZipData(source, header_offset));
    return std::make_unique<RangeStream>(source, offset + skipped);
  };
}

// The CRC of the bytes after `header`. A CRC is linear, so XOR removes the
// header's contribution without reading the rest.
uint32_t CrcOfRest(const ZipMember& member, ByteSpan header) {
  if (header.empty()) return member.crc;
  return member.crc ^ JoinCrc32(Crc32(header), 0, member.size - header.size());
}

}  // namespace

absl::StatusOr<Storage*> AddZipStorage(ModelBuilder& model, const Input& input,
                                       const ZipMember& member,
                                       ByteSpan header) {
  const uint64_t offset =
      member.is_skipped
          ? member.header_offset
          : member.data_offset + (member.deflated() ? 0 : header.size());
  ASSIGN_OR_RETURN(
      Storage* const storage,
      model.AddStorage(input, offset, member.size - header.size()));
  storage->name = member.name;
  if (member.is_skipped) {
    storage->decoder = Finder(member, header.size());
  } else {
    storage->fault = CheckZipReadable(member);
  }
  if (member.has_crc) storage->crc32 = CrcOfRest(member, header);
  if (!member.deflated()) return storage;
  storage->decoder = Inflater(member, header.size());
  storage->unpacker = UnpackerOf(member, header.size());
  storage->padding = member.compressed_size -
                     std::min(member.compressed_size, storage->length);
  return storage;
}

}  // namespace tensorgate
