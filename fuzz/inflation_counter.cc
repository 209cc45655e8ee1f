// The linker's --wrap sends the library's calls here, so the count owes nothing
// to the code under test.
#include "fuzz/inflation_counter.h"

#include <atomic>

#include "bzlib.h"
#include "lz4frame.h"
#include "lzma.h"
#include "zlib-ng.h"
#include "zstd.h"

namespace {

std::atomic<uint64_t> inflated = 0;

template <typename Stream, typename Call>
auto Counted(const Stream* stream, Call call) {
  const uint64_t room = stream->avail_out;
  const auto result = call();
  inflated += room - stream->avail_out;
  return result;
}

}  // namespace

uint64_t tensorgate::fuzz::InflatedBytes() { return inflated; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// misc-use-internal-linkage)
extern "C" {

decltype(zng_inflate) __real_zng_inflate;
decltype(BZ2_bzDecompress) __real_BZ2_bzDecompress;
decltype(lzma_code) __real_lzma_code;
decltype(LZ4F_decompress) __real_LZ4F_decompress;
decltype(ZSTD_decompressStream) __real_ZSTD_decompressStream;

int32_t __wrap_zng_inflate(zng_stream* stream, int32_t flush) {
  return Counted(stream, [&] { return __real_zng_inflate(stream, flush); });
}

int __wrap_BZ2_bzDecompress(bz_stream* stream) {
  return Counted(stream, [&] { return __real_BZ2_bzDecompress(stream); });
}

lzma_ret __wrap_lzma_code(lzma_stream* stream, lzma_action action) {
  return Counted(stream, [&] { return __real_lzma_code(stream, action); });
}

size_t __wrap_LZ4F_decompress(LZ4F_dctx* context, void* out, size_t* written,
                              const void* in, size_t* read,
                              const LZ4F_decompressOptions_t* options) {
  const size_t hint =
      __real_LZ4F_decompress(context, out, written, in, read, options);
  inflated += *written;
  return hint;
}

size_t __wrap_ZSTD_decompressStream(ZSTD_DStream* context, ZSTD_outBuffer* out,
                                    ZSTD_inBuffer* in) {
  const size_t before = out->pos;
  const size_t hint = __real_ZSTD_decompressStream(context, out, in);
  inflated += out->pos - before;
  return hint;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// misc-use-internal-linkage)
