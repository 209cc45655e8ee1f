#include "parsers/codecs/decompressor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "bzlib.h"
#include "lz4frame.h"
#include "lzma.h"
#include "zlib-ng.h"
#include "zstd.h"
#include "zstd_errors.h"

namespace tensorgate {
namespace {

absl::Status NoMemory() { return absl::ResourceExhaustedError(""); }

absl::Status Started(bool started) {
  return started ? absl::OkStatus() : NoMemory();
}

class Zlib final : public Decompressor {
 public:
  explicit Zlib(int window_bits) : window_bits_(window_bits) {}
  ~Zlib() override { zng_inflateEnd(&stream_); }

  absl::Status Start() override {
    zng_inflateEnd(&stream_);
    return Started(zng_inflateInit2(&stream_, window_bits_) == Z_OK);
  }

  Progress Step(ByteSpan in, MutableByteSpan out) override {
    stream_.next_in = in.data();
    stream_.avail_in = static_cast<uint32_t>(in.size());
    stream_.next_out = out.data();
    stream_.avail_out = static_cast<uint32_t>(out.size());
    const int result = zng_inflate(&stream_, Z_NO_FLUSH);
    Progress progress{in.size() - stream_.avail_in,
                      out.size() - stream_.avail_out, result == Z_STREAM_END};
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      progress.status = absl::DataLossError(
          stream_.msg != nullptr ? stream_.msg : "invalid data");
    }
    return progress;
  }

  // The window of 32 KiB, and the tables.
  uint64_t memory() const override { return 48 << 10; }

  std::unique_ptr<Decompressor> Fork() const override {
    auto fork = std::make_unique<Zlib>(window_bits_);
    if (zng_inflateCopy(&fork->stream_, &stream_) != Z_OK) return nullptr;
    return fork;
  }

 private:
  int window_bits_;
  // zlib-ng takes the source of a copy by a pointer that is not const.
  mutable zng_stream stream_{};
};

class Bzip2 final : public Decompressor {
 public:
  ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }

  absl::Status Start() override {
    BZ2_bzDecompressEnd(&stream_);
    return Started(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK);
  }

  Progress Step(ByteSpan in, MutableByteSpan out) override {
    stream_.next_in = const_cast<char*>(AsText(in).data());
    stream_.avail_in = static_cast<unsigned>(in.size());
    stream_.next_out = reinterpret_cast<char*>(out.data());
    stream_.avail_out = static_cast<unsigned>(out.size());
    const int result = BZ2_bzDecompress(&stream_);
    Progress progress{in.size() - stream_.avail_in,
                      out.size() - stream_.avail_out, result == BZ_STREAM_END};
    if (result < 0) {
      progress.status = result == BZ_MEM_ERROR
                            ? NoMemory()
                            : absl::DataLossError("invalid data");
    }
    return progress;
  }

  // Four bytes for each of the 900,000 in the largest block, and the tables.
  uint64_t memory() const override { return 3'700'000; }

 private:
  bz_stream stream_{};
};

class Lzma final : public Decompressor {
 public:
  Lzma(bool is_xz, uint64_t max_memory)
      : is_xz_(is_xz), max_memory_(max_memory) {}
  ~Lzma() override { lzma_end(&stream_); }

  absl::Status Start() override {
    const lzma_ret result = is_xz_
                                ? lzma_stream_decoder(&stream_, max_memory_, 0)
                                : lzma_alone_decoder(&stream_, max_memory_);
    return Started(result == LZMA_OK);
  }

  Progress Step(ByteSpan in, MutableByteSpan out) override {
    stream_.next_in = in.data();
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    Progress progress{in.size() - stream_.avail_in,
                      out.size() - stream_.avail_out,
                      result == LZMA_STREAM_END};
    if (result == LZMA_MEMLIMIT_ERROR || result == LZMA_MEM_ERROR) {
      progress.status = NoMemory();
    } else if (result != LZMA_OK && result != LZMA_STREAM_END) {
      progress.status = absl::DataLossError("invalid data");
    }
    return progress;
  }

  uint64_t memory() const override { return lzma_memusage(&stream_); }

 private:
  bool is_xz_;
  uint64_t max_memory_;
  lzma_stream stream_ = LZMA_STREAM_INIT;
};

class Lz4 final : public Decompressor {
 public:
  ~Lz4() override { LZ4F_freeDecompressionContext(context_); }

  // A context is ready for the next frame once one has ended.
  absl::Status Start() override {
    if (context_ == nullptr)
      LZ4F_createDecompressionContext(&context_, LZ4F_VERSION);
    return Started(context_ != nullptr);
  }

  Progress Step(ByteSpan in, MutableByteSpan out) override {
    Progress progress{in.size(), out.size()};
    const size_t hint = LZ4F_decompress(context_, out.data(), &progress.written,
                                        in.data(), &progress.read, nullptr);
    progress.ended = hint == 0;
    if (LZ4F_isError(hint) != 0)
      progress.status = absl::DataLossError(LZ4F_getErrorName(hint));
    return progress;
  }

  // The largest block, of 4 MiB, before and after, and the window.
  uint64_t memory() const override { return (8 << 20) + (256 << 10); }

 private:
  LZ4F_dctx* context_ = nullptr;
};

class Zstd final : public Decompressor {
 public:
  explicit Zstd(uint64_t max_memory) : max_memory_(max_memory) {}
  ~Zstd() override { ZSTD_freeDCtx(context_); }

  // A context is ready for the next frame once one has ended.
  absl::Status Start() override {
    if (context_ != nullptr) return absl::OkStatus();
    context_ = ZSTD_createDCtx();
    if (context_ == nullptr) return NoMemory();
    const ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    const int fitting = static_cast<int>(std::bit_width(max_memory_)) - 1;
    ZSTD_DCtx_setParameter(
        context_, ZSTD_d_windowLogMax,
        std::clamp(fitting, bounds.lowerBound, bounds.upperBound));
    return absl::OkStatus();
  }

  Progress Step(ByteSpan in, MutableByteSpan out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t hint = ZSTD_decompressStream(context_, &to, &from);
    Progress progress{from.pos, to.pos, hint == 0};
    const ZSTD_ErrorCode error = ZSTD_getErrorCode(hint);
    if (error == ZSTD_error_frameParameter_windowTooLarge ||
        error == ZSTD_error_memory_allocation) {
      progress.status = NoMemory();
    } else if (error != ZSTD_error_no_error) {
      progress.status = absl::DataLossError(ZSTD_getErrorString(error));
    }
    return progress;
  }

  uint64_t memory() const override { return ZSTD_sizeof_DCtx(context_); }

 private:
  uint64_t max_memory_;
  ZSTD_DCtx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Decompressor> NewDeflate(uint64_t /*max_memory*/) {
  return std::make_unique<Zlib>(-MAX_WBITS);
}
std::unique_ptr<Decompressor> NewZlib(uint64_t /*max_memory*/) {
  return std::make_unique<Zlib>(MAX_WBITS);
}
std::unique_ptr<Decompressor> NewGzip(uint64_t /*max_memory*/) {
  constexpr int kGzipHeader = 16;
  return std::make_unique<Zlib>(MAX_WBITS + kGzipHeader);
}
std::unique_ptr<Decompressor> NewBzip2(uint64_t /*max_memory*/) {
  return std::make_unique<Bzip2>();
}
std::unique_ptr<Decompressor> NewXz(uint64_t max_memory) {
  return std::make_unique<Lzma>(/*is_xz=*/true, max_memory);
}
std::unique_ptr<Decompressor> NewLzma(uint64_t max_memory) {
  return std::make_unique<Lzma>(/*is_xz=*/false, max_memory);
}
std::unique_ptr<Decompressor> NewLz4(uint64_t /*max_memory*/) {
  return std::make_unique<Lz4>();
}
std::unique_ptr<Decompressor> NewZstd(uint64_t max_memory) {
  return std::make_unique<Zstd>(max_memory);
}

}  // namespace tensorgate
