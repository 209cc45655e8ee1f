// The magics of compressed data, for files and for the members of any archive.
#ifndef TENSORGATE_PARSERS_CODECS_CODECS_H_
#define TENSORGATE_PARSERS_CODECS_CODECS_H_

#include <cstdint>
#include <string_view>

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
  // For a magic that occurs by chance: whether the decoder takes the header.
  bool (*accepts)(ByteSpan head) = nullptr;
};

// Null if every decoder refuses a stream that starts so.
const Codec* FindCodec(ByteSpan head);

struct InflatedStart {
  ByteSpan content;
  // The stream broke or ended there, so no decoder gets more out of it.
  bool is_all = false;
  bool is_broken = false;
};

// As much of a gzip or zlib stream as `head` gives and `out` takes.
InflatedStart InflateStart(ByteSpan head, MutableByteSpan out);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_CODECS_CODECS_H_
