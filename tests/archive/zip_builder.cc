#include "tests/archive/zip_builder.h"

#include "absl/strings/str_cat.h"
#include "libdeflate.h"

namespace tensorgate::test {
namespace {

constexpr uint32_t kPlaceholder = 0xFFFFFFFF;

std::string U16(uint64_t value) { return LittleEndian(value, 2); }
std::string U32(uint64_t value) { return LittleEndian(value, 4); }
std::string U64(uint64_t value) { return LittleEndian(value, 8); }

struct Claims {
  uint32_t crc = 0;
  uint64_t compressed_size = 0;
  uint64_t size = 0;
};

// The fields that both headers have. `offset` goes into a central ZIP64 field.
std::string SharedFields(const ZipEntry& entry, const Claims& claims,
                         bool zip64, std::string_view offset,
                         std::string& extra) {
  extra = entry.extra;
  if (zip64)
    extra = absl::StrCat(U16(1), U16(16 + offset.size()), U64(claims.size),
                         U64(claims.compressed_size), offset, extra);
  return absl::StrCat(
      U16(45), U16(entry.flags | (entry.descriptor_bytes != 0 ? 8 : 0)),
      U16(entry.method.value_or(entry.deflate ? 8 : 0)), U32(0),
      U32(claims.crc), U32(zip64 ? kPlaceholder : claims.compressed_size),
      U32(zip64 ? kPlaceholder : claims.size), U16(entry.name.size()),
      U16(extra.size()));
}

std::string LocalHeader(const ZipEntry& entry, const Claims& claims) {
  std::string extra;
  const std::string shared =
      SharedFields(entry, entry.descriptor_bytes != 0 ? Claims{} : claims,
                   entry.local_zip64, "", extra);
  return absl::StrCat("PK\3\4", shared, entry.name, extra);
}

std::string CentralHeader(const ZipEntry& entry, const Claims& claims,
                          uint64_t offset) {
  std::string extra;
  const std::string shared =
      SharedFields(entry, claims, entry.central_zip64, U64(offset), extra);
  return absl::StrCat("PK\1\2", U16(45), shared, std::string(10, '\0'),
                      U32(entry.central_zip64 ? kPlaceholder : offset),
                      entry.name, extra);
}

std::string Descriptor(int length, const Claims& claims) {
  if (length == 0) return "";
  const size_t width = length >= 20 ? 8 : 4;
  return absl::StrCat(length % 8 == 0 ? "PK\7\b" : "", U32(claims.crc),
                      LittleEndian(claims.compressed_size, width),
                      LittleEndian(claims.size, width));
}

}  // namespace

std::string LittleEndian(uint64_t value, size_t bytes) {
  std::string out;
  for (size_t i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
  return out;
}

uint32_t CrcOf(std::string_view data) {
  return libdeflate_crc32(0, data.data(), data.size());
}

std::string Deflate(std::string_view data) {
  static libdeflate_compressor* const compressor =
      libdeflate_alloc_compressor(9);
  std::string out(libdeflate_deflate_compress_bound(compressor, data.size()),
                  '\0');
  out.resize(libdeflate_deflate_compress(compressor, data.data(), data.size(),
                                         out.data(), out.size()));
  return out;
}

BuiltZip BuildZip(std::span<const ZipEntry> entries, const ZipEnding& ending) {
  BuiltZip zip;
  std::string directory;
  uint64_t holes = 0;
  for (const ZipEntry& entry : entries) {
    const std::string payload = entry.payload.value_or(
        entry.deflate ? Deflate(entry.data) : entry.data);
    const Claims claims{entry.crc.value_or(CrcOf(entry.data)),
                        payload.size() + entry.hole,
                        entry.size.value_or(entry.data.size() + entry.hole)};
    zip.bytes += entry.gap;
    zip.local.push_back(zip.bytes.size());
    zip.central.push_back(directory.size());
    directory += CentralHeader(entry, claims, zip.bytes.size() + holes);
    zip.bytes += LocalHeader(entry, claims);
    zip.data.push_back(zip.bytes.size());
    zip.bytes += payload + Descriptor(entry.descriptor_bytes, claims);
    holes += entry.hole;
  }
  for (size_t& central : zip.central) central += zip.bytes.size();
  const uint64_t offset = zip.bytes.size() + holes;
  zip.bytes += directory;
  zip.zip64_end = zip.bytes.size();
  if (ending.zip64) {
    zip.bytes += absl::StrCat("PK\6\6", U64(44), U16(45), U16(45), U64(0),
                              U64(entries.size()), U64(entries.size()),
                              U64(directory.size()), U64(offset), "PK\6\7",
                              U32(0), U64(offset + directory.size()), U32(1));
  }
  zip.end = zip.bytes.size();
  const std::string count = U16(ending.zip64 ? 0xFFFF : entries.size());
  zip.bytes +=
      absl::StrCat("PK\5\6", U32(0), count, count, U32(directory.size()),
                   U32(ending.zip64 ? kPlaceholder : offset),
                   U16(ending.comment.size()), ending.comment);
  return zip;
}

}  // namespace tensorgate::test
