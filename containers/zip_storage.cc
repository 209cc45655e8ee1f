#include "containers/zip_storage.h"

#include <array>
#include <memory>

#include "base/slice.h"
#include "base/status_macros.h"
#include "kernels/crc32.h"
#include "parsers/codecs/stream.h"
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
      member.data_offset + (member.deflated() ? 0 : header.size());
  ASSIGN_OR_RETURN(
      Storage* const storage,
      model.AddStorage(input, offset, member.size - header.size()));
  storage->name = member.name;
  storage->fault = CheckZipReadable(member);
  if (member.has_crc) storage->crc32 = CrcOfRest(member, header);
  if (member.deflated()) storage->decoder = Inflater(member, header.size());
  return storage;
}

}  // namespace tensorgate
