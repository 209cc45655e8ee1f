#include <zlib-ng.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "loaders/torch/formats.h"
#include "loaders/unread/formats.h"

namespace tensorgate {
namespace {

using std::string_view_literals::operator""sv;

struct Codec {
  std::string_view name;
  std::string_view magic;
};

constexpr Codec kCodecs[] = {
    {"7z", "7z\xBC\xAF\x27\x1C"},
    {"rar", "Rar!\x1A\x07"},
    {"gzip", "\x1F\x8B\x08"},
    {"bzip2", "BZh"},
    {"xz",
     "\xFD"
     "7zXZ"},
    {"lzma", "\x5D\0\0"sv},
    {"lz4", "\x04\x22\x4D\x18"},
    {"zstd", "\x28\xB5\x2F\xFD"},
    {"zlib", "\x78\x01"},
    {"zlib", "\x78\x5E"},
    {"zlib", "\x78\x9C"},
    {"zlib", "\x78\xDA"},
    {"zlib", "ZF0x"},  // Before joblib 0.10.
};

const Codec* CodecOf(ByteSpan head) {
  const auto* codec = std::ranges::find_if(kCodecs, [head](const Codec& known) {
    return AsText(head).starts_with(known.magic);
  });
  return codec != std::end(kCodecs) ? codec : nullptr;
}

// As much of a gzip or zlib stream as `head` gives and `out` takes.
ByteSpan InflateStart(ByteSpan head, MutableByteSpan out) {
  constexpr int kEitherHeader = MAX_WBITS + 32;
  zng_stream stream = {.next_in = head.data(),
                       .avail_in = static_cast<uint32_t>(head.size()),
                       .next_out = out.data(),
                       .avail_out = static_cast<uint32_t>(out.size())};
  if (zng_inflateInit2(&stream, kEitherHeader) != Z_OK) return {};
  zng_inflate(&stream, Z_SYNC_FLUSH);
  zng_inflateEnd(&stream);
  return out.first(out.size() - stream.avail_out);
}

bool IsText(ByteSpan bytes) {
  return std::ranges::none_of(bytes, [](uint8_t c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
}

// A gzipped vocabulary is no model, and zlib's two bytes of magic occur by
// chance, so those two are judged by what they start with.
Match MatchCompressed(const Probe& probe) {
  const Codec* codec = CodecOf(probe.head);
  if (codec == nullptr) return Match::kNo;
  const bool is_gzip = codec->name == "gzip";
  if (!is_gzip && !codec->magic.starts_with('\x78')) return Match::kYes;
  // One byte more than a probe sees tells it that the content goes on.
  std::array<uint8_t, Probe::kHeadBytes + 1> buffer;
  const ByteSpan content = InflateStart(probe.head, buffer);
  if (content.empty()) return is_gzip ? Match::kYes : Match::kIfNamedSo;
  const MemorySource source(content);
  const bool may_be_pickle =
      kPickleFormat.match(
          {content.first(std::min(content.size(), Probe::kHeadBytes)),
           source}) != Match::kNo;
  return may_be_pickle || (is_gzip && !IsText(content)) ? Match::kYes
                                                        : Match::kIfNamedSo;
}

absl::Status RefuseCompressed(LoadContext& context, const Input& input) {
  ASSIGN_OR_RETURN(
      const ByteSpan head,
      input.source->Fetch(0, std::min<uint64_t>(input.source->size(), 8),
                          context.arena(), context.budget(), "the magic"));
  const Codec* codec = CodecOf(head);
  if (codec == nullptr)
    return Fault(rules::kUnknownFormat, "the file changed while it was read");
  context.set_format(codec->name);
  const bool is_archive = codec->name == "7z" || codec->name == "rar";
  return Fault(
      rules::kUnsupportedFormat,
      absl::StrCat(
          "tensorgate does not read ", codec->name,
          is_archive ? " archives" : "-compressed files, such as joblib writes",
          "; there may be a pickle inside, so unpack it and check that"));
}

}  // namespace

constexpr Format kCompressedFormat = {"compressed",
                                      ".joblib .7z .pkl.gz .pkl.z",
                                      MatchCompressed, RefuseCompressed};

}  // namespace tensorgate
