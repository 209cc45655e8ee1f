// Laws that hold for any bytes, shared by the properties and the fuzzers.
#ifndef TENSORGATE_TESTS_ARCHIVE_ORACLES_H_
#define TENSORGATE_TESTS_ARCHIVE_ORACLES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/findings.h"
#include "containers/zip_archive.h"
#include "tensorgate/options.h"

namespace tensorgate::test {

using NamedBytes = std::vector<std::pair<std::string, std::string>>;

struct Unpacked {
  Findings findings;
  // The members that could be read.
  NamedBytes members;
  // The first law that was broken; empty if none was.
  std::string violation;

  // The ids of the findings' rules, each once, joined by spaces.
  std::string rules() const;
};

inline constexpr Limits kArchiveLimits = {.max_memory_bytes = 64 << 20,
                                          .max_expanded_bytes = 16 << 20};

// Opens, verifies and reads everything. The laws: no internal error; members
// lie in the file and apart; and for each of them, verifying and reading agree
// with inflating it in one piece with another library.
Unpacked UnpackZip(std::string_view bytes, ZipNames names = ZipNames::kExact);

// The laws: no internal error; members lie in the file, aligned and in order;
// and an archive that is ok still gives them when written again.
Unpacked UnpackTar(std::string_view bytes);

// One header with a right checksum. `size` is the field's text.
std::string TarBlock(std::string_view name, std::string_view size,
                     char type = '0', std::string_view prefix = "");
// A header, and the data in whole blocks.
std::string TarEntry(std::string_view name, std::string_view data,
                     char type = '0');
std::string PaxRecord(std::string_view key, std::string_view value);
// Rewrites the checksum of the header at `offset`.
void FixTarChecksum(std::string& bytes, size_t offset);

}  // namespace tensorgate::test

#endif  // TENSORGATE_TESTS_ARCHIVE_ORACLES_H_
