// Writes ZIP archives in each of the forms that real writers use.
#ifndef TENSORGATE_TESTS_ARCHIVE_ZIP_BUILDER_H_
#define TENSORGATE_TESTS_ARCHIVE_ZIP_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorgate::test {

struct ZipEntry {
  std::string name;
  std::string data;
  bool deflate = false;
  // 0 for none; 16 or 24; 12 or 20 without the signature.
  int descriptor_bytes = 0;
  // Placeholders and a ZIP64 field in that header.
  bool local_zip64 = false;
  bool central_zip64 = false;
  // In both headers.
  std::string extra;
  uint16_t flags = 0;
  // Declared instead of the truth, in every place.
  std::optional<uint32_t> crc;
  std::optional<uint64_t> size;
  std::optional<uint16_t> method;
  // Written instead of the stored or deflated data.
  std::optional<std::string> payload;
  // Bytes of no member, before the local header.
  std::string gap;
  // Payload that offsets count but the result leaves out, for a huge archive.
  uint64_t hole = 0;
};

struct ZipEnding {
  bool zip64 = false;
  std::string comment;
};

// An archive, and where in `bytes` each record starts.
struct BuiltZip {
  std::string bytes;
  std::vector<size_t> local, data, central;
  size_t zip64_end = 0;
  size_t end = 0;
};

BuiltZip BuildZip(std::span<const ZipEntry> entries,
                  const ZipEnding& ending = {});

std::string LittleEndian(uint64_t value, size_t bytes);
std::string Deflate(std::string_view data);
uint32_t CrcOf(std::string_view data);

}  // namespace tensorgate::test

#endif  // TENSORGATE_TESTS_ARCHIVE_ZIP_BUILDER_H_
