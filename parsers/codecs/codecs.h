// The one table of compressed formats, for files and for the members of any
// archive. The magics are those that joblib.load goes by, and those of zstd, 7z
// and RAR.
#ifndef TENSORGATE_PARSERS_CODECS_CODECS_H_
#define TENSORGATE_PARSERS_CODECS_CODECS_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "parsers/codecs/decompressor.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

struct Codec {
  enum class Kind : uint8_t {
    kDeflate,  // joblib.load unpickles it, and InflateStart() can look inside.
    kJoblib,   // joblib.load unpickles it.
    kStream,
    kArchive,
  };

  std::string_view name;
  std::string_view magic;
  Kind kind;
  // Null for a format that is recognized and not read.
  std::unique_ptr<Decompressor> (*decompressor)(uint64_t max_memory) = nullptr;
  // For a magic that occurs by chance: whether the decoder takes the header.
  bool (*accepts)(ByteSpan head) = nullptr;
  // Whether the format has no place for a second stream.
  bool is_single = false;
};

// What ZIP members are compressed with. It has neither magic nor checksum.
inline constexpr Codec kRawDeflate = {"deflate", "", Codec::Kind::kStream,
                                      NewDeflate};

// Null if every decoder refuses a stream that starts so.
const Codec* FindCodec(ByteSpan head);

// Whether `head` starts like LZMA, and yet Python's LZMAFile, with which joblib
// and tarfile read it, certainly gives no byte.
bool IsEmptyLzma(ByteSpan head);

struct InflatedStart {
  ByteSpan content;
  // The stream broke or ended there, so no decoder gets more out of it.
  bool is_all = false;
  bool is_broken = false;
};

// As much of a gzip or zlib stream as `head` gives and `out` takes. A `head`
// that is shorter than `out` is the whole file.
InflatedStart InflateStart(ByteSpan head, MutableByteSpan out);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_CODECS_CODECS_H_
