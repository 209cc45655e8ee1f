#include "tests/archive/packers.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>

#include <cstdint>
#include <vector>

#include "tests/archive/zip_builder.h"

namespace tensorgate::test {
namespace {

// Each of these returns how much of `out` it filled.

size_t WithDeflate(bool is_gzip, std::string_view data, std::string& out) {
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(1);
  const size_t size =
      (is_gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress)(
          compressor, data.data(), data.size(), out.data(), out.size());
  libdeflate_free_compressor(compressor);
  return size;
}

size_t WithBzip2(std::string data, std::string& out) {
  auto size = static_cast<unsigned>(out.size());
  BZ2_bzBuffToBuffCompress(out.data(), &size, data.data(),
                           static_cast<unsigned>(data.size()), 1, 0, 0);
  return size;
}

size_t WithLzma(bool is_xz, std::string_view data, std::string& out) {
  lzma_options_lzma options;
  lzma_lzma_preset(&options, 0);
  lzma_stream stream = LZMA_STREAM_INIT;
  const lzma_ret started = is_xz
                               ? lzma_easy_encoder(&stream, 0, LZMA_CHECK_CRC32)
                               : lzma_alone_encoder(&stream, &options);
  stream.next_in = reinterpret_cast<const uint8_t*>(data.data());
  stream.avail_in = data.size();
  stream.next_out = reinterpret_cast<uint8_t*>(out.data());
  stream.avail_out = out.size();
  const bool ended =
      started == LZMA_OK && lzma_code(&stream, LZMA_FINISH) == LZMA_STREAM_END;
  const size_t size = ended ? stream.total_out : 0;
  lzma_end(&stream);
  return size;
}

size_t WithLz4(std::string_view data, std::string& out) {
  LZ4F_preferences_t preferences = LZ4F_INIT_PREFERENCES;
  preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
  return LZ4F_compressFrame(out.data(), out.size(), data.data(), data.size(),
                            &preferences);
}

size_t WithZstd(std::string_view data, std::string& out) {
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 17);
  const size_t size =
      ZSTD_compress2(context, out.data(), out.size(), data.data(), data.size());
  ZSTD_freeCCtx(context);
  return size;
}

size_t CompressInto(std::string_view codec, std::string_view data,
                    std::string& out) {
  if (codec == "gzip" || codec == "zlib")
    return WithDeflate(codec == "gzip", data, out);
  if (codec == "xz" || codec == "lzma")
    return WithLzma(codec == "xz", data, out);
  if (codec == "bzip2") return WithBzip2(std::string(data), out);
  return codec == "lz4" ? WithLz4(data, out) : WithZstd(data, out);
}

}  // namespace

std::string Compress(std::string_view codec, std::string_view data) {
  std::string out(data.size() + data.size() / 8 + 1024, '\0');
  out.resize(CompressInto(codec, data, out));
  return out;
}

std::string TarOf(const NamedBytes& members) {
  std::string bytes;
  for (const auto& [name, data] : members) bytes += TarEntry("./" + name, data);
  return bytes + std::string(1024, '\0');
}

std::string ZipOf(const NamedBytes& members, bool deflate) {
  std::vector<ZipEntry> entries;
  for (const auto& [name, data] : members)
    entries.push_back({.name = name, .data = data, .deflate = deflate});
  return BuildZip(entries).bytes;
}

constexpr std::array<Wrapper, 5> kWrappers = {{
    {"stored.zip", [](const NamedBytes& all) { return ZipOf(all); }},
    {"deflated.zip", [](const NamedBytes& all) { return ZipOf(all, true); }},
    {"plain.tar", TarOf},
    {"packed.tar.gz",
     [](const NamedBytes& all) { return Compress("gzip", TarOf(all)); }},
    {"packed.tar.zst",
     [](const NamedBytes& all) { return Compress("zstd", TarOf(all)); }},
}};

}  // namespace tensorgate::test
