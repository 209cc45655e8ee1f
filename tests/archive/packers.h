// Puts files into each container that tensorgate reads.
#ifndef TENSORGATE_TESTS_ARCHIVE_PACKERS_H_
#define TENSORGATE_TESTS_ARCHIVE_PACKERS_H_

#include <array>
#include <string>
#include <string_view>

#include "tests/archive/oracles.h"

namespace tensorgate::test {

// As reports name them.
inline constexpr std::array<std::string_view, 7> kCodecNames = {
    "gzip", "zlib", "bzip2", "xz", "lzma", "lz4", "zstd"};

// One stream, with a checksum where the format can have one, and a small
// window.
std::string Compress(std::string_view codec, std::string_view data);

// Names start with "./", as those of `tar -C folder .` do.
std::string TarOf(const NamedBytes& members);
std::string ZipOf(const NamedBytes& members, bool deflate = false);

// A way to pack several files, and the name of the result.
struct Wrapper {
  std::string_view name;
  std::string (*pack)(const NamedBytes& members);
};
extern const std::array<Wrapper, 5> kWrappers;

}  // namespace tensorgate::test

#endif  // TENSORGATE_TESTS_ARCHIVE_PACKERS_H_
