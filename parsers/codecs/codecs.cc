#include "parsers/codecs/codecs.h"

#include <zlib-ng.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/slice.h"

namespace tensorgate {
namespace {

using std::string_view_literals::operator""sv;
using Kind = Codec::Kind;

bool HasZlibHeader(ByteSpan head) {
  constexpr uint16_t kNeedsDictionary = 0x20;
  const uint16_t header = Cursor(head)
                              .Read<uint16_t>("the header", std::endian::big)
                              .value_or(kNeedsDictionary);
  return header % 31 == 0 && (header & kNeedsDictionary) == 0;
}

// liblzma takes a stream for this format only if its size is unknown or small.
bool HasLzmaHeader(ByteSpan head) {
  Cursor in(head);
  if (!in.Skip(5, "the properties").ok()) return false;
  const absl::StatusOr<uint64_t> size = in.Read<uint64_t>("the size");
  return size.ok() && (*size == UINT64_MAX || *size <= uint64_t{1} << 38);
}

// Before 0.10, joblib wrote the length in 19 characters. It reads them with
// int(text, 16), which takes signs, blanks and underscores.
bool HasHexLength(ByteSpan head) {
  const std::string_view length = Prefix(DropPrefix(AsText(head), 2), 19);
  return std::ranges::any_of(length, absl::ascii_isxdigit) &&
         std::ranges::all_of(length, [](char c) {
           return absl::ascii_isxdigit(c) || absl::ascii_isspace(c) ||
                  "xX_+-"sv.find(c) != std::string_view::npos;
         });
}

constexpr Codec kCodecs[] = {
    {"zlib", "\x78", Kind::kDeflate, NewZlib, HasZlibHeader, true},
    {"gzip", "\x1F\x8B\x08", Kind::kDeflate, NewGzip},
    {"zlib", "ZF", Kind::kJoblib, nullptr, HasHexLength},
    {"bzip2", "BZh", Kind::kJoblib, NewBzip2},
    {"xz", "\3757zXZ", Kind::kJoblib, NewXz},
    {"lzma", "\x5D\0"sv, Kind::kJoblib, NewLzma, HasLzmaHeader, true},
    {"lz4", "\x04\x22\x4D\x18", Kind::kJoblib, NewLz4},
    {"zstd", "\x28\xB5\x2F\xFD", Kind::kStream, NewZstd},
    // pzstd starts with a skippable frame.
    {"zstd", "P*M\x18", Kind::kStream, NewZstd},
    {"7z", "7z\xBC\xAF\x27\x1C", Kind::kArchive},
    {"rar", "Rar!\x1A\x07", Kind::kArchive},
};

}  // namespace

const Codec* FindCodec(ByteSpan head) {
  const auto* codec = std::ranges::find_if(kCodecs, [head](const Codec& known) {
    return AsText(head).starts_with(known.magic) &&
           (known.accepts == nullptr || known.accepts(head));
  });
  return codec != std::end(kCodecs) ? codec : nullptr;
}

// A stream has five bytes of properties, a u64 size, and five bytes that start
// the range decoder. If the size is zero, it ends there. LZMAFile then tries
// what follows as another stream, and ends quietly at one that it refuses.
// Zeros are a valid empty stream, and neither xz nor lzip starts with a zero.
bool IsEmptyLzma(ByteSpan head) {
  constexpr size_t kPropertyBytes = 5;
  constexpr size_t kStreamBytes = 18;
  const Codec* codec = FindCodec(head);
  if (codec == nullptr || codec->name != "lzma") return false;
  while (head.size() >= 2 * kStreamBytes) {
    const std::string_view stream = Prefix(AsText(head), kStreamBytes);
    if (stream.find_first_not_of('\0', kPropertyBytes) !=
        std::string_view::npos)
      return false;
    head = DropPrefix(head, kStreamBytes);
    if (!AsText(head).starts_with('\0')) return false;
    if (!HasLzmaHeader(head)) return true;
  }
  return false;
}

InflatedStart InflateStart(ByteSpan head, MutableByteSpan out) {
  constexpr int kEitherHeader = MAX_WBITS + 32;
  zng_stream stream = {.next_in = head.data(),
                       .avail_in = static_cast<uint32_t>(head.size()),
                       .next_out = out.data(),
                       .avail_out = static_cast<uint32_t>(out.size())};
  if (zng_inflateInit2(&stream, kEitherHeader) != Z_OK) return {};
  const int result = zng_inflate(&stream, Z_SYNC_FLUSH);
  zng_inflateEnd(&stream);
  // Another stream may follow and go on with the content, so nothing is known.
  if (result == Z_STREAM_END &&
      (stream.avail_in > 0 || head.size() >= out.size()))
    return {};
  return {.content = Prefix(out, out.size() - stream.avail_out),
          .is_all = result == Z_STREAM_END || result == Z_DATA_ERROR,
          .is_broken = result == Z_DATA_ERROR};
}

}  // namespace tensorgate
